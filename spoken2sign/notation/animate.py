"""Turns a sign's poses into motion: paths, timing and the two hands together."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from spoken2sign.body.anatomy import Anatomy, hinge_radians
from spoken2sign.body.model import Body
from spoken2sign.motion import Motion
from spoken2sign.notation.arm import ARM_COLUMNS, Arm, arm_of
from spoken2sign.notation.geometry import MIRROR, Points, Rotmats, about, axis_and_angle, length, turned
from spoken2sign.notation.hand import SHAPE_COLUMNS
from spoken2sign.notation.keyframes import Keyframe, keyframes
from spoken2sign.notation.sign import Sign

FPS = 25
LEAD_FRAMES = 1  # before the movement, so that the first handshape can be read
MAX_DIP = 0.015  # metres by which a circling hand follows a surface that falls away


class Track(NamedTuple):
    """One hand, frame by frame."""

    wrists: Points
    rotmats: Rotmats
    swivels: np.ndarray
    shapes: np.ndarray


def animate(sign: Sign, body: Body) -> Motion:
    arm, keys = arm_of(body), _keyframes(sign, body)
    if sign.circle:
        tracks = _circling(sign, keys)
    else:
        steps = {
            side: list(pairwise(hand * sign.repeat)) or [(hand[0], hand[0])] for side, hand in keys.items()
        }
        frames = [_frames(max(map(_travel, step)), sign.speed) for step in zip(*steps.values(), strict=True)]
        tracks = {side: _following(steps[side], frames, arm) for side in steps}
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


def _travel(step: tuple[Keyframe, Keyframe]) -> float:
    """Metres covered by whichever of the wrist and the fingertips goes farthest."""
    start, end = (np.vstack([key.wrist, key.placed(key.hand.tips)]) for key in step)
    return float(length(end - start).max() + length(step[1].arc)[0])


def _frames(metres: float, speed: float) -> int:
    """Longer movements are also faster: a 4 cm tap takes 0.16 s, a 40 cm sweep 0.44 s."""
    return max(2, round((0.04 + 0.62 * metres**0.5) / speed * FPS)) if metres else 0


def _eased(frames: int) -> np.ndarray:
    """From 0 to 1 in `frames` steps, starting and ending at rest."""
    return (1 - np.cos(np.linspace(0, np.pi, frames + 1))) / 2


def _following(steps: list[tuple[Keyframe, Keyframe]], frames: list[int], arm: Arm) -> Track:
    pieces = [
        _between(*step, _eased(count)[bool(number) :], arm)
        for number, (step, count) in enumerate(zip(steps, frames, strict=True))
    ]
    return Track(*map(np.concatenate, zip(*pieces, strict=True)))


def _between(start: Keyframe, end: Keyframe, shares: np.ndarray, arm: Arm) -> Track:
    def mix(first: np.ndarray | tuple, second: np.ndarray | tuple) -> np.ndarray:
        return first + shares[:, None] * np.subtract(second, first)

    axis, angle = axis_and_angle(end.rotmat @ start.rotmat.T)
    # Near a half turn, the shorter way round may be one that the forearm cannot twist through.
    twist = end.pronation - start.pronation
    if min(abs(angle), abs(twist)) > 2 and angle * twist * (axis @ arm.forearm(end.wrist, end.swivel)) < 0:
        angle -= np.copysign(2 * np.pi, angle)
    rotmats = about(axis, angle * shares) @ start.rotmat
    pivot = start.hand.centre(end.pose.part)
    path = mix(start.placed(pivot), end.placed(pivot)) + (4 * shares * (1 - shares))[:, None] * end.arc
    swivels = start.swivel + shares * (end.swivel - start.swivel)
    return Track(path - turned(rotmats, pivot), rotmats, swivels, mix(start.pose.shape, end.pose.shape))


def _circling(sign: Sign, keys: dict[str, list[Keyframe]]) -> dict[str, Track]:
    radii = sign.circle * MIRROR
    frames = sign.repeat * _frames(np.pi * length(radii).sum(), sign.speed) + 2
    # Half eased: the circles keep an even pace, yet begin and end gently.
    turns = np.pi * sign.repeat * (_eased(frames) + np.linspace(0, 1, frames + 1))
    offsets = np.column_stack([np.cos(turns), np.sin(turns)]) @ radii
    shares = {"right": 1, "left": 1 if sign.left == "mirror" else -1 if sign.left == "alternate" else 0}
    return {side: _gliding(key, shares[side] * offsets) for side, (key,) in keys.items()}


def _gliding(key: Keyframe, offsets: Points) -> Track:
    """A hand that keeps its shape and its turn, and follows the surface that it is on."""
    facing = key.place.facing
    sunk = key.wrist + offsets - (key.gap + MAX_DIP) * facing
    slides = np.array([key.place.clearance(key.hand.placed_spheres(wrist, key.rotmat)) for wrist in sunk])
    wrists = sunk + (slides[:, None] + key.gap) * facing
    return Track(wrists, key.rotmat, np.full(len(wrists), key.swivel), np.array(key.pose.shape))
