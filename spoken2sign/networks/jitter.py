"""Training-time changes of pace and picture, the same for a clip's keypoints and its frames."""

import cmath
import math
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from jaxtyping import UInt8
from torch import Tensor
from torch.nn import functional as F

from spoken2sign.keypoints.people import shoulder_width
from spoken2sign.keypoints.record import HANDS, Keypoints
from spoken2sign.networks.inputs import mirrored, resampled, sample_times

Frames = UInt8[Tensor, "frames height width 3"]


def random_for(name: str, epoch: int) -> np.random.Generator:
    """A sample draws the same in any process, and in a resumed run."""
    return np.random.default_rng(
        [int(os.environ.get("PL_GLOBAL_SEED", "0")), epoch, zlib.crc32(name.encode())]
    )


@dataclass(frozen=True)
class Jitter:
    """The defaults change nothing.

    Args:
        stretch: The least and the greatest factor on a clip's length.
        area: The least share of the picture that a crop keeps.
        aspect: The greatest factor by which the picture is made wider or narrower.
        tilt: The greatest turn of the picture, in degrees.
        mirror: The chance that left and right are swapped.
        noise: The most that keypoints shake, in shoulder widths.
        hands: The greatest factor on each hand's size, and its turn about the wrist in radians, less 1.
        colour: The chance that brightness, contrast and saturation change.
    """

    stretch: tuple[float, float] = (1.0, 1.0)
    area: float = 1.0
    aspect: float = 1.0
    tilt: float = 0.0
    mirror: float = 0.0
    noise: float = 0.0
    hands: float = 0.0
    colour: float = 0.0

    def length(self, frames: float, random: np.random.Generator) -> int:
        return max(1, round(frames * math.exp(random.uniform(*np.log(self.stretch)))))

    def __call__(
        self,
        views: Sequence[Keypoints],
        count: int,
        random: np.random.Generator,
        frames: Frames | None = None,
        side: int | None = None,
    ) -> tuple[list[Keypoints], UInt8[Tensor, "count 3 side side"] | None]:
        """The clip in `count` frames, with its pictures `side` pixels square."""
        zoom, aspect = random.uniform(self.area, 1) ** -0.5, self.aspect ** random.uniform(-0.5, 0.5)
        tilt, shift = (
            math.radians(random.uniform(-1, 1) * self.tilt),
            random.uniform(-0.5, 0.5, 2) * (zoom - 1),
        )
        matrix = (np.diag([zoom * aspect, zoom / aspect]) @ rotation(tilt)).astype(np.float32)
        is_mirrored, moved = random.random() < self.mirror, []
        for view in views:
            view = self._shaken(resampled(view, count), random)
            view, size = mirrored(view) if is_mirrored else view, np.array(view.size, np.float32)
            offset = size * (0.5 + shift) - matrix @ (size / 2)
            xy = view.xy.reshape(-1, 2) @ matrix.T
            as_complex(xy)[:] += complex(*offset)
            moved.append(replace(view, xy=xy.reshape(view.xy.shape), depth=None))
        if frames is None or side is None:
            return moved, None
        pictures = frames[sample_times(len(frames), count).round().astype(int)].permute(0, 3, 1, 2)
        pictures = warped(pictures.flip(-1) if is_mirrored else pictures, matrix, shift, side)
        pictures = recoloured(pictures, random) if random.random() < self.colour else pictures
        return moved, pictures.round().clamp(0, 255).byte()

    def _shaken(self, view: Keypoints, random: np.random.Generator) -> Keypoints:
        xy = np.array(view.xy, np.float32, order="C")
        for hand in HANDS if self.hands else ():
            size, turn = random.uniform(-self.hands, self.hands, 2)
            points = as_complex(xy)[:, hand]
            points[:] = points[:, :1] + (points - points[:, :1]) * cmath.rect(1 + size, turn)
        if self.noise:
            reach = 2 * random.uniform(0, self.noise) * shoulder_width(xy[::8], view.confidence[::8])
            xy += (random.random(xy.shape, np.float32) - 0.5) * reach
        return replace(view, xy=xy)


def as_complex(xy: np.ndarray) -> np.ndarray:
    """A view of float32 points, since numpy is slow along an axis of two."""
    return xy.view(np.complex64)[..., 0]


def rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def warped(pictures: Tensor, matrix: np.ndarray, shift: np.ndarray, side: int) -> Tensor:
    """`matrix` acts on pixels from the centre, and `shift` is a share of the picture."""
    size = np.array(pictures.shape[:1:-1])
    back = np.linalg.inv(matrix) * size / size[:, None]
    affine = torch.from_numpy(np.c_[back, -2 * back @ shift]).float()[None]
    grid = F.affine_grid(affine, [1, 3, side, side], align_corners=False).expand(len(pictures), -1, -1, -1)
    small = F.interpolate(pictures, (side, side), mode="bilinear", antialias=True)
    return F.grid_sample(small.float(), grid, padding_mode="border", align_corners=False)


def recoloured(pictures: Tensor, random: np.random.Generator) -> Tensor:
    brightness, contrast, saturation = random.uniform(0.6, 1.4, 3).tolist()
    pictures = torch.lerp(pictures.mean(1, keepdim=True), pictures, saturation)
    return torch.lerp(pictures.mean(), pictures, contrast) * brightness
