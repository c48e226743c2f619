"""An encoder on keypoint coordinates: each part in its own frame, then convolutions over time."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from spoken2sign.keypoints.people import SEEN
from spoken2sign.keypoints.record import ELBOWS, FACE, HANDS, NOSE, SHOULDERS, WRISTS
from spoken2sign.networks.encoder import Encoded, Encoder, Features
from spoken2sign.networks.inputs import Inputs, within

BODY = [NOSE, *SHOULDERS, *ELBOWS, *WRISTS]
BROWS_EYES_LIPS = [
    FACE.start + point for point in (17, 19, 21, 22, 24, 26, 37, 41, 44, 46, *range(48, 68, 2))
]
TIPS, KNUCKLES = [4, 8, 12, 16, 20], [2, 5, 9, 13, 17]
BODY_FEATURES, HAND_FEATURES, FACE_FEATURES = 5 * len(BODY), 96, 2 * len(BROWS_EYES_LIPS) + 1
SHAPE_PLACE_AND_TRAVEL = 71  # the first of a hand's features, which keep their direction
# These bring lengths in shoulder widths, and their change from frame to frame, to about 1.
HAND_GAIN, FACE_GAIN, SPEED_GAIN = 4.0, 8.0, 40.0

Points = Float[Tensor, "*clips frames points 2"]
Seen = Bool[Tensor, "*clips frames points"]


class CoordinateEncoder(Encoder):
    def __init__(
        self,
        width: int = 96,
        depth: int = 4,
        kernel: int = 5,
        stride: int = 1,
        views: int = 1,
        face: bool = True,
        fps: float | None = 25.0,
        dropout: float = 0.1,
    ) -> None:
        """
        Args:
            width: Of the features.
            depth: How many convolutions over time.
            kernel: How many steps each of them spans; an odd number.
            stride: Frames to a step.
            views: How many views of the keypoints it reads.
            face: Whether it reads brows, eyes and lips.
            fps: The rate that clips are brought to.
            dropout: In training, within each block.
        """
        super().__init__()
        self.widths, self.stride, self.views, self.fps = (width,), stride, views, fps
        self.hand = nn.Sequential(nn.Linear(HAND_FEATURES, width // 2), nn.GELU())
        self.parts = nn.Linear(views * (BODY_FEATURES + width // 2 * 2), width)
        # At zero, so that a model whose corpus had no faces ignores them.
        self.face = nn.Parameter(torch.zeros(width, views * FACE_FEATURES)) if face else None
        self.merge = nn.Linear(stride * width, width) if stride > 1 else nn.Identity()
        self.blocks = nn.ModuleList(TemporalBlock(width, kernel, dropout) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    def forward(self, inputs: Inputs) -> Encoded:
        with torch.autocast(inputs.points.device.type, enabled=False):
            body, hands, face = part_features(inputs, self.face is not None)
        parts = torch.cat([body, self.hand(hands).flatten(-2)], dim=-1)
        features = self.parts(parts.transpose(1, 2).flatten(2))
        if self.face is not None:
            features = features + F.linear(face.transpose(1, 2).flatten(2), self.face)
        features = features * within(inputs.lengths, features.shape[1])[..., None]
        features = F.pad(features, (0, 0, 0, -features.shape[1] % self.stride))
        features = self.merge(features.unflatten(1, (-1, self.stride)).flatten(2))
        lengths = -(-inputs.lengths // self.stride)
        mask = within(lengths, features.shape[1])[..., None]
        for block in self.blocks:
            features = block(features, mask)
        return Encoded([self.norm(features)], lengths)


class TemporalBlock(nn.Module):
    """Padding is masked, so a clip's result does not depend on its batch."""

    def __init__(self, width: int, kernel: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.convolution = nn.Conv2d(width, width, (1, kernel), padding=(0, kernel // 2))
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width, width))

    def forward(self, features: Features, mask: Bool[Tensor, "batch steps 1"]) -> Features:
        # As a picture one row high, the channels can stay last in memory.
        row = (self.norm(features) * mask).transpose(1, 2)[:, :, None]
        return features + self.output(self.convolution(row)[:, :, 0].transpose(1, 2))


def part_features(inputs: Inputs, with_face: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Of the body, each hand and the face, free of where the signer stands and how large they appear."""
    points = inputs.points
    shoulders = points[..., SHOULDERS[0] : SHOULDERS[1] + 1, :]
    counted = (shoulders[..., 2] > SEEN).all(-1) & within(inputs.lengths, points.shape[2])[:, None]
    weights = (counted / counted.sum(-1, keepdim=True).clamp(min=1))[..., None, None]
    shoulders = (shoulders[..., :2] * weights).sum(2, keepdim=True)
    centre = shoulders.mean(-2, keepdim=True)
    # From the side the shoulders look narrow, so the first view gives the scale.
    scale = shoulders[:, :1].diff(dim=-2).norm(dim=-1, keepdim=True)
    scale = torch.where(scale > 0, scale, torch.inf)

    def placed(part: Tensor) -> tuple[Points, Seen]:
        return (part[..., :2] - centre) / scale, part[..., 2] > SEEN

    xy, seen = placed(points[..., BODY, :])
    body = torch.cat([xy * seen[..., None], squashed(velocity(xy, seen)), seen[..., None]], dim=-1).flatten(
        -2
    )
    # The left hand is mirrored, so that one layer serves both.
    (left, left_seen), (right, right_seen) = (placed(points[..., hand, :]) for hand in HANDS)
    left[..., 0] *= -1
    hands = hand_features(torch.stack([left, right], 2), torch.stack([left_seen, right_seen], 2))
    face = body[..., :0]
    if with_face:
        xy, seen = placed(points[..., BROWS_EYES_LIPS, :])
        middle = (xy * seen[..., None]).sum(-2, keepdim=True) / seen.sum(-1).clamp(min=1)[..., None, None]
        shape = (xy - middle) * seen[..., None] * FACE_GAIN
        face = torch.cat([shape.flatten(-2), seen.any(-1, keepdim=True)], dim=-1)
    return body, hands.transpose(2, 3), face


def hand_features(xy: Points, seen: Seen) -> Float[Tensor, "*clips frames features"]:
    """Its shape and place, and how both change. Sizes of change are given too: they mark where signs meet."""
    seen = seen & seen[..., :1]
    shape = (xy - xy[..., :1, :]) * seen[..., None] * HAND_GAIN
    shown, path = seen[..., :1], (xy[..., :1, :] + xy[..., 9:10, :]) / 2
    path_seen = shown & seen[..., 9:10]
    travel = velocity(path, path_seen)
    turn = velocity(travel / SPEED_GAIN, path_seen)
    tips = shape[..., TIPS, :]
    reshaping = velocity(tips / HAND_GAIN, seen[..., TIPS])
    spans = torch.cat([tips, tips - shape[..., KNUCKLES, :], tips - tips.roll(1, -2)], dim=-2).norm(dim=-1)
    respanning = velocity(spans[..., None] / HAND_GAIN, shown)[..., 0]
    changes = torch.cat([travel, turn, reshaping], dim=-2)
    parts = [
        shape[..., 1:, :].flatten(-2),
        (path * path_seen[..., None]).flatten(-2),
        spans,
        squashed(changes).flatten(-2),
        squashed(changes.norm(dim=-1)),
        squashed(respanning),
        squashed(respanning.abs().mean(-1, keepdim=True)),
        squashed(reshaping.norm(dim=-1).mean(-1, keepdim=True)),
        shown,
    ]
    return torch.cat(parts, dim=-1)


def velocity(xy: Tensor, seen: Seen) -> Tensor:
    """Since the frame before; zero where either frame misses the point."""
    both = seen[..., 1:, :] & seen[..., :-1, :]
    return F.pad(xy.diff(dim=-3) * both[..., None] * SPEED_GAIN, (0, 0, 0, 0, 1, 0))


def squashed(values: Tensor) -> Tensor:
    """Small movements count, and an estimator's jumps do not swamp them."""
    return values.abs().log1p().copysign(values)
