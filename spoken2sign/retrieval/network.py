"""An encoder, pooled over time, and a classifier of single signs."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from spoken2sign.networks.encoder import Encoder
from spoken2sign.networks.inputs import Inputs, within


class SignNetwork(nn.Module):
    def __init__(
        self, encoder: Encoder, glosses: Sequence[str], detectors: int = 0, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.encoder, self.glosses, self.dropout = encoder, list(glosses), nn.Dropout(dropout)
        self.width = detectors or sum(encoder.widths)
        self.detectors = nn.Linear(sum(encoder.widths), detectors) if detectors else None
        self.norm = nn.LayerNorm(detectors) if detectors else nn.Identity()
        self.classifier = nn.Linear(self.width, len(glosses))

    def features(self, inputs: Inputs) -> Float[Tensor, "batch width"]:
        encoded = self.encoder(inputs)
        if self.detectors is None:
            return self.dropout(encoded.pooled())
        # What tells two signs apart often shows in a few frames, which a mean would thin out.
        responses = self.detectors(encoded.joined())
        outside = ~within(encoded.lengths, responses.shape[1])[..., None]
        return self.dropout(self.norm(responses.masked_fill(outside, -torch.inf).max(1).values))

    def forward(self, inputs: Inputs) -> Float[Tensor, "batch glosses"]:
        """Logits."""
        return self.classifier(self.features(inputs))
