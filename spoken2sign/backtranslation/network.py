"""The judge: a CTC recogniser of keypoints, a mapper, and a decoder that writes the sentence."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from jaxtyping import Int
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn import functional as F

from spoken2sign.backtranslation.writer import Lengths, Writer
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.networks import coordinates, two_stream  # noqa: F401  (a checkpoint may name these)
from spoken2sign.networks.blueprints import rebuild
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.encoder import Encoder, Features
from spoken2sign.networks.inputs import Inputs, stack_views, within
from spoken2sign.networks.jitter import Jitter
from spoken2sign.networks.stored import load_network, stored
from spoken2sign.segmentation.ctc import BLANK
from spoken2sign.segmentation.network import Outputs, Recogniser
from spoken2sign.text2gloss.search import Search

COMPONENT = "back-translation model"


@dataclass(frozen=True)
class Mapping:
    """How the recogniser's steps become the decoder's input.

    Args:
        reads: Its `features`, through an MLP, or its `glosses`' probabilities times their embeddings.
        collapse: Drops blank steps and merges repeats, so that the decoder sees what it was pretrained on.
        most_frames: A longer clip is sped up to this length.
    """

    reads: Literal["features", "glosses"] = "features"
    collapse: bool = False
    most_frames: int = 400


class Judge(nn.Module):
    def __init__(
        self,
        recogniser: Recogniser,
        writer: Writer,
        mapping: Mapping,
        angles: Sequence[float],
        search: Search,
    ) -> None:
        super().__init__()
        self.recogniser, self.writer = recogniser, writer
        self.mapping, self.angles, self.search = mapping, tuple(angles), search
        if mapping.reads == "features":
            layers = (
                nn.Linear(recogniser.width, writer.width),
                nn.ReLU(),
                nn.Linear(writer.width, writer.width),
            )
            self.mapper: nn.Module = nn.Sequential(*layers)
        else:
            self.mapper = table = nn.Linear(len(recogniser.names), writer.width, bias=False)
            table.weight.data.copy_(writer.glosses[writer.tokens.gloss_ids(recogniser.names)].T)
            table.weight.data[:, BLANK] = 0
        writer.glosses.requires_grad_(False)
        writer.require_room("The longest clip", -(-mapping.most_frames // recogniser.encoder.stride))

    def inputs(
        self,
        clips: Sequence[Sequence[Keypoints]],
        jitter: Jitter = Jitter(),  # noqa: B008
        randoms: Sequence[np.random.Generator] = (),
    ) -> Inputs:
        """From each clip's views, at the encoder's frame rate."""
        moved = []
        for views, random in zip(clips, randoms or [np.random.default_rng(0)] * len(clips), strict=True):
            frames = len(views[0]) * (self.recogniser.encoder.fps or views[0].fps) / views[0].fps
            count = min(jitter.length(frames, random), self.mapping.most_frames)
            moved.append(jitter(views, count, random)[0])
        return stack_views(moved)

    def forward(self, inputs: Inputs) -> tuple[Outputs, Features, Lengths]:
        """The recogniser's outputs, and the decoder's input with its lengths."""
        outputs = self.recogniser(inputs)
        logs = outputs.mean()
        steps, lengths = outputs.features if self.mapping.reads == "features" else logs.exp(), outputs.lengths
        if self.mapping.collapse:
            steps, lengths = collapsed(steps, logs.argmax(-1), lengths)
        return outputs, self.mapper(steps), lengths

    @torch.no_grad()
    def translate(self, inputs: Inputs) -> list[str]:
        _, vectors, lengths = self(move_data_to_device(inputs, self.writer.glosses.device))
        return self.writer.write(vectors, lengths, self.search)

    def describe(self) -> dict[str, Any]:
        """What a checkpoint holds beside the weights."""
        recogniser = self.recogniser
        return {
            "encoder": recogniser.encoder.blueprint,
            "glosses": recogniser.glosses,
            "head_width": recogniser.head_width,
            "writer": self.writer.describe(),
            "mapping": asdict(self.mapping),
            "angles": list(self.angles),
            "search": asdict(self.search),
        }

    @classmethod
    def described(cls, checkpoint: dict[str, Any], source: object) -> Self:
        with stored(checkpoint, COMPONENT, source) as saved:
            encoder = rebuild(Encoder, saved["encoder"], source)
            judge = cls(
                Recogniser(encoder, saved["glosses"], saved["head_width"]),
                Writer.described(saved["writer"]),
                Mapping(**saved["mapping"]),
                saved["angles"],
                Search(**saved["search"]),
            )
            load_network(judge, checkpoint)
        return judge


def load_judge(path: str | Path) -> Judge:
    judge = Judge.described(read_checkpoint(path), path)
    return judge.eval().to("cuda" if torch.cuda.is_available() else "cpu")


def collapsed(
    steps: Features, labels: Int[Tensor, "batch steps"], lengths: Lengths
) -> tuple[Features, Lengths]:
    """The mean over each run of one gloss."""
    signed = (labels != BLANK) & within(lengths, labels.shape[1])
    runs = (signed & (labels != F.pad(labels, (1, 0), value=BLANK)[:, :-1])).cumsum(1)
    numbers = torch.arange(1, int(runs.max()) + 1, device=runs.device)
    members = ((runs[:, None] == numbers[:, None]) & signed[:, None]).to(steps.dtype)
    return members / members.sum(-1, keepdim=True).clamp(min=1) @ steps, runs[:, -1]
