"""NLA-SLR's two uses of what glosses mean (Zuo et al., 2023): soft labels, and inter-modality mixup."""

import gzip
import math
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from spoken2sign.dictionary.store import fold
from spoken2sign.errors import InputError

DOWNLOAD = "Get fastText's text file (.vec or .vec.gz) from https://fasttext.cc/docs/en/crawl-vectors.html."
VECTOR_SIZE = 300
TEMPERATURE = 0.5
FIRST_MOMENTUM = 0.99


def gloss_vectors(path: str | Path, glosses: Sequence[str]) -> Float[Tensor, "glosses 300"]:
    """The mean of each gloss's words in a fastText file; zero where it has none of them."""
    # A corpus numbers a word's signs: SEHEN1A.
    words = [
        re.findall(r"[^\W\d_]+(?:'\w+)?|^\d+", re.sub(r"(?<=\D)\d+\w?$", "", fold(gloss)))
        for gloss in glosses
    ]
    wanted, found = {word for gloss in words for word in gloss}, dict[str, Tensor]()
    path = Path(path).expanduser()
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                word, _, numbers = line.partition(" ")
                # The file is ordered by frequency, so a word's usual spelling comes first.
                if (word := word.casefold()) in wanted and word not in found and " " in numbers.strip():
                    found[word] = torch.tensor([float(number) for number in numbers.split()]).view(
                        VECTOR_SIZE
                    )
                    if len(found) == len(wanted):
                        break
    except (OSError, ValueError, RuntimeError, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read as vectors of {VECTOR_SIZE} ({error}). {DOWNLOAD}"
        ) from error
    if not found:
        raise InputError(f"{path} has none of the glosses' words, such as {glosses[0]}. {DOWNLOAD}")
    known = (
        [found[word] for word in gloss if word in found] or [torch.zeros(VECTOR_SIZE)] for gloss in words
    )
    return torch.stack([torch.stack(vectors).mean(0) for vectors in known])


def soft_labels(
    labels: Int[Tensor, " batch"], vectors: Float[Tensor, "glosses size"], smoothing: float
) -> Float[Tensor, "batch glosses"]:
    """`smoothing` goes to the other glosses, most to those of like meaning; evenly for zero vectors."""
    directions = F.normalize(vectors, dim=1)
    likeness = (directions[labels] @ directions.T).float() / TEMPERATURE
    others = likeness.scatter(1, labels[:, None], -torch.inf).softmax(1)
    return (smoothing * others).scatter(1, labels[:, None], 1 - smoothing)


class InterModalityMixup(nn.Module):
    """A second classifier, which sees a clip's feature plus a gloss's vector and must name both."""

    def __init__(self, width: int, glosses: int) -> None:
        super().__init__()
        self.projection, self.classifier = nn.Linear(VECTOR_SIZE, width), nn.Linear(width, glosses)

    def forward(
        self,
        features: Float[Tensor, "batch width"],
        labels: Int[Tensor, " batch"],
        vectors: Float[Tensor, "glosses 300"],
    ) -> Float[Tensor, ""]:
        """The mean loss over every pair of a clip and a gloss."""
        # The classifier is linear, so the batch x glosses x glosses logits are a sum that need not be formed.
        clips = self.classifier(features).double().log_softmax(1)
        words = F.linear(self.projection(vectors), self.classifier.weight).double().log_softmax(1)
        totals = (clips.exp() @ words.exp().T).log()
        truths = clips.gather(1, labels[:, None]) + words[:, labels].T
        return (totals - (truths + clips + words.diagonal()) / 2).mean().float()


@torch.no_grad()
def guide(classifier: nn.Module, mixup: nn.Module, progress: float) -> None:
    """Draws the main classifier towards the mixup's, less and less."""
    for name, weights in classifier.named_parameters():
        weights.lerp_(mixup.get_parameter(f"classifier.{name}"), (1 - FIRST_MOMENTUM) * fading(progress))


def fading(progress: float) -> float:
    return (1 + math.cos(math.pi * progress)) / 2
