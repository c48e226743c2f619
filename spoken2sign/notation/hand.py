"""A left hand in a handshape, as spheres that fill its skin: where its parts are and what they bump into."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import torch
from jaxtyping import Float

from spoken2sign.body.anatomy import HINGE_INDEX, HINGES, Anatomy
from spoken2sign.body.layout import FINGERS, FINGERTIP_VERTICES, JOINTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.notation.geometry import Points, Rotmats, turned, unit
from spoken2sign.notation.sign import SHAPE_HINGES, Handshape
from spoken2sign.rotations import roma

PARTS = (
    *("palm", "back", "heel", "wrist", "index-edge", "pinky-edge"),
    *(f"{finger}{part}" for finger in FINGERS for part in ("-tip", "-pad", "", "-knuckle")),
)
SHAPE_COLUMNS = {
    side: [HINGE_INDEX[f"{side}_{hinge}"] for hinges in SHAPE_HINGES.values() for hinge in hinges]
    for side in SIDES
}
# In the template the left hand points along x with its palm down and its thumb forward.
ALONG, PALMWARD, THUMBWARD = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])
_PADWARD = np.array([unit(np.array([0.35, -0.65, -0.67])), *[PALMWARD] * 4])  # for each digit
_DIGIT_JOINTS = np.array([[JOINTS[f"left_{finger}{bone}"] for bone in (1, 2, 3)] for finger in FINGERS])
_STATIONS = np.array([0, 0.25, 0.5, 0.75])  # of the spheres along each bone
_BULGE = 0.001  # metres by which the skin stands out between the spheres

Sphere = Float[np.ndarray, "4"]  # centre and radius


@dataclass(frozen=True)
class Hand:
    """In the wrist's own frame."""

    parts: dict[str, tuple[Sphere, Points]]  # with the direction that the part faces
    spheres: Float[np.ndarray, "spheres 4"]
    tips: Float[np.ndarray, "5 3"]

    def centre(self, part: str) -> Points:
        return self.parts[part][0][:3]

    def placed_spheres(self, wrist: Points, rotmat: Rotmats) -> Float[np.ndarray, "spheres 4"]:
        return np.column_stack([wrist + self.spheres[:, :3] @ rotmat.T, self.spheres[:, 3]])


@lru_cache(maxsize=1024)
def shaped_hand(shape: Handshape, body: Body) -> Hand:
    rest, digits, palm = _flat_hand(body)
    rotmats, bones = _bone_rotmats(shape, body), np.diff(rest, axis=1)
    joints = np.concatenate([rest[:, :1], turned(rotmats, bones)], 1).cumsum(1)
    centres = joints[:, :3, None] + turned(rotmats[:, :, None], digits[..., :3] - rest[:, :3, None])
    digits = np.concatenate([centres, digits[..., 3:]], -1)
    middle = palm[4, 1:3].mean(0)
    parts = {
        "palm": (middle, PALMWARD),
        "back": (middle, -PALMWARD),
        "heel": (palm[2].mean(0), PALMWARD),
        "wrist": (palm[0].mean(0), -PALMWARD),
        "index-edge": (digits[1, 0, 0], THUMBWARD),
        "pinky-edge": (palm[5, 3], -THUMBWARD),
    }
    for finger, spheres, turns, padward in zip(FINGERS, digits, rotmats, _PADWARD, strict=True):
        knuckle = int(finger == "thumb")  # the thumb's first bone lies inside the palm
        parts[f"{finger}-tip"] = spheres[2, 3], unit(spheres[2, 3, :3] - spheres[2, 0, :3])
        parts[f"{finger}-pad"] = spheres[2, 2], turns[2] @ padward
        parts[finger] = spheres[knuckle + 1, 0], turns[1] @ -padward
        parts[f"{finger}-knuckle"] = spheres[knuckle, 0], turns[0] @ -padward
    return Hand(parts, np.concatenate([digits.reshape(-1, 4), palm.reshape(-1, 4)]), joints[:, 3])


def _bone_rotmats(shape: Handshape, body: Body) -> Float[np.ndarray, "5 3 3 3"]:
    angles = torch.zeros(len(HINGES))
    angles[SHAPE_COLUMNS["left"]] = torch.tensor(shape).deg2rad()
    rotmats = roma.rotvec_to_rotmat(Anatomy(body).to_rotvecs(angles)).numpy()[_DIGIT_JOINTS]
    for bone in (1, 2):
        rotmats[:, bone] = rotmats[:, bone - 1] @ rotmats[:, bone]
    return rotmats


@cache
def _flat_hand(
    body: Body,
) -> tuple[Float[np.ndarray, "5 4 3"], Float[np.ndarray, "5 3 4 4"], Float[np.ndarray, "6 4 4"]]:
    """Each digit's joints and tip, the spheres along its bones, and rows of them from wrist to knuckles."""
    wrist = body.rest_joints[JOINTS["left_wrist"]]
    joints, skin = (body.rest_joints - wrist).numpy(), (body.skin.template - wrist).numpy()
    rest = np.concatenate([joints[_DIGIT_JOINTS], skin[list(FINGERTIP_VERTICES["left"]), None]], 1)
    skin = skin[skin[:, 0] > -0.05]
    on_bones = rest[:, :3, None] + _STATIONS[:, None] * np.diff(rest, axis=1)[:, :, None]
    carpals = np.linspace(0.012, -0.012, 4)[:, None] * THUMBWARD
    in_palm = carpals + np.linspace(-0.2, 0.8, 6)[:, None, None] * (rest[1:, 0] - carpals)
    return rest, _inscribed(on_bones, _PADWARD[:, None, None], skin), _inscribed(in_palm, PALMWARD, skin)


def _inscribed(points: Points, towards: Points, skin: Points) -> Float[np.ndarray, "*batch 4"]:
    """The largest sphere that fits near each point. Bones lie nearer the back of a hand than its palm."""
    centres = np.stack([points + metres * towards for metres in np.linspace(0, 0.01, 6)])
    squared = (centres.reshape(-1, 3) @ (-2 * skin.T) + (skin**2).sum(1)).min(1).reshape(centres.shape[:-1])
    radii = np.sqrt(squared + (centres**2).sum(-1)) + _BULGE
    spheres = np.concatenate([centres, radii[..., None]], -1)
    return np.take_along_axis(spheres, spheres[..., 3:].argmax(0)[None], 0)[0]
