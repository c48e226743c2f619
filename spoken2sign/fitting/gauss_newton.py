"""Damped Gauss-Newton over whole clips.

Smoothness ties each frame to the next, and a clip's shared columns to all of its frames, so the system is
block-tridiagonal with a border. Block Cholesky solves it in time linear in the frames. The schedule is fixed,
with no line search, so that a clip's result does not depend on the others in its batch.
"""

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.fitting.costs import System
from spoken2sign.fitting.problem import Problem
from spoken2sign.fitting.state import State
from spoken2sign.fitting.threads import in_threads, thread_count
from spoken2sign.fitting.timeline import Sweep, Timeline, chunk_frames

LONGEST_TURN = 0.6  # radians in one step
# Gauss-Newton leaves out a curvature of about residual × lever, which makes a foreshortened bone swing.
CURVATURE = 0.07
FLOOR = 1e-5  # of the diagonal, against float32's rounding


def descend(problem: Problem, state: State, timeline: Timeline, iterations: int) -> State:
    state, lanes, width = state.clone(), thread_count(state.device), len(problem.free) + 1
    longest = max(len(sweep.frames) for shifted in (False, True) for sweep in timeline.sweeps(shifted))
    workspace = state.new_empty(lanes, longest, width, width)  # kept, since fresh memory is slow to touch
    for iteration in range(iterations):
        # Cuts through a long clip alternate between two places, so that neither leaves a seam.
        step = _step(problem, state, timeline, timeline.sweeps(shifted=iteration % 2 == 1), workspace)
        step = torch.lerp(step, LONGEST_TURN * (step / LONGEST_TURN).tanh(), problem.curved)
        state[:, problem.free] = (state[:, problem.free] + step).clamp(*problem.bounds)
    return state


def _step(
    problem: Problem, state: State, timeline: Timeline, sweeps: list[Sweep], workspace: Tensor
) -> Float[Tensor, "frames free"]:
    own, border, size = problem.own_count, workspace.shape[-1] - problem.own_count, chunk_frames(state.device)
    gradient, ties = problem.smoothness.linearise(state[:, problem.free[:own]], timeline)
    both_ties = ties + ties.roll(1, 0)
    # How each frame's step depends on its clip's, and what it leaves of the clip's own system.
    responses, remainders = (
        state.new_empty(len(state), own, border),
        state.new_empty(len(state), border, border),
    )

    def work(lane: int) -> None:
        for sweep in sweeps[lane :: len(workspace)]:
            frames, system = sweep.frames, workspace[lane, : len(sweep.frames)]
            for chunk, block in zip(frames.split(size), system.split(size), strict=True):
                problem.linearise(state[chunk], chunk, block)
                diagonal = block.diagonal(dim1=1, dim2=2)[:, :-1]
                diagonal += CURVATURE * problem.curved * diagonal.sqrt() + FLOOR * diagonal + 1e-3
                diagonal[:, :own] += both_ties[chunk]
                block[:, :own, -1] += gradient[chunk]
            responses[frames], remainders[frames] = eliminate(system, ties[frames], sweep)

    in_threads(work, range(min(len(workspace), len(sweeps))), state.device)
    shared = state.new_zeros(len(timeline.lengths), border, border, dtype=torch.float64)
    shared.index_add_(0, timeline.clip, remainders.double())
    shared_step = -torch.linalg.solve_ex(shared[:, :-1, :-1], shared[:, :-1, -1])[0].to(state)[timeline.clip]
    own_step = -responses[..., -1] - (shared_step[:, None] @ responses[..., :-1].mT)[:, 0]
    return torch.cat([own_step, shared_step], dim=1)


def eliminate(
    system: System, ties: Float[Tensor, "frames own"], sweep: Sweep
) -> tuple[Float[Tensor, "frames own border"], Float[Tensor, "frames border border"]]:
    """Solves the frames' part for each border column, and gives what is left of it. Works in place."""
    own = ties.shape[1]
    identity = torch.eye(own, device=ties.device, dtype=ties.dtype)
    inverses, borders = system[:, :own, :own], system[:, :own, own:]
    for step, following in zip(sweep.steps, [*sweep.steps[1:], slice(0, 0)], strict=True):
        factor = torch.linalg.cholesky_ex(inverses[step].mT, upper=True)[0]
        # Of the four ways to invert a triangle, solving from the right is twice as fast on a CPU.
        inverse = torch.linalg.solve_triangular(factor, identity, upper=True, left=False).mT
        inverses[step], borders[step] = inverse, inverse @ borders[step]
        if going_on := following.stop - following.start:
            tied = (inverse[:going_on] * ties[step][:going_on, None]).mT
            inverses[following] -= tied @ tied.mT
            borders[following] += tied @ borders[step][:going_on]
    remainders = torch.baddbmm(system[:, own:, own:], borders.mT, borders, alpha=-1)
    later = borders[:0]
    for step in reversed(sweep.steps):
        going_on = slice(step.start, step.start + len(later))
        borders[going_on] += inverses[going_on] @ (ties[going_on, :, None] * later)
        borders[step] = later = inverses[step].mT @ borders[step]
    return borders, remainders
