"""An encoder on coordinates for single signs, of which a corpus has few examples each."""

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

from spoken2sign.keypoints.people import SEEN
from spoken2sign.keypoints.record import ELBOWS, HANDS, NOSE, SHOULDERS
from spoken2sign.networks.encoder import Encoded, Encoder, Features
from spoken2sign.networks.inputs import Inputs

PARENTS = [0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19]
TIPS, LAST_BONES, KNUCKLE = slice(4, None, 4), slice(3, None, 4), 9
FOLLOWED = [0, 4, 8, KNUCKLE]  # wrist, thumb, index finger and the hand's middle
HANGING, FADING = 1.15, 0.1  # in shoulder widths: how low a resting hand is, and how sharply that is judged
SHAPE_FEATURES, MOVEMENT_FEATURES = 100, 80


class SignEncoder(Encoder):
    """A stream for handshape, and one for place and movement. Apart, they have less to learn by heart.

    Unlike `CoordinateEncoder`, it compares each frame with the clip's mean, so a clip must be one whole sign.
    """

    def __init__(self, width: int = 128, views: int = 1) -> None:
        """
        Args:
            width: Of each stream.
            views: How many views of the keypoints it reads.
        """
        super().__init__()
        self.widths, self.views = (width, width), views
        self.streams = nn.ModuleList(
            Stream(views * count, width) for count in (SHAPE_FEATURES, MOVEMENT_FEATURES)
        )

    def forward(self, inputs: Inputs) -> Encoded:
        with torch.autocast(inputs.points.device.type, enabled=False):
            parts = [part.transpose(1, 2).flatten(2) for part in sign_features(inputs.points)]
        return Encoded(
            [stream(part) for stream, part in zip(self.streams, parts, strict=True)], inputs.lengths
        )


class Stream(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        standardised = nn.BatchNorm1d(inputs, eps=1e-3, affine=False)
        self.frame = nn.Sequential(standardised, nn.Linear(inputs, width), nn.BatchNorm1d(width), nn.GELU())
        self.neighbours = nn.Sequential(nn.Linear(3 * width, width), nn.BatchNorm1d(width), nn.GELU())

    def forward(self, features: Features) -> Features:
        own = self.frame(features.flatten(0, 1)).unflatten(0, features.shape[:2])
        padded = F.pad(own, (0, 0, 1, 1))
        around = torch.cat([padded[:, :-2], own, padded[:, 2:]], dim=-1)
        return own + self.neighbours(around.flatten(0, 1)).view_as(own)


def sign_features(points: Float[Tensor, "batch views frames 133 3"]) -> tuple[Tensor, Tensor]:
    """In shoulder widths. A hand that hangs, or is not seen, gives zeros."""

    def mean(values: Tensor, counted: Tensor) -> Tensor:
        return (values * counted).sum(2, keepdim=True) / counted.sum(2, keepdim=True).clamp(min=1)

    def part(numbers: slice | list[int]) -> tuple[Tensor, Tensor]:
        return points[..., numbers, :2], points[..., numbers, 2:] > SEEN

    shoulders, seen = part(list(SHOULDERS))
    shoulders = mean(shoulders, seen)
    # From the side the shoulders look narrow, so the first view gives the scale.
    centre, scale = shoulders.mean(-2, keepdim=True), shoulders[:, :1].diff(dim=-2).norm(dim=-1, keepdim=True)
    scale = torch.where(scale > 0, scale, torch.inf)
    body, seen = part([NOSE, *ELBOWS])
    nose, elbows = ((body - centre) / scale * seen)[..., None, :].split([1, 2], dim=-3)
    hands, seen = part(slice(HANDS[0].start, HANDS[1].stop))
    hands, seen = ((hands - centre) / scale).unflatten(-2, (2, -1)), seen.unflatten(-2, (2, -1))
    shown = seen[..., :1, :] & seen[..., [KNUCKLE], :]
    weights = shown * torch.sigmoid((HANGING - mean(hands[..., [KNUCKLE], 1:], shown)) / FADING)

    bones = (hands[..., 1:, :] - hands[..., PARENTS, :]) * (seen[..., 1:, :] & seen[..., PARENTS, :])
    bones = bones * (bones.square().sum(-1, keepdim=True) + 1e-3).rsqrt()
    tips = (hands[..., TIPS, :] - hands[..., :1, :]) * seen[..., TIPS, :]
    followed, counted = hands[..., FOLLOWED, :], seen[..., FOLLOWED, :]
    steps = followed.diff(dim=2, prepend=followed[:, :, :1]) * counted.roll(1, 2)
    paths = [path * counted for path in (followed - nose, followed - mean(followed, counted), steps)]
    bending = bones[..., LAST_BONES, :] - mean(bones[..., LAST_BONES, :], shown)
    apart = followed.diff(dim=-3) * counted.all(-3, keepdim=True) * weights.prod(-3, keepdim=True)
    movement = torch.cat([*paths, elbows, bending], dim=-2) * weights
    shape = torch.cat([bones, tips], dim=-2) * weights
    return shape.flatten(3), torch.cat([movement.flatten(3), apart.flatten(3)], dim=-1)
