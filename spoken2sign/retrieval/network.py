"""An encoder, and classifiers of single signs on its features."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from spoken2sign.networks.encoder import Encoder, Features
from spoken2sign.networks.inputs import Inputs
from spoken2sign.retrieval.summary import Discriminant


class Pooling(nn.Module):
    def __init__(self, inputs: int, detectors: int) -> None:
        super().__init__()
        self.detectors = (
            nn.Sequential(nn.Linear(inputs, detectors), nn.BatchNorm1d(detectors)) if detectors else None
        )

    def forward(self, features: Features) -> Float[Tensor, "batch width"]:
        if self.detectors is None:
            return features.mean(1)
        # What tells two signs apart often shows in a few frames, which a mean would thin out.
        return self.detectors(features.flatten(0, 1)).unflatten(0, features.shape[:2]).max(1).values.relu()


class SignNetwork(nn.Module):
    """A head for each stream and, where there are several, one for all. A batch's clips are equally long."""

    def __init__(
        self,
        encoder: Encoder,
        glosses: Sequence[str],
        detectors: int = 0,
        dropout: float = 0.0,
        summary_weight: float = 0.0,
    ) -> None:
        super().__init__()
        self.encoder, self.glosses, self.dropout = encoder, list(glosses), nn.Dropout(dropout)
        widths = [*encoder.widths, sum(encoder.widths)] if len(encoder.widths) > 1 else encoder.widths
        self.poolings = nn.ModuleList(Pooling(width, detectors) for width in widths)
        self.widths = [detectors or width for width in widths]
        self.classifiers = nn.ModuleList(nn.Linear(width, len(glosses)) for width in self.widths)
        self.summary_weight = summary_weight
        self.discriminant = Discriminant(len(glosses)) if summary_weight else None

    def features(self, inputs: Inputs) -> list[Float[Tensor, "batch width"]]:
        """For each classifier."""
        encoded = self.encoder(inputs)
        streams = [*encoded.streams, encoded.joined()]
        return [self.dropout(pool(stream)) for pool, stream in zip(self.poolings, streams, strict=False)]

    def forward(self, inputs: Inputs, summaries: Tensor | None) -> Float[Tensor, "batch glosses"]:
        """Probabilities, from the mean of the heads' logits and the discriminant's scores."""
        heads = zip(self.classifiers, self.features(inputs), strict=True)
        logits = torch.stack([classify(features) for classify, features in heads]).float().mean(0)
        if self.discriminant:
            logits = logits + self.summary_weight * self.discriminant(summaries)
        return logits.softmax(1)
