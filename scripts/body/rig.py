"""Puts the MakeHuman figure on SMPL-X's 55 joints and into SMPL-X's rest pose."""

import numpy as np
from scipy.spatial.transform import Rotation

from spoken2sign.body.layout import JOINT_NAMES, JOINTS, PARENTS
from spoken2sign.body.outfit import ramp
from spoken2sign.motion import MIRRORED_JOINTS

from .makehuman import MakeHuman

MIRROR = np.array(MIRRORED_JOINTS)
FLIP = np.array([-1.0, 1.0, 1.0])
FINGERS = {"thumb": 1, "index": 2, "middle": 3, "ring": 4, "pinky": 5}

# MakeHuman bends the fingers at the web of the hand. Real knuckles lie this much nearer the wrist.
KNUCKLE_SETBACK = 0.011

# Directions of the left side's bones in the rest pose.
UPPER_ARM = (0.254, -0.072, -0.042)
FOREARM = (0.252, 0.023, -0.003)
PALM = (0.109, -0.005, -0.004)
ACROSS_PALM = (0.018, 0.005, 0.063)
THIGH = (0.03, -0.379, -0.009)
SHIN = (-0.01, -0.403, -0.032)
THUMB = ((0.6, -0.1, 0.79), (0.78, -0.19, 0.6), (0.85, -0.22, 0.48))
FINGER_SPLAY = {"index": 0.02, "middle": -0.03, "ring": -0.08, "pinky": -0.14}  # z per unit of x
COLLAR_LIFT = np.radians(4)

# MakeHuman bones by the start of their names. All the others belong to the face.
BONES = {
    "torso": ("root", "spine", "pelvis", "breast"),
    "neck": ("neck",),
    "jaw": ("jaw", "special04", "oris01", "oris02", "oris06.", "oris07", "tongue"),
    "eye": ("eye.",),
    "collar": ("clavicle", "shoulder01"),
    "shoulder": ("upperarm",),
    "elbow": ("lowerarm",),
    "wrist": ("wrist", "metacarpal"),
    "hip": ("upperleg",),
    "knee": ("lowerleg",),
    "ankle": ("foot",),
    "foot": ("toe",),
} | {f"{finger}{k}": (f"finger{number}-{k}",) for finger, number in FINGERS.items() for k in (1, 2, 3)}


def unit(vectors: np.ndarray | tuple[float, ...]) -> np.ndarray:
    return np.asarray(vectors) / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Rig:
    """Joints and skin weights for one figure, and the map from MakeHuman's pose to the rest pose."""

    def __init__(self, source: MakeHuman, figure: np.ndarray) -> None:
        self.source = source
        self.weights = self._skin_weights(figure)
        self._rotations = self._rest_rotations(figure)

    def rest_pose(self, figure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Vertices and joints in the rest pose.

        Skinning is inverted rather than applied, so that lowered arms give back the sculpted shoulders.
        """
        posed = self._joints(figure)
        joints = posed.copy()
        for joint, parent in list(enumerate(PARENTS))[1:]:
            joints[joint] = joints[parent] + self._rotations[parent] @ (posed[joint] - posed[parent])
        back = self._rotations.transpose(0, 2, 1)
        shifts = posed - np.einsum("jab,jb->ja", back, joints)
        blended = np.einsum("vj,jab->vab", self.weights, back)
        return np.linalg.solve(blended, (figure - self.weights @ shifts)[..., None])[..., 0], joints

    def _marker(self, figure: np.ndarray, name: str) -> np.ndarray:
        return figure[self.source.vertices_of(f"joint-{name}")].mean(0)

    def _finger(self, figure: np.ndarray, finger: str) -> np.ndarray:
        """Three joints and the tip."""
        chain = np.array([self._marker(figure, f"l-finger-{FINGERS[finger]}-{k}") for k in (1, 2, 3, 4)])
        if finger != "thumb":
            metacarpal = unit(chain[0] - self._marker(figure, "l-hand"))
            chain[0] -= KNUCKLE_SETBACK * unit(metacarpal + unit(chain[1] - chain[0]))
        return chain

    def _joints(self, figure: np.ndarray) -> np.ndarray:
        def blend(first: str, second: str, share: float) -> np.ndarray:
            return (1 - share) * self._marker(figure, first) + share * self._marker(figure, second)

        markers = {"head": "head", "jaw": "mouth", "left_eye": "l-eye", "left_shoulder": "l-shoulder"}
        markers |= {
            "left_elbow": "l-elbow",
            "left_wrist": "l-hand",
            "left_hip": "l-upper-leg",
            "left_knee": "l-knee",
        }
        markers |= {"left_ankle": "l-ankle", "left_foot": "l-toe-3-1"}
        places = {joint: self._marker(figure, name) for joint, name in markers.items()}
        places["pelvis"] = blend("pelvis", "spine-3", 0.5)
        places["spine1"] = blend("spine-3", "spine-2", 0.4)
        places["spine2"] = blend("spine-2", "spine-1", 0.5)
        places["spine3"] = blend("spine-2", "neck", 0.4)
        places["neck"] = blend("neck", "spine-1", 0.17)
        places["left_collar"] = blend("l-clavicle", "l-shoulder", 0.13) - [0, 0.045, 0]
        for finger in FINGERS:
            places |= {
                f"left_{finger}{k + 1}": point for k, point in enumerate(self._finger(figure, finger)[:3])
            }
        return np.array(
            [places[n] if n in places else places[n.replace("right", "left")] * FLIP for n in JOINT_NAMES]
        )

    def _skin_weights(self, figure: np.ndarray) -> np.ndarray:
        weights, torso = np.zeros((len(figure), len(JOINTS))), np.zeros(len(figure))
        for bone, column in self.source.bone_weights().items():
            part = next((part for part, starts in BONES.items() if bone.startswith(starts)), "head")
            if part == "torso":
                torso += column
            else:
                side = "left" if bone.endswith(".L") else "right"
                weights[:, JOINTS[part if part in JOINTS else f"{side}_{part}"]] += column
        spine = [JOINTS[name] for name in ("pelvis", "spine1", "spine2", "spine3")]
        heights = self._joints(figure)[spine, 1] + 0.04
        for joint, hat in zip(spine, np.eye(4), strict=True):
            weights[:, joint] = torso * np.interp(figure[:, 1], heights, hat)
        self._move_knuckle_weights(figure, weights)
        right = figure[:, 0] < -1e-6
        weights[right] = weights[self.source.mirror[right]][:, MIRROR]
        weights = (weights + weights[self.source.mirror][:, MIRROR]) / 2
        weights[weights.sum(1) == 0, 0] = 1
        return strongest_four(weights)

    def _move_knuckle_weights(self, figure: np.ndarray, weights: np.ndarray) -> None:
        """Let each finger take over the skin up to its real knuckle."""
        chains = np.array([self._finger(figure, finger) for finger in FINGER_SPLAY])
        firsts = [JOINTS[f"left_{finger}1"] for finger in FINGER_SPLAY]
        offsets = figure[:, None] - chains[:, 0]
        along = np.einsum("vfa,fa->vf", offsets, unit(chains[:, 1] - chains[:, 0]))
        sideways = offsets @ unit(chains[0, 0] - chains[3, 0])
        nearness = np.exp(-np.minimum((sideways / 0.011) ** 2, 50))
        # Beyond the web the fingers are apart, and the original weights say best which is which.
        nearness = 0.1 * nearness / nearness.sum(1, keepdims=True) + weights[:, firsts] ** 2 * 4
        shares = nearness / nearness.sum(1, keepdims=True) * ramp(along, -0.011, 0.013)
        pool = weights[:, firsts].sum(1) + weights[:, JOINTS["left_wrist"]]
        weights[:, firsts] = pool[:, None] * shares
        weights[:, JOINTS["left_wrist"]] = pool * (1 - shares.sum(1))

    def _rest_rotations(self, figure: np.ndarray) -> np.ndarray:
        """World rotations from MakeHuman's pose to the rest pose, (55, 3, 3)."""
        left = {
            n.removeprefix("left_"): p
            for n, p in zip(JOINT_NAMES, self._joints(figure), strict=True)
            if "left" in n
        }

        def aim(bone: np.ndarray, goal: tuple, side: np.ndarray, side_goal: np.ndarray | tuple) -> Rotation:
            return Rotation.align_vectors(
                unit(np.array([goal, side_goal])), unit(np.array([bone, side])), [np.inf, 1]
            )[0]

        def swing(parent: Rotation, bone: np.ndarray, goal: tuple) -> Rotation:
            return Rotation.align_vectors([unit(goal)], [unit(parent.apply(bone))])[0] * parent

        upper, fore = left["elbow"] - left["shoulder"], left["wrist"] - left["elbow"]
        hinge, across = np.cross(fore, upper), left["index1"] - left["pinky1"]
        turns = {
            "collar": Rotation.from_rotvec([0, 0, COLLAR_LIFT]),
            "shoulder": aim(upper, UPPER_ARM, hinge, (0, 1, 0)),
            "wrist": aim(left["middle1"] - left["wrist"], PALM, across, ACROSS_PALM),
            "hip": swing(Rotation.identity(), left["knee"] - left["hip"], THIGH),
            "knee": swing(Rotation.identity(), left["ankle"] - left["knee"], SHIN),
        }
        turns["elbow"] = swing(turns["wrist"], fore, FOREARM)
        for finger in FINGERS:
            turn = turns["wrist"]
            for k, bone in enumerate(np.diff(self._finger(figure, finger), axis=0)):
                turn = swing(turn, bone, THUMB[k] if finger == "thumb" else (1, 0, FINGER_SPLAY[finger]))
                turns[f"{finger}{k + 1}"] = turn
        rotations = np.tile(np.eye(3), (len(JOINTS), 1, 1))
        for name, turn in turns.items():
            rotations[JOINTS[f"left_{name}"]] = turn.as_matrix()
            rotations[JOINTS[f"right_{name}"]] = turn.as_matrix() * np.outer(FLIP, FLIP)
        return rotations


def strongest_four(weights: np.ndarray) -> np.ndarray:
    """At most four joints per vertex, as glTF players expect. Ties for fourth all go, to keep symmetry."""
    weights = np.where(weights > np.sort(weights, axis=1)[:, -5:-4] + 1e-9, weights, 0)
    return weights / weights.sum(1, keepdims=True)
