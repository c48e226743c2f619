from dataclasses import dataclass

from jaxtyping import Float
from torch import Tensor


@dataclass(frozen=True)
class Camera:
    """A pinhole at `position` that looks along -z with y up, so at the front of the signer."""

    position: tuple[float, float, float]  # metres
    focal_px: float
    size: tuple[int, int]  # width, height; the optical axis meets the picture's centre

    def project(self, points: Float[Tensor, "*batch 3"]) -> Float[Tensor, "*batch 2"]:
        """Pixels, y down."""
        relative = points - points.new_tensor(self.position)
        rays = relative[..., :2] / -relative[..., 2:]
        return rays * points.new_tensor([self.focal_px, -self.focal_px]) + points.new_tensor(self.size) / 2
