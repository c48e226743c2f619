"""The upper body as named hinges with human limits. Equal angles on both sides give mirrored poses."""

from dataclasses import dataclass
from functools import cache

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from spoken2sign.body.layout import FINGERS, FINGERTIP_VERTICES, JOINTS, PARENTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.motion import JOINT_COUNT, mirror_rotvecs
from spoken2sign.rotations import roma


@dataclass(frozen=True)
class Hinge:
    name: str  # such as "right_index1_flex"
    joint: int
    slot: int  # a joint turns about its slots 0, 1 and 2, each carried along by the one before
    low: float  # degrees
    rest: float
    high: float


Range = tuple[str, float, float, float]  # name, low, rest, high

# Positive is forward or down, and towards the signer's left.
_TRUNK: dict[str, list[Range | None]] = {
    "spine1": [None, ("lean", -15, 0, 30), ("tilt", -20, 0, 20)],
    "spine2": [("turn", -40, 0, 40)],
    "neck": [None, ("nod", -25, 0, 35), ("tilt", -25, 0, 25)],
    "head": [("turn", -65, 0, 65), ("nod", -35, 0, 35), ("tilt", -30, 0, 30)],
}
# At zero the arm hangs straight with the palm to the thigh, and the hand is as flat as the body's template.
_LIMB: dict[str, list[Range | None]] = {
    "collar": [("forward", -20, 0, 30), ("lift", -25, -8, 30)],
    "shoulder": [("forward", -45, 0, 160), ("out", -35, 19, 110), ("inward", -70, 15, 105)],
    "elbow": [("flex", 0, 16, 155)],
    # Pronation turns the palm down when the forearm points forward. Deviation is towards the thumb.
    "wrist": [("pronate", -115, 10, 115), ("flex", -80, 0, 85), ("deviate", -50, 0, 35)],
    # The thumb's flex crosses the palm, its spread stands out in front of the palm.
    "thumb1": [("flex", -40, 15, 65), ("spread", -45, 5, 55), ("twist", -35, 0, 60)],
    "thumb2": [("flex", -25, 10, 75), ("spread", -30, 0, 30)],
    "thumb3": [("flex", -30, 10, 90)],
}
for _curl, _finger in enumerate(FINGERS[1:]):
    # Spread is towards the thumb.
    _LIMB[f"{_finger}1"] = [("flex", -25, 14 + 3 * _curl, 100), ("spread", -35, 0, 35)]
    _LIMB[f"{_finger}2"] = [("flex", -5, 24 + 3 * _curl, 115)]
    _LIMB[f"{_finger}3"] = [("flex", -8, 12, 90)]

HINGES = tuple(
    Hinge(f"{joint}_{span[0]}", JOINTS[joint], slot, *span[1:])
    for joint, spans in (_TRUNK | {f"{side}_{part}": _LIMB[part] for side in SIDES for part in _LIMB}).items()
    for slot, span in enumerate(spans)
    if span
)
HINGE_INDEX = {hinge.name: index for index, hinge in enumerate(HINGES)}
_HINGE_JOINTS, _HINGE_SLOTS = [hinge.joint for hinge in HINGES], [hinge.slot for hinge in HINGES]
_SHOULDERS, _ELBOWS, _WRISTS = (
    [JOINTS[f"{side}_{part}"] for side in SIDES] for part in ("shoulder", "elbow", "wrist")
)


def hinge_radians(field: str) -> Float[Tensor, "hinges"]:
    """Every hinge's "low", "rest" or "high"."""
    return torch.tensor([float(getattr(hinge, field)) for hinge in HINGES]).deg2rad()


class Anatomy:
    """The hinges on one body. A joint's rotation is its three turns applied after its base rotation."""

    def __init__(self, body: Body) -> None:
        self.axes, self.base_rotmats = _joint_frames(body)
        self._handedness = torch.linalg.det(self.axes).sign()[:, None]

    def rest_pose(self) -> Float[Tensor, "55 3"]:
        """Standing with the arms down and the hands relaxed."""
        return self.to_rotvecs(hinge_radians("rest"))

    def to_rotvecs(self, angles: Float[Tensor, "*batch hinges"]) -> Float[Tensor, "*batch 55 3"]:
        """SMPL-X joint rotations from radians in the order of `HINGES`."""
        turns = angles.new_zeros(*angles.shape[:-1], JOINT_COUNT, 3)
        turns[..., _HINGE_JOINTS, _HINGE_SLOTS] = angles
        # A forearm twists along its length. All of it at the wrist would wring the skin.
        turns[..., _WRISTS, 0] /= 2
        turns[..., _ELBOWS, 2] = turns[..., _WRISTS, 0]
        return roma.rotmat_to_rotvec(self._rel_rotmats(turns, slice(None)))

    def to_angles(self, pose_rotvecs: Float[Tensor, "frames 55 3"]) -> Float[Tensor, "frames hinges"]:
        """The nearest hinge pose, limits aside. What one joint cannot do is passed on to its children."""
        wanted, reached = list(roma.rotvec_to_rotmat(pose_rotvecs).unbind(1)), {}
        for joint in range(1, JOINT_COUNT):
            wanted[joint] = wanted[PARENTS[joint]] @ wanted[joint]
        for shoulder, elbow in zip(_SHOULDERS, _ELBOWS, strict=True):
            wanted[shoulder] = wanted[shoulder] @ self._twist_to_elbow_plane(
                elbow, wanted[shoulder].mT @ wanted[elbow]
            )
        free = torch.zeros(JOINT_COUNT, 3)
        free[_HINGE_JOINTS, _HINGE_SLOTS] = 1
        turns, reached[0] = torch.zeros_like(pose_rotvecs), wanted[0]
        for joint in range(1, JOINT_COUNT):
            parent, axes = reached[PARENTS[joint]], self.axes[joint]
            turned = axes @ parent.mT @ wanted[joint] @ self.base_rotmats[joint].T @ axes.T
            turns[:, joint] = self._nearest_turns(turned, joint) * free[joint]
            reached[joint] = parent @ self._rel_rotmats(turns[:, joint], joint)
        return turns[:, _HINGE_JOINTS, _HINGE_SLOTS]

    def _rel_rotmats(self, turns: Tensor, joints: int | slice) -> Tensor:
        axes, bases, handedness = (
            values[joints].to(turns) for values in (self.axes, self.base_rotmats, self._handedness)
        )
        return axes.mT @ roma.euler_to_rotmat("XYZ", turns * handedness) @ (axes @ bases)

    def _nearest_turns(self, rotmats: Tensor, joint: int) -> Tensor:
        turns = roma.rotmat_to_euler("XYZ", rotmats) * self._handedness[joint]
        # Every rotation has a second set of Euler angles; a raised arm needs it.
        other = torch.remainder(turns * torch.tensor([1, -1, 1]), 2 * torch.pi) - torch.pi
        return torch.where((other.abs().sum(-1) < turns.abs().sum(-1))[:, None], other, turns)

    def _twist_to_elbow_plane(self, elbow: int, elbow_rotmats: Tensor) -> Tensor:
        """The turn about the upper arm after which a plain hinge can reach the forearm."""
        flex_axis, _, twist_axis = self.axes[elbow]
        forearm = elbow_rotmats @ self.base_rotmats[elbow].T @ twist_axis
        sideways, forward = forearm @ flex_axis, forearm @ torch.linalg.cross(flex_axis, twist_axis)
        # The floor keeps a straight arm, whose plane is undefined, from spinning.
        return roma.rotvec_to_rotmat(torch.atan2(sideways, forward.clamp(min=0.2))[:, None] * twist_axis)


@cache
@torch.inference_mode(False)
def _joint_frames(body: Body) -> tuple[Float[Tensor, "55 slots 3"], Float[Tensor, "55 3 3"]]:
    axes, bases = torch.eye(3).repeat(JOINT_COUNT, 1, 1), torch.eye(3).repeat(JOINT_COUNT, 1, 1)
    x, y, z = torch.eye(3)
    for joint in _TRUNK:
        axes[JOINTS[joint]] = torch.stack([y, x, -z])
    for side in SIDES:
        # The right side is worked out as a left one, then mirrored.
        flip = torch.tensor([1.0 if side == "left" else -1.0, 1.0, 1.0])
        places = {part: body.rest_joints[JOINTS[f"{side}_{part}"]] * flip for part in _LIMB}
        for finger, tip in zip(FINGERS, FINGERTIP_VERTICES[side], strict=True):
            places[f"{finger}4"] = body.skin.template[tip] * flip
        for part, (slots, base_rotvec) in _left_limb_frames(places).items():
            joint_axes = torch.stack(slots)
            if side == "right":
                joint_axes, base_rotvec = mirror_rotvecs(joint_axes), mirror_rotvecs(base_rotvec)
            axes[JOINTS[f"{side}_{part}"]] = joint_axes
            bases[JOINTS[f"{side}_{part}"]] = roma.rotvec_to_rotmat(base_rotvec)
    return axes, bases


def _left_limb_frames(places: dict[str, Tensor]) -> dict[str, tuple[list[Tensor], Tensor]]:
    """Each joint's three axes and its base rotation vector."""
    x, y, z = torch.eye(3)
    none, cross = torch.zeros(3), torch.linalg.cross

    def along(start: str, end: str) -> Tensor:
        return normalize(places[end] - places[start], dim=0)

    def bending(bone: Tensor, towards: Tensor) -> tuple[Tensor, Tensor]:
        flex = normalize(cross(bone, towards), dim=0)
        return flex, cross(bone, flex)

    def aiming(start: Tensor, end: Tensor) -> Tensor:
        return normalize(cross(start, end), dim=0) * torch.atan2(cross(start, end).norm(), start @ end)

    upper_arm, forearm = along("shoulder", "elbow"), along("elbow", "wrist")
    wrist_flex, wrist_sideways = bending(forearm, -y)
    frames = {
        "collar": ([-y, z, x], none),
        "shoulder": ([-x, z, -y], aiming(upper_arm, -y)),
        "elbow": ([*bending(upper_arm, z), upper_arm], aiming(forearm, upper_arm)),
        "wrist": ([forearm, wrist_flex, -wrist_sideways], none),
    }
    for finger in FINGERS:
        for number in (1, 2, 3):
            bone = along(f"{finger}{number}", f"{finger}{number + 1}")
            if finger == "thumb":
                flex, sideways = bending(bone, torch.tensor([0.35, -0.65, -0.67]))
                frames[f"thumb{number}"] = ([flex, -sideways, -bone], none)
            else:
                flex, sideways = bending(bone, -y)
                frames[f"{finger}{number}"] = ([flex, -sideways, bone], none)
    return frames
