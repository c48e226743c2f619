"""SMPLSign-X: the stages that turn a batch of clips' keypoints into motion."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.fitting import pose_terms
from spoken2sign.fitting.collisions import Collisions, touching_in_picture
from spoken2sign.fitting.costs import Cost
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.face import fit_faces
from spoken2sign.fitting.gauss_newton import descend
from spoken2sign.fitting.lbfgs import solve_frames, stage_weights
from spoken2sign.fitting.picture_terms import (
    ALL_POINTS,
    BODY_POINTS,
    DepthTerm,
    JointTerm,
    persistence,
)
from spoken2sign.fitting.prior import PARTS, Prior
from spoken2sign.fitting.problem import Problem
from spoken2sign.fitting.readout import to_fits
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.rig import Posed, Rig
from spoken2sign.fitting.search import ARM, HAND, Search
from spoken2sign.fitting.settings import Settings, Weights
from spoken2sign.fitting.state import (
    ARMS,
    CAMERA,
    COLUMN_COUNT,
    NEARNESS,
    SLIDE,
    TRUNK,
    YAW,
    ZOOM,
    State,
    part,
)
from spoken2sign.fitting.threads import own_threads
from spoken2sign.keypoints.record import SHOULDERS, Keypoints

BODY_COLUMNS = [*TRUNK, *ARMS[0][:-3], *ARMS[1][:-3], *range(SLIDE.start, COLUMN_COUNT)]
BODY_STEPS, FIRST_STEPS, LAST_STEPS = 3, 2, 4


@dataclass
class Fitter:
    body: Body = field(default_factory=Body.load)
    prior: Prior = field(default_factory=Prior.load)
    weights: Weights = Weights()
    settings: Settings = Settings()
    solver: Literal["gauss_newton", "lbfgs"] = "gauss_newton"
    device: torch.device = torch.device("cpu")

    def __call__(self, clips: Sequence[Keypoints]) -> list[Fit]:
        if not clips:
            return []
        with own_threads(), torch.inference_mode(self.solver != "lbfgs"), torch.no_grad():
            evidence = self.evidence(clips)
            state = self.start(evidence)
            state = (
                self._staged_lbfgs(state, evidence)
                if self.solver == "lbfgs"
                else self._gauss_newton(state, evidence)
            )
            jaw, expression = fit_faces(self.body, self.body_rig, evidence, state, self.weights)
            return to_fits(self.body, self.whole_rig, clips, evidence, state, jaw, expression)

    def _gauss_newton(self, state: State, evidence: Evidence) -> State:
        timeline = evidence.timeline
        early = replace(self.weights, penetration=0, contact=0, space=self.weights.space / 3)
        if self.settings.search:
            state = self.arm_search(state, evidence)
        state = descend(self.problem(self.body_rig, evidence, early), state, timeline, BODY_STEPS)
        if self.settings.search:
            state = self.hand_search(state, evidence)
        state = descend(self.problem(self.whole_rig, evidence, early), state, timeline, FIRST_STEPS)
        doubt = persistence(self.whole_rig, state, evidence)
        return descend(
            self.problem(self.whole_rig, evidence, self.weights, doubt), state, timeline, LAST_STEPS
        )

    def _staged_lbfgs(self, state: State, evidence: Evidence) -> State:
        stages = [
            self.problem(
                self.whole_rig if hands else self.body_rig,
                evidence,
                weights,
                torch.ones_like(evidence.has_depth) if hands else None,
            )
            for weights, hands in stage_weights(self.weights)
        ]
        return solve_frames(stages, state, evidence.timeline)

    @cached_property
    def body_rig(self) -> Rig:
        return Rig(self.body, BODY_POINTS, BODY_COLUMNS, self.device)

    @cached_property
    def whole_rig(self) -> Rig:
        return Rig(self.body, ALL_POINTS, range(COLUMN_COUNT), self.device)

    @cached_property
    def arm_search(self) -> Search:
        return Search(ARM, self.body_rig, self.prior, self.weights)

    @cached_property
    def hand_search(self) -> Search:
        return Search(HAND, self.whole_rig, self.prior, self.weights)

    @cached_property
    def shoulders(self) -> Float[Tensor, "2 3"]:
        return self.body.rest_joints[[JOINTS["left_shoulder"], JOINTS["right_shoulder"]]]

    def evidence(self, clips: Sequence[Keypoints]) -> Evidence:
        return Evidence.gather(clips, float(self.shoulders.diff(dim=0).norm()), self.settings, self.device)

    def start(self, evidence: Evidence) -> State:
        """The usual pose, with its shoulders on the detected ones."""
        usual = torch.zeros(COLUMN_COUNT)
        for name, sides in PARTS.items():
            for hinges in sides:
                part(usual, hinges).copy_(self.prior.mixtures[name].shares @ self.prior.mixtures[name].means)
        usual[NEARNESS] = pose_terms.USUAL_NEARNESS
        timeline, state = evidence.timeline, usual.to(self.device).repeat(len(evidence.points), 1)
        seen = (evidence.confidence[:, SHOULDERS] > 0).all(1, keepdim=True)
        narrowing = evidence.turn.cos()
        middle = torch.where(seen, evidence.points[:, SHOULDERS, :2].mean(1) * narrowing[:, None], torch.nan)
        usual_middle = timeline.medians(middle)[timeline.clip]
        state[:, YAW], state[:, ZOOM] = evidence.turn, -narrowing.log()
        part(state, CAMERA)[:, :2] = self.shoulders.mean(0)[:2].to(middle) - usual_middle
        part(state, SLIDE)[:, :2] = (
            middle[timeline.neighbours(3)].nanmedian(1).values - usual_middle
        ).nan_to_num()
        return state

    def problem(
        self, rig: Rig, evidence: Evidence, weights: Weights, doubt: Float[Tensor, "frames"] | None = None
    ) -> Problem:
        """`doubt` is a factor on the priors. Without it, the problem suits a state that is still far off."""
        scale, prior = self.settings.outlier_scale, self.prior
        if doubt is None:
            scale, prior, doubt = 2 * scale, prior.merged(), torch.ones_like(evidence.has_depth)
        chest_to_shoulders = self.shoulders.mean(0) - self.body.rest_joints[pose_terms.CHEST]
        terms: list[Callable[[Posed, Tensor], Cost]] = [
            JointTerm(rig, evidence, weights.joint, scale),
            pose_terms.SpaceTerm(rig, chest_to_shoulders, weights.space * doubt),
        ]
        if weights.depth and evidence.has_depth.any():
            terms.append(DepthTerm(rig, evidence, weights.depth, scale))
        if weights.penetration or weights.contact:
            touching = weights.contact * touching_in_picture(evidence, doubt)
            terms.append(Collisions(rig, self.body, weights.penetration, touching, doubt))
        priors = pose_terms.PoseTerms(rig, evidence, prior, weights, doubt)

        def costs(rows: State, frames: Tensor) -> Iterator[Cost]:
            posed = rig.pose(rows)
            yield from (term(posed, frames) for term in terms)
            yield from priors(posed, frames)

        low, high, curved = (
            row[rig.free].to(self.device) for row in (*pose_terms.bounds(prior, weights), pose_terms.IS_HINGE)
        )
        return Problem(
            costs, rig.free_columns, pose_terms.smoothness(rig, weights.smooth), curved, (low, high)
        )
