"""What an encoder reads: a batch of clips as keypoints from one or more views, and perhaps as pictures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int, UInt8
from torch import Tensor

from spoken2sign.keypoints.record import FACE, HANDS, POINT_COUNT, Keypoints

_MIRRORED_FACE = [
    *range(16, -1, -1),  # jaw
    *range(26, 16, -1),  # brows
    *(27, 28, 29, 30, 35, 34, 33, 32, 31),  # nose
    *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),  # eyes
    *(54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65),  # lips
]
MIRRORED_POINTS = np.r_[
    [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 20, 21, 22, 17, 18, 19],
    FACE.start + np.array(_MIRRORED_FACE),
    HANDS[1],
    HANDS[0],
]


class Inputs(NamedTuple):
    """A shorter clip repeats its last frame."""

    points: Float[Tensor, "batch views frames 133 3"]  # x and y in pixels, and confidence
    sizes: Float[Tensor, "batch views 2"]  # the picture's width and height
    lengths: Int[Tensor, " batch"]
    frames: UInt8[Tensor, "batch frames 3 height width"] | None = None  # RGB

    def to(self, device: torch.device, **_: Any) -> Inputs:
        return Inputs(*(None if part is None else part.to(device) for part in self))  # type: ignore[arg-type]


def stack_views(clips: Sequence[Sequence[Keypoints]], frames: Sequence[Tensor] | None = None) -> Inputs:
    """From each clip's views, and its pictures as (frames, 3, height, width). A clip may have only those."""
    lengths = [len(clip) for clip in frames] if frames else [len(views[0]) for views in clips]
    points = np.empty((len(clips), len(clips[0]), max(lengths), POINT_COUNT, 3), np.float32)
    for slots, views in zip(points, clips, strict=True):
        for slot, view in zip(slots, views, strict=True):
            np.stack([view.xy[..., 0], view.xy[..., 1], view.confidence], axis=-1, out=slot[: len(view)])
            slot[len(view) :] = slot[len(view) - 1]
    sizes = torch.tensor([[view.size for view in views] for views in clips], dtype=torch.float32)
    steps = torch.arange(max(lengths))
    pictures = torch.stack([clip[steps.clamp(max=len(clip) - 1)] for clip in frames]) if frames else None
    return Inputs(torch.from_numpy(points), sizes, torch.tensor(lengths), pictures)


def within(lengths: Int[Tensor, " batch"], steps: int) -> Bool[Tensor, "batch steps"]:
    return torch.arange(steps, device=lengths.device) < lengths[:, None]


def sample_times(length: float, count: int) -> Float[np.ndarray, " count"]:
    """The middles of `count` equal parts of a clip, in its frames."""
    return np.clip((np.arange(count) + 0.5) * length / count - 0.5, 0, length - 1)


def resampled(keypoints: Keypoints, count: int) -> Keypoints:
    """The same clip in `count` frames. A point is seen only between two frames that both see it."""
    if count == len(keypoints):
        return keypoints
    times = sample_times(len(keypoints), count)
    before, after = np.floor(times).astype(int), np.ceil(times).astype(int)
    share = (times - before).astype(np.float32)[:, None, None]
    xy = keypoints.xy[before] * (1 - share) + keypoints.xy[after] * share
    confidence = np.minimum(keypoints.confidence[before], keypoints.confidence[after])
    return Keypoints(xy, confidence, keypoints.size, keypoints.fps * count / len(keypoints))


def mirrored(keypoints: Keypoints) -> Keypoints:
    xy = keypoints.xy.take(MIRRORED_POINTS, 1)
    xy[..., 0] = keypoints.size[0] - xy[..., 0]
    return replace(keypoints, xy=xy, confidence=keypoints.confidence.take(MIRRORED_POINTS, 1), depth=None)
