"""A translation's result: a motion, and what is signed when."""

from dataclasses import dataclass
from typing import Literal

from spoken2sign.motion import Motion


@dataclass(frozen=True)
class TimedSign:
    gloss: str
    kind: Literal["sign", "spelled", "skipped"]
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
