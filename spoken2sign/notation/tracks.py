"""A hand's way from pose to pose, or round a circle, frame by frame."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from spoken2sign.notation.arm import Arm
from spoken2sign.notation.geometry import Points, Rotmats, about, axis_and_angle, length, turned
from spoken2sign.notation.keyframes import Keyframe

FPS = 25
MAX_DIP = 0.012  # metres by which a circling hand follows a surface that falls away

Step = tuple[Keyframe, Keyframe]


class Track(NamedTuple):
    wrists: Points
    rotmats: Rotmats
    swivels: Float[np.ndarray, "frames"]
    shapes: Float[np.ndarray, "frames angles"]
    spheres: Float[np.ndarray, "frames spheres 4"]  # in the wrist's own frame
    facings: Points  # away from what the hand is touching, coming to or leaving

    def placed_spheres(self) -> Float[np.ndarray, "frames spheres 4"]:
        centres = self.wrists[:, None] + self.spheres[..., :3] @ self.rotmats.swapaxes(1, 2)
        return np.concatenate([centres, self.spheres[..., 3:]], -1)


def travel(step: Step) -> float:
    """Metres covered by whichever of the wrist and the fingertips goes farthest."""
    start, end = (np.vstack([key.wrist, key.placed(key.hand.tips)]) for key in step)
    return float(length(end - start).max() + length(step[1].arc)[0])


def frames_for(metres: float, speed: float) -> int:
    """Longer movements are also faster: a 4 cm tap takes 0.16 s, a 40 cm sweep 0.44 s."""
    return max(2, round((0.04 + 0.62 * metres**0.5) / speed * FPS)) if metres else 0


def following(steps: list[Step], frames: list[int], arm: Arm) -> Track:
    pieces = [
        _between(*step, _eased(count)[bool(number) :], arm)
        for number, (step, count) in enumerate(zip(steps, frames, strict=True))
    ]
    return Track(*map(np.concatenate, zip(*pieces, strict=True)))


def circling(key: Keyframe, radii: Float[np.ndarray, "2 3"], rounds: int, frames: int, arm: Arm) -> Track:
    # Half eased: the circles keep an even pace, yet begin and end gently.
    turns = np.pi * rounds * (_eased(frames) + np.linspace(0, 1, frames + 1))
    offsets = np.column_stack([np.cos(turns), np.sin(turns)]) @ radii
    if key.gap == 0:
        offsets -= MAX_DIP * key.place.facing  # it is lifted back onto the surface later
    still = _between(key, key, np.zeros(frames + 1), arm)
    return still._replace(wrists=key.wrist + offsets)


def _eased(frames: int) -> np.ndarray:
    """From 0 to 1 in `frames` steps, starting and ending at rest."""
    return (1 - np.cos(np.linspace(0, np.pi, frames + 1))) / 2


def _between(start: Keyframe, end: Keyframe, shares: np.ndarray, arm: Arm) -> Track:
    def mix(first: np.ndarray | tuple | float, second: np.ndarray | tuple | float) -> np.ndarray:
        return np.multiply.outer(1 - shares, first) + np.multiply.outer(shares, second)

    axis, angle = axis_and_angle(end.rotmat @ start.rotmat.T)
    # Near a half turn, the shorter way round may be one that the forearm cannot twist through.
    twist = end.pronation - start.pronation
    if min(abs(angle), abs(twist)) > 2 and angle * twist * (axis @ arm.forearm(end.wrist, end.swivel)) < 0:
        angle -= np.copysign(2 * np.pi, angle)
    rotmats = about(axis, angle * shares) @ start.rotmat
    pivot = start.hand.centre(end.pose.part)
    path = mix(start.placed(pivot), end.placed(pivot)) + np.outer(4 * shares * (1 - shares), end.arc)
    return Track(
        wrists=path - turned(rotmats, pivot),
        rotmats=rotmats,
        swivels=mix(start.swivel, end.swivel),
        shapes=mix(start.pose.shape, end.pose.shape),
        spheres=mix(start.hand.spheres, end.hand.spheres),
        facings=mix(start.place.facing, end.place.facing),
    )
