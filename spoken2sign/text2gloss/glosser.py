"""What turns a sentence into glosses, trained or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

Role = Literal["negation", "question word"]


@dataclass(frozen=True)
class Gloss:
    name: str
    # `gloss` is looked up among the dictionary's glosses, and is spelled or refused if it is not there.
    # `word` is known to have no sign. `unsigned` is a word that the sign language leaves out.
    kind: Literal["gloss", "word", "unsigned"] = "gloss"
    role: Role | None = None  # what the face and head mark
    ends_clause: bool = False  # a comma or the like follows


class Glosser(Protocol):
    def gloss(self, sentences: Sequence[str]) -> list[list[Gloss]]:
        """For each sentence, as the user wrote it, its glosses in the order of signing."""
        ...
