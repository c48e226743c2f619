"""A dictionary as a corpus: its takes for the retriever, and their sentences for the connector."""

import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from spoken2sign.dictionary.store import Dictionary, Take
from spoken2sign.errors import InputError
from spoken2sign.motion import Motion
from spoken2sign.networks.samples import Need, Sample, Split

from .corpus import Corpus
from .recordings import Recordings
from .served import ServedMotion


@dataclass(frozen=True)
class StoredMotion(Mapping[str, Motion]):
    """Holds no connection, so that it can go to a loader's workers."""

    folder: Path
    takes: Mapping[str, list[Take]]

    def __getitem__(self, name: str) -> Motion:
        takes = self.takes[name]
        with closing(Dictionary.load(self.folder)) as dictionary:
            motions = [dictionary.motion(take) for take in takes]
        if len(takes) == 1:
            return motions[0]
        # Each sign lies where it lay in its sentence. Between signs, the last frame is held.
        frames, first = torch.zeros(max(stroke(take)[1] for take in takes), dtype=torch.long), 0
        for (start, stop), motion in zip(map(stroke, takes), motions, strict=True):
            frames[start:stop] = first + torch.linspace(0, len(motion) - 1, stop - start).round().long()
            frames[stop:] = (first := first + len(motion)) - 1
        return Motion.concatenate(motions)[frames]

    def __contains__(self, name: object) -> bool:
        return name in self.takes

    def __iter__(self) -> Iterator[str]:
        return iter(self.takes)

    def __len__(self) -> int:
        return len(self.takes)


def stroke(take: Take) -> tuple[int, int]:
    start, stop = take.details["stroke"]
    return start, stop


class Takes(Corpus):
    """Each take that is not dropped. The root is the dictionary's folder."""

    language = ""  # it has no text
    download = "A dictionary holds motion, from two recordings or more. Set the model's source to motion."

    def __init__(self, val_share: float = 0.1, **options: Any) -> None:
        """
        Args:
            val_share: Of the recordings, which are the val and test splits.
        """
        super().__init__(**options)
        if not 0 < val_share < 1:
            raise InputError(f"The val share is {val_share}. Give --data.val_share between 0 and 1.")
        self.val_share = val_share

    def named(self, takes: list[Take]) -> dict[str, list[Take]]:
        """The samples that one recording's takes give."""
        return {f"{take.source} {at}": [take] for at, take in enumerate(takes) if take.choice != "drop"}

    def sample(self, name: str, takes: list[Take]) -> Sample:
        return Sample(name, glosses=tuple(take.gloss for take in takes))

    @cached_property
    def takes(self) -> dict[str, list[Take]]:
        sources: dict[str, list[Take]] = {}
        with closing(Dictionary.load(self.root)) as dictionary:
            for take in sorted(dictionary.takes(), key=lambda take: (take.source, take.id)):
                sources.setdefault(take.source, []).append(take)
        return {name: takes for own in sources.values() for name, takes in self.named(own).items()}

    @cached_property
    def held_out(self) -> set[str]:
        """The names in the val split. A recording's takes stay together."""
        sources = sorted({takes[0].source for takes in self.takes.values()})
        sources.sort(key=lambda source: zlib.crc32(source.encode()))
        drawn = set(sources[: max(1, round(self.val_share * len(sources)))])
        return {name for name, takes in self.takes.items() if takes[0].source in drawn}

    def read(self, split: Split) -> list[Sample]:
        names = [name for name in self.takes if (name in self.held_out) == (split != "train")]
        return [self.sample(name, self.takes[name]) for name in names]

    def recordings(self, needs: Collection[Need]) -> Recordings:
        return ServedMotion(needs, {}, {}, self.estimator, StoredMotion(self.root, self.takes))


class CutSentences(Takes):
    """Each recording that gave several takes, with their boundaries."""

    download = "Build the dictionary from sentences, with --segmentor or --boundaries, and read its motion."

    def named(self, takes: list[Take]) -> dict[str, list[Take]]:
        return {takes[0].source: takes} if len(takes) > 1 and "stroke" in takes[0].details else {}

    def sample(self, name: str, takes: list[Take]) -> Sample:
        return Sample(name, glosses=tuple(take.gloss for take in takes), segments=tuple(map(stroke, takes)))
