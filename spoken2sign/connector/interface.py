"""What joins one sign to the next, trained or not."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from spoken2sign.motion import Motion

Pair = tuple[Motion, Motion]


class Connector(ABC):
    @abstractmethod
    def connect(self, before: Motion, after: Motion) -> Motion:
        """The frames between the last of `before` and the first of `after`, at their frame rate."""

    def connect_all(self, pairs: Sequence[Pair]) -> list[Motion]:
        """Override this where a batch is faster."""
        return [self.connect(before, after) for before, after in pairs]
