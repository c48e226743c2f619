"""The terms that compare the body with the detections: re-projection and depth."""

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.fitting.costs import Rows
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.rig import Posed, Rig
from spoken2sign.fitting.state import CAMERA, State, part
from spoken2sign.keypoints.record import EARS, ELBOWS, EYES, FACE, HANDS, NOSE, POINT_COUNT, SHOULDERS, WRISTS

# Landmarks that hardly move with expression: the eyes' corners, and the nose's root, tip and base.
RIGID_FACE = [FACE.start + landmark for landmark in (36, 39, 42, 45, 27, 30, 33)]
BODY_POINTS = [NOSE, *EYES, *EARS, *SHOULDERS, *ELBOWS, *WRISTS, *RIGID_FACE, *(hand.start for hand in HANDS)]
HAND_POINTS = [list(range(hand.start, hand.stop)) for hand in HANDS]
ALL_POINTS = BODY_POINTS + [point for hand in HAND_POINTS for point in hand[1:]]

# Metres: the error to expect of a detection in the picture's plane.
SPREAD = torch.full((POINT_COUNT,), 0.006)
SPREAD[[*SHOULDERS, *ELBOWS, *WRISTS]] = 0.009
SPREAD[[*EARS]] = 0.014
SPREAD[FACE] = 0.005

# A point, the one that its depth is measured from, and the error to expect in metres.
DEPTH_PAIRS = [
    (SHOULDERS[0], SHOULDERS[1], 0.05),
    (RIGID_FACE[0], RIGID_FACE[3], 0.006),
    (RIGID_FACE[6], RIGID_FACE[4], 0.005),
]
for _side, _hand in enumerate(HAND_POINTS):
    DEPTH_PAIRS += [(ELBOWS[_side], SHOULDERS[_side], 0.08), (WRISTS[_side], ELBOWS[_side], 0.08)]
    DEPTH_PAIRS += [
        (_hand[n], _hand[0 if n % 4 == 1 else n - 1], 0.018 if n % 4 == 1 else 0.011) for n in range(1, 21)
    ]


LEAST_DOUBT, MOST_DOUBT = 0.06, 1.5
USUAL_MISFIT = 0.35  # the mean squared residual that a good real clip leaves


def project(
    points: Float[Tensor, "frames points 3"], state: State
) -> tuple[Float[Tensor, "frames points 2"], Tensor, Tensor]:
    """Places in the picture, the magnification there, and the part of it that is perspective."""
    camera = part(state, CAMERA)[:, None]
    perspective = 1 / (1 - camera[..., 3:] * points[..., 2:]).clamp(min=0.2)
    magnification = camera[..., 2:3].exp() * perspective
    return (points[..., :2] - camera[..., :2]) * magnification, magnification, perspective


class JointTerm:
    def __init__(self, rig: Rig, evidence: Evidence, weight: float, outlier_scale: float) -> None:
        self.outlier_scale = outlier_scale
        self.seen = evidence.points[:, rig.keypoints, :2]
        self.weight = weight * evidence.confidence[:, rig.keypoints].square()
        self.spread = SPREAD[rig.keypoints, None].to(self.seen)
        self.row_sites = rig.sites(rig.keypoints).repeat_interleave(2)

    def __call__(self, posed: Posed, frames: Tensor) -> Rows:
        points = posed.points[:, : len(self.spread)]
        xy, magnification, perspective = project(points, posed.state)

        def jacobian(factor: Tensor) -> Tensor:
            factor = factor.view_as(xy) / self.spread
            sideways, zoom = factor * magnification, factor * xy
            directions = xy.new_zeros(*xy.shape, 3)
            directions[..., 0, 0], directions[..., 1, 1] = sideways.unbind(-1)
            directions[..., 2] = zoom * perspective * part(posed.state, CAMERA)[:, None, 3:]
            directions = directions.flatten(1, 2)
            rows = posed.jacobian(self.row_sites, directions)
            if camera := posed.rig.place(CAMERA):
                by_camera = rows[..., camera]
                by_camera[..., :2] = -directions[..., :2]
                by_camera[..., 2] = zoom.flatten(1)
                by_camera[..., 3] = (zoom * perspective * points[..., 2:]).flatten(1)
            return rows

        residuals = ((xy - self.seen[frames]) / self.spread).flatten(1)
        return Rows(residuals, jacobian, self.weight[frames].repeat_interleave(2, dim=1), self.outlier_scale)


class DepthTerm:
    def __init__(self, rig: Rig, evidence: Evidence, weight: float, outlier_scale: float) -> None:
        pairs = [pair for pair in DEPTH_PAIRS if pair[0] in rig.keypoints]
        ends, starts, spread = map(list, zip(*pairs, strict=True))
        self.outlier_scale, self.sites = outlier_scale, rig.sites(rig.keypoints)
        self.seen = evidence.points[:, ends, 2] - evidence.points[:, starts, 2]
        confidence = evidence.confidence[:, ends] * evidence.confidence[:, starts]
        self.weight = weight * confidence * evidence.has_depth[:, None]
        self.spread = self.seen.new_tensor(spread)
        each = torch.eye(len(self.sites)).to(self.seen)
        self.differences = each[rig.sites(ends)] - each[rig.sites(starts)]

    def __call__(self, posed: Posed, frames: Tensor) -> Rows:
        points = posed.points[:, : len(self.sites)]

        def jacobian(factor: Tensor) -> Tensor:
            by_site = posed.jacobian(self.sites, points.new_tensor([0, 0, 1]).expand_as(points))
            return torch.bmm(self.differences * (factor / self.spread)[..., None], by_site)

        residuals = (points[..., 2] @ self.differences.T - self.seen[frames]) / self.spread
        return Rows(residuals, jacobian, self.weight[frames], self.outlier_scale)


def persistence(rig: Rig, state: State, evidence: Evidence) -> Float[Tensor, "frames"]:
    """A factor on the priors that grows as a clip's errors repeat from frame to frame.

    Noise that is fresh in every frame averages out, and the priors can give way to the detections. An
    estimator's bias does not, however long it lasts, and taken at its word it would bend limbs into depth.
    Errors far below any estimator's, as in projected motion, are no reason for doubt.
    """
    timeline, term = evidence.timeline, JointTerm(rig, evidence, 1.0, 1.0)

    def misfit(frames: Tensor) -> list[Tensor]:
        rows = term(rig.pose(state[frames]), frames)
        return [rows.residuals.clamp(-2, 2) * rows.weight]

    [errors] = timeline.gathered(misfit)
    products = [errors[1:] * errors[:-1], errors[1:].square(), term.weight[1:].square().repeat(1, 2)]
    pairs = torch.stack(products).sum(-1) * timeline.linked
    sums = pairs.new_zeros(3, len(timeline.lengths)).index_add_(1, timeline.clip[1:], pairs)
    repeated, total, count = sums + 1e-3
    correlation = (repeated / total).clamp(0, 0.99)
    doubt = (LEAST_DOUBT * ((1 + correlation) / (1 - correlation)) ** 1.5).clamp(max=MOST_DOUBT)
    size = (total / count / USUAL_MISFIT).clamp(max=1).square()
    return (doubt * size).clamp(min=LEAST_DOUBT)[timeline.clip]
