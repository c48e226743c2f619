"""A trained Text2Gloss as a glosser. Its checkpoint is all that it needs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import torch

from spoken2sign.dictionary.store import fold
from spoken2sign.errors import InputError
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.stored import load_network, stored
from spoken2sign.text2gloss.glosser import Gloss
from spoken2sign.text2gloss.language import load_language
from spoken2sign.text2gloss.lexicon import SPECIAL_GLOSSES, Lexicon, Source, stack
from spoken2sign.text2gloss.network import Architecture, GlossNetwork, Noise
from spoken2sign.text2gloss.search import Search, beam_search
from spoken2sign.text2gloss.tokens import clean, split_sentences

COMPONENT = "text2gloss"
BATCH_SIZE = 64
LONGEST_SENTENCE = 60  # words or characters; a longer one is translated in parts


@dataclass(frozen=True)
class Translator:
    network: GlossNetwork
    search: Search
    names: dict[int, str] | None = None  # the only glosses that it may sign, as their dictionary spells them

    @property
    def language(self) -> str:
        return self.network.lexicon.language

    def limited_to(self, glosses: Iterable[str]) -> Self:
        """A translator whose beam search chooses only among `glosses`."""
        given = list(glosses)
        spelling = {fold(gloss): gloss for gloss in given} | {gloss: gloss for gloss in given}
        own = list(enumerate(self.network.lexicon.glosses))[len(SPECIAL_GLOSSES) :]
        names = {
            number: name for number, gloss in own if (name := spelling.get(gloss, spelling.get(fold(gloss))))
        }
        if not names:
            raise InputError(
                "The dictionary has none of the translator's glosses. Give one that was made from its corpus."
            )
        return replace(self, names=names)

    def decode(self, source: Source) -> list[list[str]]:
        glosses, allowed = self.network.lexicon.glosses, None
        if self.names:
            allowed = torch.zeros(len(glosses), dtype=torch.bool).index_fill(
                0, torch.tensor([*self.names]), True
            )
        names = self.names or glosses
        return [
            [names[number] for number in ids]
            for ids in beam_search(self.network, source, self.search, allowed)
        ]

    def unseen_words(self, sentence: str) -> list[str]:
        """The words that the training text has in no form."""
        return [word for _, word in self._unseen(self.network.lexicon.read(sentence))]

    def gloss(self, sentences: Sequence[str]) -> list[list[Gloss]]:
        """An unseen word is handed on as it is, so that it is signed, spelled or refused, and never lost."""
        lexicon, device = self.network.lexicon, self.network.bias.device
        parts = [list(self._parts(sentence)) for sentence in sentences]
        distinct = dict.fromkeys(part for sentence in parts for part in sentence)
        known = sorted((part for part in distinct if any(map(lexicon.is_seen, part[:-1]))), key=len)
        decoded: dict[tuple[str, ...], list[str]] = {}
        for start in range(0, len(known), BATCH_SIZE):
            batch = known[start : start + BATCH_SIZE]
            source = Source(
                *(tensor.to(device) for tensor in stack([lexicon.encode(part) for part in batch]))
            )
            decoded.update(zip(batch, self.decode(source), strict=True))
        return [
            [gloss for part in sentence for gloss in self._with_unseen(part, decoded.get(part, []))]
            for sentence in parts
        ]

    def _parts(self, text: str) -> Iterator[tuple[str, ...]]:
        for sentence in split_sentences(clean(text), load_language(self.language)):
            *words, end = self.network.lexicon.read(sentence)
            while len(words) > LONGEST_SENTENCE:
                commas = (at for at in range(LONGEST_SENTENCE, 0, -1) if words[at] == ",")
                cut = next(commas, LONGEST_SENTENCE // 2)
                yield (*words[:cut], ".")
                words = words[cut + (words[cut] == ",") :]
            if words:
                yield (*words, end)

    def _unseen(self, words: Sequence[str]) -> list[tuple[int, str]]:
        """With their positions. Neighbouring characters of an unspaced script are likely one word."""
        lexicon, found = self.network.lexicon, []
        for is_seen, run in groupby(enumerate(words), lambda entry: lexicon.is_seen(entry[1])):
            if not is_seen:
                unseen = list(run)
                found += (
                    [(unseen[0][0], "".join(word for _, word in unseen))] if lexicon.is_unspaced else unseen
                )
        return found

    def _with_unseen(self, words: tuple[str, ...], names: list[str]) -> list[Gloss]:
        glosses = [Gloss(name) for name in names]
        for at, word in reversed(self._unseen(words)):
            glosses.insert(round(at / max(len(words) - 2, 1) * len(names)), Gloss(word))
        return [*glosses[:-1], replace(glosses[-1], ends_clause=True)]


def described_network(checkpoint: dict[str, Any], source: object, noise: Noise | None = None) -> GlossNetwork:
    with stored(checkpoint, COMPONENT, source) as saved:
        network = GlossNetwork(Lexicon(**saved["lexicon"]), Architecture(**saved["architecture"]), noise)
        load_network(network, checkpoint)
    return network


def load_translator(path: str | Path) -> Translator:
    checkpoint = read_checkpoint(path)
    with stored(checkpoint, COMPONENT, path) as saved:
        return Translator(described_network(checkpoint, path).eval(), Search(**saved["search"]))
