"""Keypoints drawn as Gaussians, a channel each."""

import torch
from jaxtyping import Float
from torch import Tensor

HANDS_MOUTH_BODY = [*range(91, 133), *range(71, 91, 2), *range(11)]
FACE_OUTLINE = list(range(23, 71, 3))


def draw_heatmaps(
    points: Float[Tensor, "batch frames points 3"], sizes: Float[Tensor, "batch 2"], side: int, sigma: float
) -> Float[Tensor, "batch points frames side side"]:
    """From -1 to 1, with the picture squeezed to a square. `sigma` is a share of its longer side."""
    points = points.transpose(1, 2)
    pixels = (torch.arange(side, device=points.device) + 0.5) / side * sizes[..., None]
    offsets = (pixels[:, None, None] - points[..., :2, None]) / (sigma * sizes.amax(-1)).view(-1, 1, 1, 1, 1)
    across, down = (-offsets.square() / 2).clamp(min=-30).exp().unbind(-2)
    return (2 * down * (points[..., 2:] > 0))[..., None] * across[..., None, :] - 1
