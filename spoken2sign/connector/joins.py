"""What a learned connector knows of two signs: how the first ends and the second begins."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from spoken2sign.body.model import Body
from spoken2sign.keypoints.record import ELBOWS, HANDS, SHOULDERS, WRISTS, Keypoints
from spoken2sign.motion import JOINT_COUNT, Motion

FPS = 25.0  # lengths are counted in frames at this rate, whatever the corpus's
# Elbow, wrist and hand, on the left and then on the right.
JOINED_POINTS = np.r_[ELBOWS[0], WRISTS[0], HANDS[0], ELBOWS[1], WRISTS[1], HANDS[1]]
HAND_POINTS = np.flatnonzero(HANDS[0].start <= JOINED_POINTS)


class Joins(NamedTuple):
    """In shoulder widths from the neck, with y up; in 2D, z is zero. Unseen points are zero.

    The second axis is the end of the first sign, then the start of the second. Joins are made from the signs
    alone, so that nothing from inside a gap can reach a network.
    """

    places: Float[Tensor, "pairs 2 46 3"]
    velocities: Float[Tensor, "pairs 2 46 3"]  # in a frame at FPS
    durations: Float[Tensor, "pairs 2"]  # in frames at FPS

    @classmethod
    def of_keypoints(
        cls, pairs: Sequence[tuple[Keypoints, Keypoints]], neck: np.ndarray, width: float
    ) -> Self:
        """`neck` and `width` are the shoulders' middle and distance in the picture."""
        edges = [sign[np.array(frames)] for sign, frames in _edge_frames(pairs)]
        xy = (np.stack([edge.xy[:, JOINED_POINTS] for edge in edges]) - neck) * [1, -1] / width
        seen = np.stack([edge.confidence[:, JOINED_POINTS] > 0 for edge in edges])
        points = torch.nn.functional.pad(torch.from_numpy(xy).float(), (0, 1))
        return cls._of_edges(pairs, points, torch.from_numpy(seen))

    @classmethod
    def of_motion(cls, pairs: Sequence[tuple[Motion, Motion]], body: Body, flat: bool = False) -> Self:
        """On the mean body, facing front, as a dictionary's takes are. `flat` is the view from the front."""
        edges = [sign.pose_rotvecs[frames] for sign, frames in _edge_frames(pairs)]
        poses = torch.cat([torch.zeros(1, JOINT_COUNT, 3), *edges])
        poses[:, 0] = 0
        points = body.keypoints(Motion.from_pose(poses, FPS))
        left, right = points[0, SHOULDERS]
        points = (points[1:, JOINED_POINTS] - (left + right) / 2) / (left - right).norm()
        points = (points * torch.tensor([1, 1, int(not flat)])).unflatten(0, (-1, 2))
        return cls._of_edges(pairs, points, torch.ones(points.shape[:-1], dtype=torch.bool))

    @classmethod
    def _of_edges[Sign: (Keypoints, Motion)](
        cls,
        pairs: Sequence[tuple[Sign, Sign]],
        points: Float[Tensor, "signs 2 46 3"],
        seen: Bool[Tensor, "signs 2 46"],
    ) -> Self:
        steps = torch.tensor([(edge - inner) * FPS / sign.fps for sign, (edge, inner) in _edge_frames(pairs)])
        moved = (points[:, 0] - points[:, 1]) * seen.all(1)[..., None]
        velocities = moved / torch.where(steps == 0, 1, steps)[:, None, None]
        places = points[:, 0].unflatten(0, (-1, 2)) * seen[:, 0].unflatten(0, (-1, 2, 1)).all(1)[..., None]
        durations = torch.tensor([[len(sign) * FPS / sign.fps for sign in pair] for pair in pairs])
        return cls(places, velocities.unflatten(0, (-1, 2)), durations)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(torch.cat, zip(*parts, strict=True)))


def _edge_frames[Sign: (Keypoints, Motion)](
    pairs: Sequence[tuple[Sign, Sign]],
) -> Iterator[tuple[Sign, list[int]]]:
    """Each sign with its frame at the join, and the one that lies a frame at FPS inside it."""

    def step(sign: Sign) -> int:
        return min(max(1, round(sign.fps / FPS)), len(sign) - 1)

    for before, after in pairs:
        yield before, [len(before) - 1, len(before) - 1 - step(before)]
        yield after, [0, step(after)]
