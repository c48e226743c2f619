"""What a keypoint model sees: the estimated keypoints, or fitted motion from any side."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import POINT_COUNT, SHOULDERS, Keypoints
from spoken2sign.motion import SHAPE_COUNT, Motion

if TYPE_CHECKING:
    from spoken2sign.networks.samples import Sample

# The paper's camera for WLASL: a focal length of 5000 pixels, 24 m away, and a picture of 256.
CAMERA_METRES, PICTURE_METRES = 24.0, 1.23
SHOULDER_HEIGHT = 0.45  # from the top of the picture
LEGS = slice(11, 23)
FRAMES_AT_ONCE = 1024


def keypoint_points(keypoints: Keypoints) -> Float[Tensor, "frames 133 3"]:
    """x, y and confidence, in a unit square that the picture's longer side fills, centred, with y down."""
    size = torch.tensor(keypoints.size)
    xy = (torch.tensor(keypoints.xy, dtype=torch.float32) - size / 2) / size.max() + 0.5
    return torch.cat([xy, torch.tensor(keypoints.confidence, dtype=torch.float32)[..., None]], dim=-1)


def motion_points(motion: Motion, body: Body) -> Float[Tensor, "frames 133 3"]:
    """The mean body's keypoints in that square: x, y down, and z from the shoulders towards the camera."""
    plain = replace(motion, betas=torch.zeros(SHAPE_COUNT), transl=torch.zeros_like(motion.transl))
    starts = range(0, len(motion), FRAMES_AT_ONCE)
    metres = torch.cat([body.keypoints(plain[start : start + FRAMES_AT_ONCE]) for start in starts])
    metres = metres - metres[:, SHOULDERS].mean((0, 1))
    return metres * torch.tensor([1, -1, 1]) / PICTURE_METRES + torch.tensor([0.5, SHOULDER_HEIGHT, 0])


def project(
    points: Float[Tensor, "*batch frames 133 3"], degrees: Float[Tensor, "*batch"]
) -> Float[Tensor, "*batch frames 133 3"]:
    """`motion_points` as x, y and confidence, seen from so far round towards the signer's left."""
    # Turning the points is exact. Adding the angle to the root's rotation vector would also tilt the signer.
    radians = degrees.deg2rad()[..., None, None]
    x, y, z = points[..., 0] - 0.5, points[..., 1] - 0.5, points[..., 2]
    x, z = x * radians.cos() - z * radians.sin(), x * radians.sin() + z * radians.cos()
    zoom = 1 / (1 - z * (PICTURE_METRES / CAMERA_METRES))
    seen = points.new_ones(POINT_COUNT)
    seen[LEGS] = 0
    return torch.stack([(x * zoom + 0.5) * seen, (y * zoom + 0.5) * seen, seen.expand_as(x)], dim=-1)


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

    def points(self, sample: "Sample") -> Float[Tensor, "frames 133 3"]:
        """What `look` takes, once batched. It is the same in every epoch."""
        if self.source == "keypoints":
            assert sample.keypoints is not None
            return keypoint_points(sample.keypoints)
        assert sample.motion is not None
        return motion_points(sample.motion, Body.load(self.body))

    def look(
        self, points: Float[Tensor, "clips frames 133 3"], training: bool = False
    ) -> Float[Tensor, "clips views frames 133 3"]:
        """x, y and confidence. A clip's views turn together."""
        if self.source == "keypoints":
            return points[:, None]
        degrees = points.new_tensor(self.angles).expand(len(points), -1)
        if training:
            degrees = degrees + points.new_empty(len(points), 1).uniform_(-self.max_turn, self.max_turn)
        return project(points[:, None], degrees)
