"""What a term gives: residuals in standard deviations, with their derivatives.

`energy` is what is minimised, and autograd can follow it. `add_to` adds the same cost to the Gauss-Newton
system of each frame, which is [J r]ᵀW[J r] over the free columns.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import softplus

System = Float[Tensor, "frames free+1 free+1"]


class Cost(Protocol):
    def energy(self) -> Float[Tensor, "frames"]: ...

    def add_to(self, system: System) -> None: ...


# A term reads rows of the state, and the numbers of their frames.
Costs = Callable[[Tensor, Tensor], Iterable[Cost]]


def geman_mcclure(residuals: Tensor, scale: float | Tensor) -> Tensor:
    return residuals.square() / (1 + (residuals / scale).square())


def beyond(excess: Tensor, softness: float) -> tuple[Tensor, Tensor]:
    """The positive part, with its corner rounded so that steps do not chatter, and its slope."""
    # Far below zero, the clamp keeps both clear of subnormal numbers, which are slow.
    scaled = (excess / softness).clamp(min=-12)
    return softplus(scaled) * softness, scaled.sigmoid()


@dataclass
class Rows:
    """Residuals that depend on many columns."""

    residuals: Float[Tensor, "frames rows"]
    # Given a factor for each row, the scaled Jacobian with a spare last column.
    jacobian: Callable[[Tensor], Float[Tensor, "frames rows free+1"]]
    weight: Float[Tensor, "frames rows"] | float
    outlier_scale: float | Tensor = float("inf")

    def energy(self) -> Float[Tensor, "frames"]:
        return (self.weight * geman_mcclure(self.residuals, self.outlier_scale)).sum(1)

    def add_to(self, system: System) -> None:
        factor = self.weight**0.5 / (1 + (self.residuals / self.outlier_scale).square())
        rows = self.jacobian(factor)
        rows[..., -1] = self.residuals * factor
        system.baddbmm_(rows.mT, rows)


@dataclass
class Springs:
    """One residual on each free column."""

    residuals: Float[Tensor, "frames free"]
    stiffness: Float[Tensor, "*frames free"]
    slope: Float[Tensor, "frames free"] | float = 1.0

    def energy(self) -> Float[Tensor, "frames"]:
        return (self.stiffness * self.residuals.square()).sum(1)

    def add_to(self, system: System) -> None:
        system.diagonal(dim1=1, dim2=2)[:, :-1] += self.stiffness * self.slope**2
        system[:, :-1, -1] += self.stiffness * self.slope * self.residuals


def total_energy(costs: Iterable[Cost]) -> Tensor:
    return torch.stack([cost.energy() for cost in costs]).sum()
