"""What the segmentor, the retriever and back-translation ask of an encoder."""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor

from spoken2sign.networks.blueprints import Blueprinted
from spoken2sign.networks.inputs import Inputs, within

Features = Float[Tensor, "batch steps width"]


class Encoded(NamedTuple):
    streams: list[Features]
    lengths: Int[Tensor, " batch"]  # in steps
    pyramids: tuple[list[Features], ...] = ()  # each stream's finer levels, at twice the rate

    def joined(self) -> Features:
        return torch.cat(self.streams, dim=-1)

    def pooled(self) -> Float[Tensor, "batch width"]:
        """The mean over each clip's own steps."""
        features = self.joined()
        return (features * within(self.lengths, features.shape[1])[..., None]).sum(1) / self.lengths[:, None]


class Encoder(Blueprinted):
    """A subclass sets `widths`, and whatever else differs from these."""

    widths: tuple[int, ...]  # of each stream
    pyramid_widths: tuple[int, ...] = ()  # of each finer level
    views: int = 1  # of the keypoints
    video: int | None = None  # the side of the pictures that it reads
    stride: int = 1  # frames to a step
    fps: float | None = None  # the rate that clips are brought to; None leaves them as filmed

    def forward(self, inputs: Inputs) -> Encoded:
        raise NotImplementedError

    def load_pretrained(self) -> None:
        """Called before training starts anew, so that using a checkpoint needs no other file."""
