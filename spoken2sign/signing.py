"""A translation's result: a motion, and what is signed when."""

from dataclasses import dataclass
from typing import Literal

from spoken2sign.motion import Motion

Kind = Literal["sign", "spelled", "skipped"]
Question = Literal["yes/no", "wh"]


@dataclass(frozen=True)
class TimedSign:
    gloss: str
    kind: Kind
    start: float  # seconds; a skipped word takes no time
    end: float


@dataclass(frozen=True)
class TimedSentence:
    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Signing:
    motion: Motion
    signs: tuple[TimedSign, ...] = ()
    sentences: tuple[TimedSentence, ...] = ()


@dataclass(frozen=True)
class PlannedSign:
    """A sign before it has a time."""

    gloss: str
    kind: Kind
    parts: tuple[str, ...] = ()  # the dictionary's glosses that make it: one sign, or the letters
    ends_clause: bool = False
    negated: bool = False
    question: Question | None = None
    take: int = 0  # of a single sign, counted from its best


@dataclass(frozen=True)
class PlannedSentence:
    text: str
    signs: tuple[PlannedSign, ...]
