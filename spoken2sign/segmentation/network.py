"""An encoder with its heads: glosses from each stream and from both, and the edges of signs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from spoken2sign.errors import InputError
from spoken2sign.networks.encoder import Encoder, Features
from spoken2sign.networks.heads import Mask, TemporalHead
from spoken2sign.networks.inputs import Inputs, within

SPECIAL_GLOSSES, UNKNOWN = ("<blank>", "<unknown>"), 1
INSIDE, START, END = range(3)

Logs = Float[Tensor, "batch steps glosses"]  # of probabilities


class Outputs(NamedTuple):
    heads: list[Logs]
    auxiliary: list[list[Logs]]  # from each stream's pyramid, at twice the rate
    edges: Float[Tensor, "batch steps 3"]  # log odds of being inside a sign, at a start, and at an end
    features: Features  # what the last head's classifier reads
    lengths: Int[Tensor, " batch"]

    def mean(self) -> Logs:
        return torch.stack(self.heads).logsumexp(0).log_softmax(-1)


class Head(nn.Module):
    def __init__(self, inputs: int, width: int | None, classes: int, dropout: float) -> None:
        super().__init__()
        self.temporal = TemporalHead(inputs, width, dropout) if width else None
        self.dropout, self.classifier = nn.Dropout(dropout), nn.Linear(width or inputs, classes)

    def forward(self, features: Features, mask: Mask) -> tuple[Features, Logs]:
        features = self.temporal(features, mask) if self.temporal else self.dropout(features)
        return features, self.classifier(features).float().log_softmax(-1)


class Recogniser(nn.Module):
    shares: Tensor  # of each gloss in the training signs' time

    def __init__(
        self, encoder: Encoder, glosses: Sequence[str], head_width: int | None = None, dropout: float = 0.1
    ) -> None:
        """Without `head_width`, the classifiers read the encoder's features as they are."""
        super().__init__()
        self.encoder, self.glosses, self.head_width = encoder, list(glosses), head_width
        self.names = [*SPECIAL_GLOSSES, *glosses]
        self.ids = {gloss: number for number, gloss in enumerate(glosses, start=len(SPECIAL_GLOSSES))}

        def heads(widths: Sequence[int]) -> nn.ModuleList:
            return nn.ModuleList(Head(width, head_width, len(self.names), dropout) for width in widths)

        joint = [sum(encoder.widths)] if len(encoder.widths) > 1 else []
        self.heads = heads([*encoder.widths, *joint])
        self.auxiliary = heads(encoder.pyramid_widths * len(encoder.widths))
        self.width = head_width or sum(encoder.widths)
        self.edges = nn.Linear(self.width, 3)
        self.register_buffer("shares", torch.zeros(len(self.names)))

    def labels(self, glosses: Sequence[str]) -> list[int]:
        return [self.ids.get(gloss, UNKNOWN) for gloss in glosses]

    def take_stream(self, alone: Recogniser, stream: int, source: object) -> None:
        """Copies the backbone, pyramid and heads of a network that has only this stream."""
        firsts = {"encoder.backbones": stream, "encoder.pyramids": stream, "heads": stream}
        firsts["auxiliary"] = stream * len(self.encoder.pyramid_widths)
        own, taken = self.state_dict(), {}
        for name, tensor in alone.state_dict().items():
            if found := re.fullmatch(rf"({'|'.join(firsts)})\.(\d+)(\..+)", name):
                taken[f"{found[1]}.{firsts[found[1]] + int(found[2])}{found[3]}"] = tensor
        fits = all(name in own and own[name].shape == tensor.shape for name, tensor in taken.items())
        if not fits or len(alone.heads) > 1 or alone.glosses != self.glosses:
            raise InputError(
                f"{source} does not hold stream {stream + 1} of this network, trained alone on this corpus. "
                "Give model.start_from in the order of the encoder's streams."
            )
        self.load_state_dict(taken, strict=False)

    def forward(self, inputs: Inputs) -> Outputs:
        encoded = self.encoder(inputs)
        mask = within(encoded.lengths, encoded.streams[0].shape[1])
        streams = [*encoded.streams, encoded.joined()] if len(self.heads) > 1 else encoded.streams
        features, logs = zip(
            *(head(one, mask) for head, one in zip(self.heads, streams, strict=True)), strict=True
        )
        heads, finer = iter(self.auxiliary), mask.repeat_interleave(2, dim=1)
        levels = encoded.pyramids if self.training else ()
        auxiliary = [[next(heads)(level, finer)[1] for level in pyramid] for pyramid in levels]
        return Outputs(list(logs), auxiliary, self.edges(features[-1]).float(), features[-1], encoded.lengths)
