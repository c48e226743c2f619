"""Turns a sign into motion: the two hands in step, and neither passing through what it touches."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch

from spoken2sign.body.anatomy import Anatomy, hinge_radians
from spoken2sign.body.model import Body
from spoken2sign.motion import Motion
from spoken2sign.notation.arm import ARM_COLUMNS, Arm, arm_of
from spoken2sign.notation.geometry import MIRROR, length, unit
from spoken2sign.notation.hand import SHAPE_COLUMNS
from spoken2sign.notation.keyframes import Keyframe, keyframes
from spoken2sign.notation.places import Place, past_midline
from spoken2sign.notation.sign import Sign
from spoken2sign.notation.tracks import FPS, Track, circling, following, frames_for, travel

LEAD_FRAMES = 1  # before the movement, so that the first handshape can be read
MAX_LIFT = 0.03  # metres by which a hand is lifted over what lies in its way; more would be a jump


def animate(sign: Sign, body: Body) -> Motion:
    arm, keys = arm_of(body), _keyframes(sign, body)
    tracks = _tracks(sign, keys, arm)
    if "left" in keys and sign.left != "mirror":
        left = _lifted(tracks["left"], keys["left"], None)
        tracks = {"left": left, "right": _lifted(tracks["right"], keys["right"], left)}
    else:
        right = _lifted(tracks["right"], keys["right"], None)
        if sign.left == "mirror":
            right.wrists[:, 0] += past_midline(right.placed_spheres())
        tracks = dict.fromkeys(keys, right)
    angles = hinge_radians("rest").repeat(len(tracks["right"].wrists), 1).numpy()
    for side, track in tracks.items():
        angles[:, ARM_COLUMNS[side]] = arm.angles(track.wrists, track.rotmats, track.swivels)
        angles[:, SHAPE_COLUMNS[side]] = np.radians(track.shapes)
    angles = np.pad(angles, ((LEAD_FRAMES, round(sign.hold * FPS)), (0, 0)), "edge")
    motion = Motion.from_pose(Anatomy(body).to_rotvecs(torch.from_numpy(angles)), FPS)
    if any(sign.expression) and body.has_named_expressions:
        motion.expression[:] = torch.tensor(sign.expression)
    return motion


def _keyframes(sign: Sign, body: Body) -> dict[str, list[Keyframe]]:
    if isinstance(sign.left, str):
        right = keyframes(sign.right, body, MIRROR, [], paired=sign.left == "mirror")
        return {"right": right, "left": right if sign.left == "mirror" else _backwards(right)}
    left = keyframes(sign.left, body, np.ones(3), [], paired=False)
    if len(left) == 1:
        left *= len(sign.right)
    right = keyframes(sign.right, body, MIRROR, left, paired=False)
    return {"right": right, "left": left} if left else {"right": right}


def _backwards(keys: list[Keyframe]) -> list[Keyframe]:
    """The same path from its end. An arc belongs to the pose that it leads to, so each moves up by one."""
    return [replace(key, arc=after.arc) for key, after in zip(keys, keys[1:] + keys[:1], strict=True)][::-1]


def _tracks(sign: Sign, keys: dict[str, list[Keyframe]], arm: Arm) -> dict[str, Track]:
    if sign.circle:
        radii = MIRROR * sign.circle
        count = sign.repeat * frames_for(np.pi * length(radii).sum(), sign.speed) + 2
        shares = {"right": 1, "left": 1 if sign.left == "mirror" else -1 if sign.left == "alternate" else 0}
        return {side: circling(keys[side][0], shares[side] * radii, sign.repeat, count, arm) for side in keys}
    steps = {side: list(pairwise(hand * sign.repeat)) or [(hand[0], hand[0])] for side, hand in keys.items()}
    frames = [frames_for(max(map(travel, step)), sign.speed) for step in zip(*steps.values(), strict=True)]
    return {side: following(steps[side], frames, arm) for side in steps}


def _lifted(track: Track, keys: list[Keyframe], other: Track | None) -> Track:
    """Between its poses too, a hand rides over the body and the other hand where it is put on them."""
    on_body = {key.pose.place: key.place.obstacles for key in keys if not key.pose.on_left_hand}
    ours, facings, wrists = track.placed_spheres(), unit(track.facings), track.wrists.copy()
    theirs = other.placed_spheres() * [*MIRROR, 1] if other else ours[:, :0]
    for frame in np.flatnonzero(facings.any(1)):
        place = Place(wrists[frame], facings[frame], np.vstack([theirs[frame], *on_body.values()]))
        wrists[frame] += facings[frame] * np.clip(place.clearance(ours[frame]), 0, MAX_LIFT)
    return track._replace(wrists=wrists)
