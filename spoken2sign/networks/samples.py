"""What a corpus hands to a component."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import torch
from jaxtyping import UInt8
from lightning.pytorch.utilities import move_data_to_device

lazy from spoken2sign.keypoints.clips import Clip
lazy from spoken2sign.keypoints.record import Keypoints
lazy from spoken2sign.motion import Motion

Need = Literal["text", "glosses", "segments", "frames", "keypoints", "motion"]
Split = Literal["train", "val", "test"]


@dataclass(frozen=True)
class Sample:
    """A sentence or a single sign. The last three fields are loaded only for a component that needs them."""

    name: str
    text: str = ""
    glosses: tuple[str, ...] = ()
    signer: str = ""
    segments: tuple[tuple[int, int], ...] = ()  # each gloss's first frame and the one after its last
    video: Clip | None = None
    frames: UInt8[torch.Tensor, "frames height width 3"] | None = None  # RGB
    keypoints: Keypoints | None = None
    motion: Motion | None = None


@dataclass(frozen=True)
class Batch:
    samples: list[Sample]  # empty for a process that has run out of batches to score
    inputs: Any  # what the component's `collate` made of them

    def to(self, device: torch.device, **_: Any) -> Self:
        return replace(self, inputs=move_data_to_device(self.inputs, device))
