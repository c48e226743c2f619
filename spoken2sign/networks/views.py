"""What a keypoint model sees: the estimated keypoints, or fitted motion from any side."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from jaxtyping import Float

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import SHOULDERS, Keypoints
from spoken2sign.motion import SHAPE_COUNT, Motion
lazy from spoken2sign.networks.samples import Need, Sample

# The paper's camera for WLASL.
FOCAL_PX, CAMERA_METRES, SIDE_PX = 5000.0, 24.0, 256
SHOULDERS_ABOVE_AXIS = 0.06  # metres
LEGS = slice(11, 23)
FRAMES_AT_ONCE = 1024

Points = Float[np.ndarray, "frames 133 3"]


def motion_points(motion: Motion, body: Body) -> Points:
    """The mean body's keypoints in metres, from the mean place of the shoulders."""
    plain = replace(motion, betas=torch.zeros(SHAPE_COUNT), transl=torch.zeros_like(motion.transl))
    starts = range(0, len(motion), FRAMES_AT_ONCE)
    points = torch.cat([body.keypoints(plain[start : start + FRAMES_AT_ONCE]) for start in starts])
    return (points - points[:, SHOULDERS].mean((0, 1))).numpy()


def project(points: Points, fps: float, degrees: float = 0.0) -> Keypoints:
    """`motion_points`, seen from so far round towards the signer's left. The legs are not seen."""
    # Turning the points is exact. Adding the angle to the root's rotation vector would also tilt the signer.
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y, z = points.transpose(2, 0, 1)
    zoom = FOCAL_PX / (CAMERA_METRES - (x * sin + z * cos))
    xy = np.stack([(x * cos - z * sin) * zoom, -(y + SHOULDERS_ABOVE_AXIS) * zoom], axis=-1) + SIDE_PX / 2
    confidence = np.ones_like(zoom)
    xy[:, LEGS] = confidence[:, LEGS] = 0
    return Keypoints(xy, confidence, (SIDE_PX, SIDE_PX), fps)


@dataclass(frozen=True)
class Views:
    """
    Args:
        source: The corpus's 2D keypoints, or its fitted motion, projected.
        angles: A stream for each, in degrees from the front. The paper's multi-view is [0, 60].
        max_turn: 3D augmentation. Training turns each clip by up to so many degrees; the paper has 20.
        body: Licensed SMPL-X files, in place of the open body.
    """

    source: Literal["keypoints", "motion"] = "keypoints"
    angles: tuple[float, ...] = (0.0,)
    max_turn: float = 0.0
    body: str | None = None

    def __post_init__(self) -> None:
        if not self.angles or not 0 <= self.max_turn <= 180:
            raise InputError("The views need one angle or more, and a max_turn from 0 to 180 degrees.")
        if self.source == "keypoints" and (self.max_turn or tuple(self.angles) != (0,)):
            raise InputError(
                "2D keypoints cannot be turned or seen from the side. Set the views' source to motion, "
                "or their angles to [0] and max_turn to 0."
            )

    @property
    def needs(self) -> tuple[Need, ...]:
        return (self.source,)

    def __call__(self, sample: Sample, random: np.random.Generator | None = None) -> list[Keypoints]:
        """With `random`, for training."""
        if self.source == "keypoints":
            assert sample.keypoints is not None
            return [sample.keypoints]
        assert sample.motion is not None
        return self.look(motion_points(sample.motion, Body.load(self.body)), sample.motion.fps, random)

    def look(self, points: Points, fps: float, random: np.random.Generator | None = None) -> list[Keypoints]:
        """With `random`, for training. A clip's views turn together."""
        turn = 0.0 if random is None else random.uniform(-self.max_turn, self.max_turn)
        return [project(points, fps, angle + turn) for angle in self.angles]
