"""What judges a dictionary's takes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from spoken2sign.motion import Motion


class Retriever(ABC):
    # A dictionary remembers this, and its takes are not scored twice by one retriever. Without it they are.
    fingerprint: str = ""

    @abstractmethod
    def confidences(self, motions: Sequence[Motion], glosses: Sequence[str]) -> list[float | None]:
        """The probability that each motion shows its gloss; None for a gloss that it does not know."""
