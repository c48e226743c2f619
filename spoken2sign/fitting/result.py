from dataclasses import dataclass

from jaxtyping import Bool
from torch import Tensor

from spoken2sign.camera import Camera
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.motion import Motion


@dataclass(frozen=True)
class Fit:
    motion: Motion  # as filmed, on the signer's own shape
    camera: Camera
    keypoints: Keypoints
    error: float  # median re-projection error of confident arm and hand points, in shoulder widths
    hands_seen: Bool[Tensor, "frames 2"]  # left, right
