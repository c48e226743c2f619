"""The smoothness term, the only one that joins frames."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from spoken2sign.fitting.timeline import Timeline

Values = Float[Tensor, "frames columns"]


@dataclass(frozen=True)
class Smoothness:
    """Small speeds and accelerations cost their square and large ones their size, so strokes stay sharp."""

    speed: Float[Tensor, "columns"]  # typical change in a frame at 25 fps
    acceleration: Float[Tensor, "columns"]
    weight: float

    def energy(self, values: Values, timeline: Timeline) -> Tensor:
        parts = self._parts(values, timeline)
        speed, bend = (
            (weight * (residuals.square().add(1).sqrt() - 1)).sum() for residuals, _, weight in parts
        )
        return 2 * (speed + bend)

    def linearise(self, values: Values, timeline: Timeline) -> tuple[Values, Values]:
        """Half the gradient, and the stiffness that ties each frame to the next."""
        if len(values) == 1:
            return torch.zeros_like(values), torch.zeros_like(values)
        (pull, tie), (bend_pull, bend_tie) = (
            (soft * residuals * slope, soft * slope.square())
            for residuals, slope, weight in self._parts(values, timeline)
            for soft in [weight * residuals.square().add(1).rsqrt()]
        )
        # Acceleration joins three frames. Ties between two stand in for its curvature, so the system stays
        # tridiagonal; the gradient is exact, and so is the solution.
        pull = pull - _padded(bend_pull).diff(dim=0)
        tie = tie + _padded(bend_tie)[1:] + _padded(bend_tie)[:-1]
        return -_padded(pull).diff(dim=0), pad(tie * 1.5, (0, 0, 0, 1))

    def _parts(self, values: Values, timeline: Timeline) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Residuals, their slope and their weight, for speed and then acceleration."""
        rate, linked, change = timeline.rate[1:, None], timeline.linked[:, None], values.diff(dim=0)
        speed_slope, bend_slope = rate / self.speed, rate[1:].square() / self.acceleration
        return [
            (change * speed_slope, speed_slope, self.weight * linked),
            ((change[1:] - change[:-1]) * bend_slope, bend_slope, self.weight * linked[1:] * linked[:-1]),
        ]


def _padded(rows: Tensor) -> Tensor:
    return pad(rows, (0, 0, 1, 1))
