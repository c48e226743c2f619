"""Random changes to a batch of clips in the unit square of `views`, made on the batch's device."""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional as F

from spoken2sign.keypoints.record import FACE, HANDS

_MIRRORED_FACE = [
    *range(16, -1, -1),
    *range(26, 16, -1),
    *range(27, 31),
    *range(35, 30, -1),
    *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),
    *(54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65),
]
MIRRORED_POINTS = [
    *(0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 20, 21, 22, 17, 18, 19),
    *(FACE.start + point for point in _MIRRORED_FACE),
    *(point for hand in HANDS[::-1] for point in range(hand.start, hand.stop)),
]


def mirror_points(points: Float[Tensor, "*batch 133 3"]) -> Float[Tensor, "*batch 133 3"]:
    """The same signing with the other hand. The third value may be confidence or depth."""
    return points[..., MIRRORED_POINTS, :] * points.new_tensor([-1, 1, 1]) + points.new_tensor([1, 0, 0])


def warp_points(
    points: Float[Tensor, "clips *rest 3"], warps: Float[Tensor, "clips 2 3"]
) -> Float[Tensor, "clips *rest 3"]:
    whole = F.pad(warps[..., :2], (0, 1, 0, 1))
    whole[:, 2, 2] = 1
    shifts = F.pad(warps[..., 2], (0, 1))[:, None]
    with torch.autocast(points.device.type, enabled=False):  # half precision would blur the fingers
        return torch.baddbmm(shifts, points.reshape(len(points), -1, 3), whole.mT).view(points.shape)


def warp_pictures(
    pictures: Float[Tensor, "clips channels frames height width"], warps: Float[Tensor, "clips 2 3"]
) -> Float[Tensor, "clips channels frames height width"]:
    """Pictures that fill the unit square, moved as `warp_points` moves what they show."""
    back = torch.linalg.inv(warps[..., :2])
    shifts = (back @ (1 - 2 * warps[..., 2:])) - 1  # the grid runs from -1 to 1
    planes = pictures.flatten(1, 2)
    grid = F.affine_grid(torch.cat([back, shifts], dim=-1), list(planes.shape), align_corners=False)
    return F.grid_sample(planes, grid, align_corners=False).view(pictures.shape)


@dataclass(frozen=True)
class Augmentation:
    """By default it changes nothing.

    Args:
        stretch: The range of the factor on a clip's length. The paper has [0.5, 1.5].
        area: The range of the share of the picture that a random crop keeps. The paper has [0.7, 1].
        aspect: The crop's width over its height, from the inverse of this to this. The paper has 1.3.
        roll: The most degrees by which the picture tilts.
        noise: The spread of each point's jitter, as a share of the picture.
        mirror: The share of clips that are signed with the other hand.
    """

    stretch: tuple[float, float] = (1.0, 1.0)
    area: tuple[float, float] = (1.0, 1.0)
    aspect: float = 1.0
    roll: float = 0.0
    noise: float = 0.0
    mirror: float = 0.0

    def frames(self, length: int) -> Int[Tensor, "frames"]:
        """The source frame of each frame of a stretched clip, in rising order."""
        count = max(1, round(length * float(torch.empty(()).uniform_(*self.stretch))))
        return ((torch.arange(count) + torch.rand(())) * (length / count)).long().clamp(max=length - 1)

    def mirrored(self, points: Float[Tensor, "clips frames 133 3"]) -> Float[Tensor, "clips frames 133 3"]:
        """Comes before `Views.look`, so that a side view stays on its side."""
        chosen = (torch.rand(len(points), device=points.device) < self.mirror).nonzero()[:, 0]
        return points.index_copy(0, chosen, mirror_points(points[chosen])) if len(chosen) else points

    def warps(self, clips: int, device: torch.device) -> Float[Tensor, "clips 2 3"]:
        """A crop and a tilt for each clip, as a map from the old x, y and 1 to the new x and y."""
        area, aspect, roll, *place = torch.rand(5, clips, device=device)
        area = self.area[0] + area * (self.area[1] - self.area[0])
        aspect = self.aspect ** (2 * aspect - 1)
        sides = torch.stack([area * aspect, area / aspect], dim=1).sqrt()
        centres = 0.5 + (torch.stack(place, dim=1) - 0.5) * (1 - sides)
        radians = ((2 * roll - 1) * self.roll).deg2rad()
        tilts = torch.stack([radians.cos(), -radians.sin(), radians.sin(), radians.cos()], dim=1)
        linear = tilts.view(-1, 2, 2) / sides[:, None]
        return torch.cat([linear, 0.5 - (linear * centres[:, None]).sum(-1, keepdim=True)], dim=-1)

    def warped(
        self, points: Float[Tensor, "clips *rest 3"], warps: Float[Tensor, "clips 2 3"] | None = None
    ) -> Float[Tensor, "clips *rest 3"]:
        """x, y and confidence, cropped, tilted and jittered. Give `warps` where pictures move with them."""
        points = warp_points(points, self.warps(len(points), points.device) if warps is None else warps)
        if self.noise:
            points[..., :2] += self.noise * torch.randn_like(points[..., :2])
        return points
