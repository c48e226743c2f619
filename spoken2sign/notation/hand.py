"""A left hand in a handshape, as spheres around its bones: where its parts are and what they bump into."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import roma
import torch
from jaxtyping import Float

from spoken2sign.body.anatomy import HINGE_INDEX, HINGES, Anatomy
from spoken2sign.body.layout import FINGERS, FINGERTIP_VERTICES, JOINTS
from spoken2sign.body.model import Body
from spoken2sign.notation.geometry import Points, turned, unit
from spoken2sign.notation.sign import SHAPE_HINGES, Handshape

PARTS = (
    *("palm", "back", "heel", "wrist", "index-edge", "pinky-edge"),
    *(f"{finger}{part}" for finger in FINGERS for part in ("-tip", "-pad", "", "-knuckle")),
)
SHAPE_COLUMNS = {
    side: [HINGE_INDEX[f"{side}_{hinge}"] for hinges in SHAPE_HINGES.values() for hinge in hinges]
    for side in ("left", "right")
}
# In the template the left hand points along x with its palm down and its thumb forward.
ALONG, PALMWARD, THUMBWARD = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])
_DIGIT_JOINTS = np.array([[JOINTS[f"left_{finger}{bone}"] for bone in (1, 2, 3)] for finger in FINGERS])
# Metres, at each digit's three joints and its tip.
_RADII = (
    np.array([[16, 12, 9.5, 7.5], [12, 9, 7.5, 6.5], [12, 9, 7.5, 6.5], [11, 8.5, 7, 6], [10, 7.5, 6.5, 5.5]])
    / 1000
)
_WRIST_RADIUS = 0.017

Sphere = Float[np.ndarray, "4"]  # centre and radius


@dataclass(frozen=True)
class Hand:
    """In the wrist's own frame."""

    parts: dict[str, tuple[Sphere, Points]]  # with the direction that the part faces
    spheres: Float[np.ndarray, "spheres 4"]
    tips: Float[np.ndarray, "5 3"]

    def centre(self, part: str) -> Points:
        return self.parts[part][0][:3]


@lru_cache(maxsize=1024)
def shaped_hand(shape: Handshape, body: Body) -> Hand:
    points, rotmats = _digits(shape, body)
    digits = np.concatenate([points, _RADII[..., None]], -1)
    knuckles = digits[1:, 0]
    carpals = np.column_stack([np.zeros((4, 2)), np.linspace(0.01, -0.01, 4), np.full(4, _WRIST_RADIUS)])
    palm = carpals + np.linspace(0, 0.8, 5)[:, None, None] * (knuckles - carpals)
    middle = palm[3, 1:3].mean(0)
    parts = {
        "palm": (middle, PALMWARD),
        "back": (middle, -PALMWARD),
        "heel": (palm[1].mean(0), PALMWARD),
        "wrist": (carpals.mean(0), -PALMWARD),
        "index-edge": (knuckles[0], THUMBWARD),
        "pinky-edge": (palm[4, 3], -THUMBWARD),
    }
    for finger, (knuckle, joint, last, tip), turns in zip(FINGERS, digits, rotmats, strict=True):
        if finger == "thumb":
            knuckle, joint = joint, last
        inner = unit(np.array([0.24, -0.62, -0.75])) if finger == "thumb" else PALMWARD
        parts[f"{finger}-tip"] = tip, unit(tip[:3] - last[:3])
        parts[f"{finger}-pad"] = (last + tip) / 2, turns[2] @ inner
        parts[finger] = joint, turns[1] @ -inner
        parts[f"{finger}-knuckle"] = knuckle, turns[0] @ -inner
    between = [digits[:, :-1] + share * np.diff(digits, axis=1) for share in (1 / 3, 2 / 3)]
    spheres = np.concatenate([group.reshape(-1, 4) for group in (digits, *between, palm)])
    return Hand(parts, spheres, points[:, 3])


def _digits(shape: Handshape, body: Body) -> tuple[Float[np.ndarray, "5 4 3"], Float[np.ndarray, "5 3 3 3"]]:
    """Each digit's three joints and the centre of its tip, and its bones' rotations."""
    angles = torch.zeros(len(HINGES))
    angles[SHAPE_COLUMNS["left"]] = torch.tensor(shape).deg2rad()
    rotmats = roma.rotvec_to_rotmat(Anatomy(body).to_rotvecs(angles)).numpy()[_DIGIT_JOINTS]
    for bone in (1, 2):
        rotmats[:, bone] = rotmats[:, bone - 1] @ rotmats[:, bone]
    joints, tips = body.rest_joints.numpy(), body.skin.template.numpy()[list(FINGERTIP_VERTICES["left"])]
    rest = np.concatenate([joints[_DIGIT_JOINTS], tips[:, None]], 1) - joints[JOINTS["left_wrist"]]
    bones = np.diff(rest, axis=1)
    bones[:, 2] -= unit(bones[:, 2]) * _RADII[:, 3:]
    return np.concatenate([rest[:, :1], turned(rotmats, bones)], 1).cumsum(1), rotmats
