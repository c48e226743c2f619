"""The open body's sculpt, and its directions of shape and expression."""

import numpy as np

from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS

from .makehuman import MakeHuman
from .rig import Rig

HEIGHT = 1.70
SHOULDER_HEIGHT_AND_DEPTH = (0.085, -0.016)  # SMPL-X's origin lies in the chest

SCULPT = {
    f"macrodetails/{origin}-{sex}-young": share * sex_share
    for origin, share in (("african", 0.25), ("asian", 0.25), ("caucasian", 0.5))
    for sex, sex_share in (("female", 0.55), ("male", 0.45))
} | {
    "arms/measure-upperarm-length-incr": 0.3,
    "arms/measure-lowerarm-length-incr": 0.2,
    "hands/*-hand-fingers-diameter-incr": 0.8,
    "neck/measure-neck-height-decr": 0.2,
    "head/head-scale-horiz-incr": 0.25,
    "head/head-scale-vert-incr": 0.1,
    "head/head-oval": 0.4,
    "head/head-age-decr": 0.25,
    "eyebrows/eyebrows-trans-up": 0.2,
    "eyes/*-eye-scale-incr": 0.5,
    "eyes/*-eye-height2-incr": 0.35,
    "eyes/*-eye-bag-decr": 0.5,
    "ears/*-ear-flap-decr": 0.5,
    "mouth/mouth-angles-up": 0.35,
    "mouth/mouth-scale-horiz-incr": 0.2,
    "mouth/mouth-lowerlip-volume-decr": 0.2,
    "mouth/mouth-upperlip-volume-decr": 0.2,
}

# After overall size: the targets, the two joints whose distance they change, and by how many metres
# that distance varies (one standard deviation) among adults of one size.
SIZE_DEVIATION = 0.055
SHAPES: list[tuple[dict[str, float], str, str, float]] = [
    ({"torso/measure-shoulder-dist-incr": 1}, "left_shoulder", "right_shoulder", 0.02),
    ({"arms/measure-upperarm-length-incr": 1}, "left_shoulder", "left_elbow", 0.012),
    ({"arms/measure-lowerarm-length-incr": 1}, "left_elbow", "left_wrist", 0.011),
    ({"hands/*-hand-scale-incr": 1}, "left_wrist", "left_middle1", 0.0045),
    ({"hands/*-hand-fingers-length-incr": 1}, "left_middle1", "left_middle3", 0.003),
    ({"neck/measure-neck-height-incr": 1}, "spine3", "head", 0.013),
    (
        {f"head/head-scale-{axis}-incr": 1 for axis in ("horiz", "vert", "depth")},
        "left_eye",
        "right_eye",
        0.0025,
    ),
]
GIRTH = {f"macrodetails/universal-{sex}-young-averagemuscle-maxweight": 0.3 for sex in ("female", "male")}
FACE_WIDTH = {"head/head-scale-horiz-incr": 0.15, "head/head-scale-vert-decr": 0.1}

EXPRESSIONS: dict[str, dict[str, float]] = {
    "brows_up": {"browInnerUp": 1.3, "browOuterUp*": 1},
    "brows_down": {"browDown*": 1},
    "lids_closed": {"eyeBlink*": 0.92},
    "eyes_wide": {"eyeWide*": 1},
    "smile": {"mouthSmile*": 0.8, "cheekSquint*": 0.3},
    "pucker": {"mouthPucker": 1, "mouthFunnel": 0.3},
    "lips_pressed": {"mouthPress*": 0.5, "mouthRollLower": 0.5, "mouthRollUpper": 0.5},
    "teeth": {"mouthUpperUp*": 0.7, "mouthLowerDown*": 0.7},
    "corners_down": {"mouthFrown*": 1},
    "cheeks_puffed": {"cheekPuff": 1},
}

# The dressed avatar's face is a touch softer and friendlier than the bare model's.
RESTING_SMILE = {"mouthSmile*": 0.24, "cheekSquint*": 0.2, "eyeSquint*": 0.12}
REPLACE_THE_SMILE = ("smile", "pucker", "corners_down")
PORTRAIT = RESTING_SMILE | {
    "mouthPress*": 0.15,
    "mouth/mouth-lowerlip-height-decr": 0.3,
    "mouth/mouth-scale-horiz-decr": 0.15,
    "nose/nose-scale-horiz-decr": 0.25,
    "nose/nose-point-width-decr": 0.3,
    "chin/chin-width-decr": 0.3,
    "chin/chin-bones-decr": 0.4,
    "neck/measure-neck-circ-decr": 0.5,
    "ears/*-ear-scale-decr": 0.2,
    "ears/*-ear-wing-decr": 0.3,
    "cheek/*-cheek-volume-incr": 0.2,
    "eyes/*-eye-bag-decr": 0.3,
}


class Figure:
    """All of MakeHuman's vertices in the rest pose, with 10 directions of shape, then 10 of expression."""

    def __init__(self) -> None:
        self.source = source = MakeHuman()
        sculpt = source.symmetric(source.base) + source.morph(SCULPT)
        rig = Rig(source, sculpt)
        self.weights = rig.weights
        vertices, joints = rig.rest_pose(sculpt)
        scale = HEIGHT / np.ptp(vertices[source.vertices_of("body"), 1])
        origin = np.array([0, *(scale * joints[JOINTS["left_shoulder"], 1:] - SHOULDER_HEIGHT_AND_DEPTH)])
        self.vertices, self.joints = scale * vertices - origin, scale * joints - origin

        def direction(amounts: dict[str, float]) -> np.ndarray:
            """Offsets of the vertices, then of the joints."""
            return scale * (
                np.vstack(rig.rest_pose(sculpt + source.morph(amounts))) - np.vstack([vertices, joints])
            )

        directions = [SIZE_DEVIATION * np.vstack([self.vertices, self.joints])]
        directions += [self._with_deviation(direction(amounts), *measure) for amounts, *measure in SHAPES]
        directions += [
            direction(amounts)
            for amounts in (GIRTH, FACE_WIDTH, *(EXPRESSIONS[name] for name in EXPRESSION_NAMES))
        ]
        self.directions, self.joint_directions = np.split(np.stack(directions, -1), [len(vertices)])
        self.joint_directions[..., 10:] = 0
        self.portrait = self.vertices + direction(PORTRAIT)[: len(vertices)]
        replaces = np.isin([""] * 10 + EXPRESSION_NAMES, REPLACE_THE_SMILE)
        self.portrait_directions = (
            self.directions - direction(RESTING_SMILE)[: len(vertices), :, None] * replaces
        )

    def _with_deviation(self, direction: np.ndarray, first: str, second: str, metres: float) -> np.ndarray:
        ends = [JOINTS[first], JOINTS[second]]
        bone, change = (
            np.subtract(*points[ends]) for points in (self.joints, direction[len(self.vertices) :])
        )
        return direction * metres * np.linalg.norm(bone) / (change @ bone)
