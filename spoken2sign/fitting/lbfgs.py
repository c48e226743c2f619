"""The paper's solver: frame by frame, five stages of L-BFGS, with autograd through the same residuals."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from spoken2sign.fitting.costs import total_energy
from spoken2sign.fitting.problem import Problem
from spoken2sign.fitting.settings import Weights
from spoken2sign.fitting.state import State
from spoken2sign.fitting.timeline import Timeline

# The pose prior starts strong and fades. Fingers and collisions come in last.
STAGES = ((100.0, False), (100.0, False), (10.0, False), (3.0, True), (1.0, True))
ITERATIONS = 90  # at most, in each stage


def stage_weights(weights: Weights) -> list[tuple[Weights, bool]]:
    """Each stage's weights, and whether it fits the hands."""
    stages = [(replace(weights, pose=min(1e4, weights.pose * prior)), hands) for prior, hands in STAGES]
    return [(replace(own, penetration=0, contact=0), hands) for own, hands in stages[:-1]] + stages[-1:]


def solve_frames(stages: Sequence[Problem], state: State, timeline: Timeline) -> State:
    """A clip's first frame also settles its shape, orientation and camera."""
    state, first = state.clone(), 0
    for length, fps in zip(timeline.lengths, timeline.fps, strict=True):
        for frame in range(first, first + length):
            for problem in stages:
                if frame == first:
                    shared = problem.free[problem.own_count :]
                    _solve_frame(problem, state, frame, problem.free, None)
                    state[first : first + length, shared] = state[first, shared]
                else:
                    pair = Timeline((2,), (fps,), timeline.device)
                    _solve_frame(problem, state, frame, problem.free[: problem.own_count], pair)
        first += length
    return state


def _solve_frame(problem: Problem, state: State, frame: int, columns: Tensor, pair: Timeline | None) -> None:
    frames, row = columns.new_tensor([frame]), state[frame : frame + 1].clone()
    # Metres, radians and shape values differ a hundredfold in effect, which L-BFGS is slow to learn.
    system = state.new_empty(1, len(problem.free) + 1, len(problem.free) + 1)
    problem.linearise(row, frames, system)
    unit = (system[0].diagonal()[: len(columns)] + 1).rsqrt()

    def energy(step: Tensor) -> Tensor:
        moved = row.index_add(1, columns, step * unit)
        total = total_energy(problem.costs(moved, frames))
        if pair:
            total = total + problem.smoothness.energy(
                torch.cat([state[frame - 1 : frame], moved])[:, columns], pair
            )
        return total

    step = _minimise(energy, torch.zeros_like(row[:, columns]))
    low, high = (bound[: len(columns)] for bound in problem.bounds)
    state[frame, columns] = (row[0, columns] + step[0] * unit).clamp(low, high)


@torch.enable_grad()
def _minimise(energy: Callable[[Tensor], Tensor], values: Tensor) -> Tensor:
    values.requires_grad_()
    optimiser = torch.optim.LBFGS(
        [values], max_iter=ITERATIONS, tolerance_change=1e-4, line_search_fn="strong_wolfe"
    )

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        total = energy(values)
        total.backward()
        return total.detach()

    optimiser.step(evaluate)
    return values.detach()
