"""TwoStream-SLR's encoder (Chen et al., 2022): an S3D for each stream, lateral links, and pyramids."""

from typing import Literal, Self

import torch
from torch import Tensor, nn

from spoken2sign.errors import InputError
from spoken2sign.networks.encoder import Encoded, Encoder, Features
from spoken2sign.networks.heatmaps import FACE_OUTLINE, HANDS_MOUTH_BODY, draw_heatmaps
from spoken2sign.networks.inputs import Inputs
from spoken2sign.networks.s3d import S3D

LINKED_BLOCKS = 3


class S3DEncoder(Encoder):
    def __init__(
        self,
        streams: tuple[Literal["video", "heatmaps"], ...] = ("heatmaps",),
        blocks: Literal[4, 5] = 4,
        pyramid: bool = False,
        face: bool = True,
        side: int = 112,
        sigma: float = 8 / 260,
        weights: str | None = None,
        thinning: int = 1,
        fps: float | None = None,
    ) -> None:
        """
        Args:
            streams: One or two. Video comes first, and two of heatmaps read two views.
            blocks: Of S3D. Four give a step for every 4 frames, five for every 8.
            pyramid: Whether finer levels are handed to auxiliary heads.
            face: Whether the face's outline is drawn, for 79 heatmaps in place of 63.
            side: Of the heatmaps. Video is twice as large.
            sigma: Of a heatmap's Gaussian, as a share of the picture's longer side.
            weights: S3D's, trained on Kinetics-400. The video stream's first block then stays frozen.
            thinning: Divides the channels.
            fps: The rate that clips are brought to. By default they stay as filmed.
        """
        super().__init__()
        if len(streams) not in (1, 2) or "video" in streams[1:]:
            raise InputError(
                f"The streams are {list(streams)}. Give one or two, and video only as the first."
            )
        if side % 2 or side < 2**blocks or (pyramid and blocks != 4):
            raise InputError(f"S3D needs an even side of {2**blocks} or more, and 4 blocks for a pyramid.")
        self.side, self.sigma, self.weights, self.fps = side, sigma, weights, fps
        self.points = FACE_OUTLINE * face + HANDS_MOUTH_BODY
        self.views, self.video = streams.count("heatmaps"), 2 * side if "video" in streams else None
        self.backbones = nn.ModuleList(
            S3D(3 if stream == "video" else len(self.points), blocks, thinning) for stream in streams
        )
        widths = self.s3ds[0].widths
        self.widths, self.stride = (widths[-1],) * len(streams), 2 ** (blocks - 2)
        self.pyramid_widths = (widths[2], widths[1]) if pyramid else ()
        linked = widths[:LINKED_BLOCKS] if len(streams) == 2 else []
        self.links = nn.ModuleList(LateralLink(width, 2 if self.video else 1) for width in linked)
        self.pyramids = nn.ModuleList(Pyramid(widths) for _ in streams if pyramid)
        self.frozen = [self.s3ds[0].blocks[0].requires_grad_(False)] if weights and self.video else []

    @property
    def s3ds(self) -> list[S3D]:
        return list(self.backbones)  # type: ignore[arg-type]

    def load_pretrained(self) -> None:
        for backbone in self.s3ds if self.weights else ():
            backbone.load_kinetics(str(self.weights))

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for block in self.frozen:
            block.eval()
        return self

    def forward(self, inputs: Inputs) -> Encoded:
        count = inputs.points.shape[2]
        frames = torch.arange(count + -count % self.stride, device=inputs.lengths.device).clamp(max=count - 1)
        streams = [
            draw_heatmaps(inputs.points[:, view, frames][:, :, self.points], sizes, self.side, self.sigma)
            for view, sizes in enumerate(inputs.sizes.unbind(1) if self.views else ())
        ]
        if self.video:
            assert inputs.frames is not None
            # The Kinetics weights read blue first.
            streams.insert(0, inputs.frames[:, frames].flip(2).transpose(1, 2) / 127.5 - 1)
        levels = []
        for depth, blocks in enumerate(zip(*(backbone.blocks for backbone in self.s3ds), strict=True)):
            streams = [block(stream) for block, stream in zip(blocks, streams, strict=True)]
            if depth < len(self.links):
                streams = self.links[depth](*streams)
            levels.append(streams)
        pyramids = (pyramid([level[at] for level in levels]) for at, pyramid in enumerate(self.pyramids))
        return Encoded(list(map(spatial_mean, streams)), -(-inputs.lengths // self.stride), tuple(pyramids))


class LateralLink(nn.Module):
    """Adds each stream to the other. The first one's pictures are `ratio` times as large."""

    def __init__(self, width: int, ratio: int) -> None:
        super().__init__()
        shape = ((7, 3, 3), (1, ratio, ratio), (3, 1, 1))
        self.down = nn.Conv3d(width, width, *shape, bias=False)
        self.up = nn.ConvTranspose3d(width, width, *shape, bias=False)

    def forward(self, first: Tensor, second: Tensor) -> list[Tensor]:
        return [first + self.up(second, first.shape[2:]), second + self.down(first)]


class Pyramid(nn.Module):
    """From the fourth block down to the second."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.space = nn.ModuleList(
            nn.ConvTranspose3d(widths[level + 1], widths[level], (1, 3, 3), (1, 2, 2), (0, 1, 1))
            for level in (2, 1)
        )
        self.time = nn.ModuleList(
            nn.ConvTranspose3d(widths[level], widths[level], (3, 1, 1), (stride, 1, 1), (1, 0, 0))
            for level, stride in ((2, 2), (1, 1))
        )

    def forward(self, levels: list[Tensor]) -> list[Features]:
        above, pooled = levels[3], []
        for level, space, time in zip((levels[2], levels[1]), self.space, self.time, strict=True):
            above = level + time(space(above, (above.shape[2], *level.shape[3:])), level.shape[2:])
            pooled.append(spatial_mean(above))
        return pooled


def spatial_mean(features: Tensor) -> Features:
    return features.mean((3, 4)).transpose(1, 2)
