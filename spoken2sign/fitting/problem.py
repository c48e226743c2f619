"""What a solver is given."""

from dataclasses import dataclass

from jaxtyping import Float, Int
from torch import Tensor

from spoken2sign.fitting.costs import Costs, System
from spoken2sign.fitting.smoothness import Smoothness


@dataclass(frozen=True)
class Problem:
    costs: Costs
    free: Int[Tensor, "free"]  # columns of the state: each frame's own, then those that a clip shares
    smoothness: Smoothness  # over each frame's own
    curved: Float[Tensor, "free"]  # one for an angle, whose linearisation holds for small steps only
    bounds: tuple[Float[Tensor, "free"], Float[Tensor, "free"]]  # never passed

    @property
    def own_count(self) -> int:
        return len(self.smoothness.speed)

    def linearise(self, rows: Tensor, frames: Tensor, system: System) -> None:
        """Fills `system` with these frames' costs, smoothness aside."""
        system.zero_()
        for cost in self.costs(rows, frames):
            cost.add_to(system)
