"""Jaw and expression, fitted to the face's landmarks once the head is placed.

Faces differ from each other more than expressions do. So a clip's resting face is measured first, and the
unknowns explain only how each frame departs from it.
"""

from collections.abc import Iterator

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.body.model import Body
from spoken2sign.fitting.costs import Cost, Rows, Springs
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.gauss_newton import descend
from spoken2sign.fitting.picture_terms import project
from spoken2sign.fitting.problem import Problem
from spoken2sign.fitting.rig import Rig, keypoint_rest
from spoken2sign.fitting.settings import Weights
from spoken2sign.fitting.smoothness import Smoothness
from spoken2sign.fitting.state import SHAPE, State, part
from spoken2sign.fitting.timeline import Timeline
from spoken2sign.keypoints.record import FACE
from spoken2sign.motion import EXPRESSION_COUNT, SHAPE_COUNT

LANDMARKS = [4, 7, 8, 9, 12, *range(17, 68)]  # the rest of the outline slides as the head turns
POINTS = [FACE.start + landmark for landmark in LANDMARKS]
INNER_LIPS = [[LANDMARKS.index(landmark) for landmark in lip] for lip in ((61, 62, 63), (67, 66, 65))]
LANDMARK_SPREAD = 0.0015  # metres
# The columns: the jaw's opening, the expression, then a rigid correction of the head that is thrown away.
MOVES = 1 + EXPRESSION_COUNT
JAW_SPREAD, WIDEST_JAW = 0.12, 0.4  # radians
IDENTITY = 8.0  # how much more faces differ along the expressions' directions than across them


def fit_faces(
    body: Body,
    rig: Rig,
    evidence: Evidence,
    state: State,
    weights: Weights,
) -> tuple[Float[Tensor, "frames 3"], Float[Tensor, "frames 10"]]:
    """The jaw's rotation vector, and the expression."""
    timeline, confidence = evidence.timeline, evidence.confidence[:, POINTS]
    if not weights.face or not confidence.any():
        return state.new_zeros(len(state), 3), state.new_zeros(len(state), EXPRESSION_COUNT)
    neutral, shape_dirs, moves = (values.to(state) for values in _face_model(body))

    def departures(frames: Tensor) -> tuple[Tensor, Tensor]:
        """Each landmark's offset from a neutral face's, and the head's axes in the picture."""
        rows = state[frames]
        place, rotation = rig.pose(rows).frame(JOINTS["head"])
        local = neutral + torch.tensordot(part(rows, SHAPE), shape_dirs, ([1], [2]))
        xy, magnification, _ = project(place + local @ rotation.mT, rows)
        return (evidence.points[frames][:, POINTS, :2] - xy) / magnification, rotation[:, :2]

    departure, facing = timeline.gathered(departures)
    resting = _resting_faces(departure, confidence, facing, moves, timeline)[timeline.clip]
    departure = (departure - resting @ facing[..., :2].mT).flatten(1) / LANDMARK_SPREAD
    weight = weights.face * confidence.square().repeat_interleave(2, dim=1)
    named = body.has_named_expressions
    stiffness = [
        weights.jaw / JAW_SPREAD**2,
        *[weights.expression * (5.0 if named else 1.0)] * EXPRESSION_COUNT,
    ]
    if named:  # this one undoes a blink almost exactly, and would take half of each
        stiffness[1 + EXPRESSION_NAMES.index("eyes_wide")] *= 4
    springs = state.new_tensor([*stiffness, *[1 / 0.02**2] * 2, *[1 / 0.1**2] * 4])
    by_axis = pad(moves, (0, 1)).transpose(0, 1).flatten(1) / LANDMARK_SPREAD

    def costs(rows: Tensor, frames: Tensor) -> Iterator[Cost]:
        jacobian = (facing[frames] @ by_axis).unflatten(2, (len(POINTS), -1)).transpose(1, 2).flatten(1, 2)
        residuals = (rows[:, None] @ jacobian[..., :-1].mT)[:, 0] - departure[frames]
        yield Rows(residuals, lambda factor: jacobian * factor[..., None], weight[frames], 8.0)
        yield Springs(rows, springs)

    low, high = (-0.1, 1.2) if named else (-3, 3)
    bounds = (
        state.new_tensor([0, *[low] * EXPRESSION_COUNT, *[-1] * 6]),
        state.new_tensor([WIDEST_JAW, *[high] * EXPRESSION_COUNT, *[1] * 6]),
    )
    pace = state.new_tensor([0.03, *[0.12 if named else 0.3] * EXPRESSION_COUNT, *[1] * 6])
    free = torch.arange(len(pace), device=state.device)
    problem = Problem(costs, free, Smoothness(2 * pace, pace, weights.smooth), torch.zeros_like(pace), bounds)
    found = descend(problem, state.new_zeros(len(state), len(free)), timeline, iterations=2)
    return pad(found[:, :1], (0, 2)), found[:, 1:MOVES]


def _face_model(body: Body) -> tuple[Tensor, Tensor, Float[Tensor, "landmarks 3 columns"]]:
    """In the head's frame: the landmarks, their shape directions, and how each column moves them."""
    rest, carried = (values[POINTS] for values in keypoint_rest(body))
    head, jaw = JOINTS["head"], JOINTS["jaw"]
    places, dirs = rest[..., 0], rest[..., 1:] - body.joint_blend_dirs[head]
    axes, centred = torch.eye(3)[:, None], (places - places.mean(0))[None]
    opening = carried[:, jaw, None] * torch.linalg.cross(axes[0], places - body.rest_joints[jaw])
    rigid = torch.cat([axes[:2].expand(-1, len(places), -1), centred, torch.linalg.cross(axes, centred)])
    moves = torch.cat([opening[..., None], dirs[..., SHAPE_COUNT:], rigid.permute(1, 2, 0)], dim=-1)
    return places - body.rest_joints[head], dirs[..., :SHAPE_COUNT], moves


def _resting_faces(
    departure: Float[Tensor, "frames landmarks 2"],
    confidence: Float[Tensor, "frames landmarks"],
    facing: Float[Tensor, "frames 2 3"],
    moves: Float[Tensor, "landmarks 3 columns"],
    timeline: Timeline,
) -> Float[Tensor, "clips landmarks 2"]:
    """How each signer's face differs from the body's: the median, less what is surely an expression."""
    upright = departure @ torch.linalg.inv_ex(facing[..., :2] + 1e-3 * torch.eye(2).to(facing))[0].mT
    medians = (
        timeline.medians(torch.where(confidence[..., None] > 0, upright, torch.nan))
        .nan_to_num()
        .cpu()
        .double()
    )
    # A face that the model explains nearly whole is holding an expression. Any other is just another face.
    basis, flat = moves[:, :2].flatten(0, 1).cpu().double(), medians.flatten(1)
    unexplained = (flat - flat @ (basis @ basis.pinverse())).square().mean(1)
    spreads = basis.new_tensor([JAW_SPREAD, *[0.5] * EXPRESSION_COUNT, *[10] * 6])
    ridge = (IDENTITY**2 * unexplained[:, None] / spreads.square()).diag_embed() + 1e-12 * torch.eye(
        len(spreads)
    )
    held = torch.linalg.solve(basis.T @ basis + ridge, flat @ basis)
    resting = (flat - held @ basis.T).view_as(medians)
    # Lips that are parted for a whole clip are parted on anyone's face.
    resting[:, INNER_LIPS[0]] = resting[:, INNER_LIPS[1]] = resting[:, INNER_LIPS].mean(1)
    return resting.to(departure)
