"""A translator's vocabulary, and how it reads a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import torch
from jaxtyping import Int
from torch import Tensor
lazy from tokenizers import Tokenizer

from spoken2sign.text2gloss.language import load_language
from spoken2sign.text2gloss.normalise import MARKS, normalise

SPECIAL_GLOSSES = ["<pad>", "<start>", "<end>"]
PAD, START, END = range(3)
UNKNOWN_PIECE = 1
WHOLE, BEGINNING, ENDING, INSIDE = MATCH_KINDS = range(4)  # where a gloss's spelling lies in the text
MOST_PIECES = 16  # of one word
LONGEST_UNSPACED_GLOSS = 6


class Source(NamedTuple):
    """Sentences as the network takes them, padded with zeros."""

    pieces: Int[Tensor, "batch positions bag"]  # a position is the sum of its pieces
    lengths: Int[Tensor, "batch"]
    matches: Int[Tensor, "batch matches 3"]  # position, the gloss that is spelled there, and kind


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Plain values, so that a checkpoint holds it. All of it comes from the training split."""

    language: str
    glosses: list[str]
    words: list[str]
    pieces: list[str]
    tokenizer: str | None = (
        None  # a pretrained model's, as JSON. Without it words are read by their spelling.
    )

    @classmethod
    def learn(
        cls, language: str, texts: Iterable[str], glosses: Iterable[str], tokenizer: str | None = None
    ) -> Self:
        sentences = [normalise(text, language) for text in dict.fromkeys(texts)]
        words = sorted({word for sentence in sentences for word in sentence})
        draft = cls(language, [*SPECIAL_GLOSSES, *sorted(set(glosses))], words, [], tokenizer)
        counts = Counter(piece for sentence in sentences for bag in draft.bags(sentence) for piece in bag)
        # A rare piece of spelling would only memorise its sentence.
        kept = {
            piece for piece, count in counts.items() if tokenizer or count >= (4 if piece[0] in "<>#" else 2)
        }
        kept |= {piece for gloss in draft.glosses for piece in draft.gloss_bag(gloss)}
        return cls(language, draft.glosses, words, ["<pad>", "<unknown>", *sorted(kept)], tokenizer)

    def __post_init__(self) -> None:
        for name in ("spellings", "word_bag", "word_matches"):
            object.__setattr__(self, name, cache(getattr(self, name)))

    def __reduce__(self) -> tuple:
        return type(self), (self.language, self.glosses, self.words, self.pieces, self.tokenizer)

    @cached_property
    def gloss_ids(self) -> dict[str, int]:
        return {gloss: number for number, gloss in enumerate(self.glosses)}

    @cached_property
    def piece_ids(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.pieces)}

    @cached_property
    def seen(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def subwords(self) -> Tokenizer:
        return Tokenizer.from_str(self.tokenizer or "")

    @property
    def is_unspaced(self) -> bool:
        return load_language(self.language).code in ("zh", "ja")

    def read(self, sentence: str) -> list[str]:
        """Normalised, with only such marks as the training text has."""
        words = normalise(sentence, self.language)
        inner = [word for word in words[:-1] if word not in MARKS or word in self.seen]
        return [*inner, "?" if words[-1:] == ["?"] and "?" in self.seen else "."]

    def is_seen(self, word: str) -> bool:
        """Another form of a word that was trained on counts."""
        if word in self.seen or word in MARKS:
            return True
        return not self.tokenizer and not self.is_unspaced and f"={self.spellings(word)[1]}" in self.piece_ids

    def spellings(self, word: str) -> tuple[str, str]:
        """As written and as a lemma, in the letters that glosses use."""
        language = load_language(self.language)
        return language.respelled(word), language.respelled(language.lemma(word) or word)

    def gloss_spelling(self, gloss: str) -> list[str]:
        """The words of a gloss, without the number of its variant."""
        name = re.sub(r"(?<=[^\d\W])-?\d+$", "", gloss)
        respelled = load_language(self.language).respelled
        return [respelled(word) for word in normalise(name, self.language) if word not in MARKS]

    def word_bag(self, word: str) -> list[str]:
        written, lemma = self.spellings(word)
        return [f" {word}", f"={lemma}", *letter_groups(written)][:MOST_PIECES]

    def gloss_bag(self, gloss: str) -> list[str]:
        """A gloss shares pieces with the words that are spelled like it."""
        if self.tokenizer or gloss in SPECIAL_GLOSSES:
            return [f"\n{gloss}"]
        words = self.gloss_spelling(gloss)
        groups = [] if self.is_unspaced else letter_groups("".join(words))
        return [f"\n{gloss}", *(f"={word}" for word in words), *groups][:MOST_PIECES]

    def bags(self, words: Sequence[str]) -> list[list[str]]:
        if self.tokenizer:
            text = re.sub(r" (?=[,.?])", "", ("" if self.is_unspaced else " ").join(words))
            return [[str(piece)] for piece in self.subwords.encode(text).ids]
        if not self.is_unspaced:
            return [self.word_bag(word) for word in words]
        around = zip(["", *words], words, [*words[1:], ""], strict=False)
        return [[f"={word}", f"<{before}{word}", f">{word}{after}"] for before, word, after in around]

    @cached_property
    def spelled(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for gloss in self.glosses[len(SPECIAL_GLOSSES) :]:
            found.setdefault("".join(self.gloss_spelling(gloss)), []).append(self.gloss_ids[gloss])
        return found

    def word_matches(self, word: str) -> list[tuple[int, int]]:
        """The glosses that spell the word or a part of it, such as REGEN in `nieselregen`."""
        forms = [form[:40] for form in self.spellings(word)]
        found = {gloss: WHOLE for form in forms for gloss in self.spelled.get(form, ())}
        for form in forms:
            for start in range(len(form)):
                for end in range(start + 3 + (start > 0), len(form) + 1):
                    for gloss in self.spelled.get(form[start:end], ()):
                        found.setdefault(gloss, match_kind(start == 0, end == len(form)))
        return list(found.items())

    def matches(self, words: Sequence[str]) -> list[tuple[int, int, int]]:
        if self.tokenizer:
            return []
        if not self.is_unspaced:
            return [
                (at, gloss, kind) for at, word in enumerate(words) for gloss, kind in self.word_matches(word)
            ]
        return [
            (at, gloss, match_kind(at == start, at == end - 1))
            for start in range(len(words))
            for end in range(start + 1, min(start + LONGEST_UNSPACED_GLOSS, len(words)) + 1)
            for gloss in self.spelled.get("".join(words[start:end]), ())
            for at in range(start, end)
        ]

    def ids(self, bags: Iterable[list[str]]) -> Int[Tensor, "positions bag"]:
        known = ([self.piece_ids[piece] for piece in bag if piece in self.piece_ids] for bag in bags)
        return padded([torch.tensor(bag or [UNKNOWN_PIECE]) for bag in known])

    def encode(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """One sentence's pieces and matches, which `stack` makes a batch of."""
        return self.ids(self.bags(words)), torch.tensor(self.matches(words), dtype=torch.long).view(-1, 3)


def stack(sentences: Sequence[tuple[Tensor, Tensor]]) -> Source:
    pieces, matches = zip(*sentences, strict=True)
    return Source(padded(pieces), torch.tensor([len(sentence) for sentence in pieces]), padded(matches))


def padded(tensors: Sequence[Tensor]) -> Tensor:
    sizes = map(max, zip(*(tensor.shape for tensor in tensors), strict=True))
    result = tensors[0].new_zeros(len(tensors), *sizes)
    for row, tensor in zip(result.numpy(), tensors, strict=True):
        row[tuple(map(slice, tensor.shape))] = tensor.numpy()
    return result


def letter_groups(word: str) -> list[str]:
    marked = f"^{word}$"
    return [f"#{marked[start : start + 4]}" for start in range(len(marked) - 3)]


def match_kind(begins: bool, ends: bool) -> int:
    return WHOLE if begins and ends else BEGINNING if begins else ENDING if ends else INSIDE
