"""The solver's mathematics, against autograd and dense algebra."""

from dataclasses import replace
from itertools import product

import pytest
import torch
from filming import film, posed, waving

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.fitting import gauss_newton
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.picture_terms import ALL_POINTS
from spoken2sign.fitting.search import cheapest_path
from spoken2sign.fitting.smoothness import Smoothness
from spoken2sign.fitting.state import ANGLES, COLUMN_COUNT, SHAPE, part
from spoken2sign.fitting.timeline import RUN_FRAMES, Timeline

CPU = torch.device("cpu")


def normal(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


def test_the_rig_poses_keypoints_as_the_body_does(body):
    motion = replace(waving(body, 4), betas=normal(10))
    state = torch.zeros(4, COLUMN_COUNT)
    part(state, ANGLES).copy_(Anatomy(body).to_angles(motion.pose_rotvecs))
    part(state, SHAPE).copy_(motion.betas)
    points = Fitter().whole_rig.pose(state).points[:, : len(ALL_POINTS)]
    assert (points - body.keypoints(motion)[:, ALL_POINTS]).norm(dim=-1).max() < 1e-3


@pytest.mark.parametrize("elbows", [100, 150])  # the hands meet at the chest, then on the face
def test_every_term_has_the_gradient_that_autograd_finds(body, elbows):
    motion = posed(
        body, 3, both_elbow_flex=elbows, both_shoulder_inward=50, both_shoulder_forward=elbows / 2 - 30
    )
    keypoints = film(body, motion, noise=3, depth=True)
    fitter = Fitter()
    evidence = fitter.evidence([keypoints])
    evidence.unseen[1] = 0.5
    state = fitter.start(evidence) + 0.02 * normal(3, COLUMN_COUNT)
    part(state, ANGLES).copy_(Anatomy(body).to_angles(motion.pose_rotvecs) + 0.05 * normal(3, len(ANGLES)))
    problem = fitter.problem(fitter.whole_rig, evidence, fitter.weights)
    for cost in problem.costs(state.requires_grad_(), torch.arange(3)):
        [expected] = torch.autograd.grad(cost.energy().sum() / 2, state, retain_graph=True)
        system = torch.zeros(3, COLUMN_COUNT + 1, COLUMN_COUNT + 1)
        with torch.no_grad():
            cost.add_to(system)
        assert (system[:, :-1, -1] - expected).abs().max() < 2e-3 * expected.abs().max() + 1e-3


def test_smoothness_has_the_gradient_that_autograd_finds_and_stays_within_clips():
    timeline, values = Timeline((5, 1, 2, 4), (25, 30, 50, 12), CPU), normal(12, 3).requires_grad_()
    smoothness = Smoothness(torch.tensor([0.5, 1, 2]), torch.tensor([2, 1, 0.5]), 0.7)
    gradient, ties = smoothness.linearise(values, timeline)
    assert torch.allclose(
        gradient, torch.autograd.grad(smoothness.energy(values, timeline) / 2, values)[0], atol=1e-4
    )
    assert (ties[:, 0] == 0).nonzero().flatten().tolist() == [4, 5, 7, 11]


def test_block_elimination_equals_a_dense_solve():
    timeline, own, border = Timeline((3, 6, 1), (25, 25, 25), CPU), 4, 3
    rows = normal(10, 12, own + border).double()
    system, ties = rows.mT @ rows, normal(10, own, seed=1).double().abs()
    ties *= torch.cat([timeline.linked, torch.zeros(1)])[:, None]
    system.diagonal(dim1=1, dim2=2)[:, :own] += ties + ties.roll(1, 0)
    between = torch.diag(ties.flatten()[:-own], own)
    dense = torch.block_diag(*system[:, :own, :own]) - between - between.T
    borders = system[:, :own, own:].flatten(0, 1)
    expected = torch.linalg.solve(dense, borders)

    left = torch.zeros(border, border).double()
    for sweep in timeline.sweeps():
        responses, remainders = gauss_newton.eliminate(system[sweep.frames], ties[sweep.frames], sweep)
        assert torch.allclose(responses, expected.view(10, own, border)[sweep.frames])
        left += remainders.sum(0)
    assert torch.allclose(left, system[:, own:, own:].sum(0) - borders.T @ expected)


@pytest.mark.parametrize("shifted", [False, True])
def test_sweeps_hold_every_frame_once(shifted):
    lengths = (1, 40, RUN_FRAMES, RUN_FRAMES + 1, 5000)
    sweeps = Timeline(lengths, (25,) * 5, CPU).sweeps(shifted)
    assert torch.cat([sweep.frames for sweep in sweeps]).sort().values.tolist() == list(range(sum(lengths)))
    assert max(len(sweep.steps) for sweep in sweeps) == RUN_FRAMES


def test_the_cheapest_path_equals_brute_force():
    axes = [{"a": [0, 30, 90]}, {"b": [0, 45]}]
    grid = torch.tensor(list(product(axes[0]["a"], axes[1]["b"]))).float().deg2rad()
    scores = normal(4, 2, 6)
    found = cheapest_path(scores, axes, 1.5, Timeline((4,), (25,), CPU))
    paths = torch.tensor(list(product(range(6), repeat=4)))
    for number in range(2):
        costs = scores[range(4), number, paths].sum(1) + 1.5 * grid[paths].diff(dim=1).abs().sum((1, 2))
        assert found[:, number].tolist() == paths[costs.argmin()].tolist()
