"""SMPLSign-X: the stages that turn a batch of clips' keypoints into motion."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import roma
import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.fitting import pose_terms
from spoken2sign.fitting.collisions import Collisions, hand_gaps, lasting
from spoken2sign.fitting.costs import Cost
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.face import fit_faces
from spoken2sign.fitting.gauss_newton import descend
from spoken2sign.fitting.picture_terms import (
    ALL_POINTS,
    BODY_POINTS,
    HAND_POINTS,
    DepthTerm,
    JointTerm,
    project,
)
from spoken2sign.fitting.prior import PARTS, Prior
from spoken2sign.fitting.problem import Problem
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.rig import Posed, Rig
from spoken2sign.fitting.search import ARM, HAND, Search
from spoken2sign.fitting.settings import Settings, Weights
from spoken2sign.fitting.state import (
    ANGLES,
    ARMS,
    CAMERA,
    COLUMN_COUNT,
    NEARNESS,
    ORIENTATION,
    SHAPE,
    SLIDE,
    TRUNK,
    State,
    part,
)
from spoken2sign.fitting.timeline import chunk_frames
from spoken2sign.keypoints.record import ELBOWS, NOSE, SHOULDERS, WRISTS, Keypoints
from spoken2sign.motion import Motion

BODY_COLUMNS = [*TRUNK, *ARMS[0][:-3], *ARMS[1][:-3], *range(SLIDE.start, COLUMN_COUNT)]
SCORED_POINTS = [*SHOULDERS, *ELBOWS, *WRISTS, *HAND_POINTS[0], *HAND_POINTS[1]]
ITERS = (4, 3, 6)


@dataclass
class Fitter:
    body: Body = field(default_factory=Body.load)
    prior: Prior = field(default_factory=Prior.load)
    weights: Weights = Weights()
    settings: Settings = Settings()
    solver: str = "gauss_newton"
    device: torch.device = torch.device("cpu")

    @torch.inference_mode()
    def __call__(self, clips: Sequence[Keypoints]) -> list[Fit]:
        if not clips:
            return []
        evidence = self.evidence(clips)
        state, timeline = self.start(evidence), evidence.timeline
        loose = replace(self.weights, penetration=0, contact=0)
        if self.settings.search:
            state = self.arm_search(state, evidence)
        state = descend(self.problem(self.body_rig, evidence, loose, 2), state, timeline, ITERS[0])
        if self.settings.search:
            state = self.hand_search(state, evidence)
        state = descend(self.problem(self.whole_rig, evidence, loose, 2), state, timeline, ITERS[1])
        state = descend(self.problem(self.whole_rig, evidence, self.weights), state, timeline, ITERS[2])
        return self.results(clips, evidence, state)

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
        state = usual.to(self.device).repeat(len(evidence.points), 1)
        seen = (evidence.confidence[:, SHOULDERS] > 0).all(1, keepdim=True)
        middle = torch.where(seen, evidence.points[:, SHOULDERS, :2].mean(1), torch.nan)
        lengths = list(evidence.timeline.lengths)
        usual_middle = torch.stack([clip.nanmedian(0).values for clip in middle.cpu().split(lengths)]).to(
            middle
        )[evidence.timeline.clip]
        part(state, CAMERA)[:, :2] = self.shoulders.mean(0)[:2].to(middle) - usual_middle
        part(state, SLIDE)[:, :2] = (
            middle[evidence.timeline.neighbours(3)].nanmedian(1).values - usual_middle
        ).nan_to_num()
        return state

    def problem(self, rig: Rig, evidence: Evidence, weights: Weights, leniency: float = 1) -> Problem:
        """`leniency` widens the outlier scale, for a state that is still far off."""
        scale = self.settings.outlier_scale * leniency
        chest_to_shoulders = self.shoulders.mean(0) - self.body.rest_joints[pose_terms.CHEST]
        single: list[Callable[[Posed, Tensor], Cost]] = [
            JointTerm(rig, evidence, weights.joint, scale),
            pose_terms.SpaceTerm(rig, chest_to_shoulders, weights.space),
        ]
        if weights.depth and evidence.has_depth.any():
            single.append(DepthTerm(rig, evidence, weights.depth, scale))
        several: list[Callable[[Posed, Tensor], Iterator[Cost]]] = [
            pose_terms.PoseTerms(rig, evidence, self.prior, weights)
        ]
        if weights.penetration or weights.contact:
            several.append(
                Collisions(rig, self.body, weights.penetration, weights.contact * _touching(evidence))
            )

        def costs(rows: State, frames: Tensor) -> Iterator[Cost]:
            posed = rig.pose(rows)
            yield from (term(posed, frames) for term in single)
            yield from (cost for terms in several for cost in terms(posed, frames))

        low, high, curved = (
            row[rig.free].to(self.device) for row in (*pose_terms.bounds(weights), pose_terms.IS_HINGE)
        )
        return Problem(
            costs, rig.free_columns, pose_terms.smoothness(rig, weights.smooth), curved, (low, high)
        )

    def results(self, clips: Sequence[Keypoints], evidence: Evidence, state: State) -> list[Fit]:
        rig, size = self.whole_rig, chunk_frames(self.device)
        sites, heads, found = rig.sites(SCORED_POINTS), [], []
        for rows in state.split(size):
            posed = rig.pose(rows)
            found.append(project(posed.points[:, sites], rows)[0])
            heads.append(posed.frame(JOINTS["head"]))
        misfit = (torch.cat(found) - evidence.points[:, SCORED_POINTS, :2]).norm(dim=-1)
        misfit = torch.where(
            evidence.confidence[:, SCORED_POINTS] > self.settings.seen_confidence, misfit, torch.nan
        )
        misfit = misfit / self.shoulders.diff(dim=0).norm().item()
        head_place, head_rotation = (torch.cat(parts) for parts in zip(*heads, strict=True))
        jaw, expression = fit_faces(self.body, evidence, state, head_place, head_rotation, self.weights)
        anatomy = Anatomy(self.body)
        pose = torch.cat([anatomy.to_rotvecs(part(rows, ANGLES)) for rows in state.split(size)])
        pose[:, 0], pose[:, JOINTS["jaw"]] = roma.euler_to_rotvec("YXZ", part(state, ORIENTATION)), jaw
        tensors = (state, pose, expression, misfit, evidence.hands_seen)
        by_clip = zip(
            clips,
            evidence.px_per_metre,
            *(t.cpu().split(list(evidence.timeline.lengths)) for t in tensors),
            strict=True,
        )
        fits = []
        with torch.inference_mode(False):  # clones made here are ordinary tensors, which users can edit
            for clip, px_per_metre, rows, pose, expression, misfit, hands_seen in by_clip:
                x, y, zoom, nearness = part(rows[0], CAMERA).tolist()
                camera = Camera((x, y, 1 / nearness), px_per_metre * torch.e**zoom / nearness, clip.size)
                parts = (pose, expression, part(rows, SLIDE), part(rows[0], SHAPE))
                motion = Motion(*(values.clone() for values in parts), float(clip.fps))  # type: ignore[call-arg]
                fits.append(
                    Fit(motion, camera, clip, float(misfit.nanmedian().nan_to_num(1)), hands_seen.clone())
                )
        return fits


def _touching(evidence: Evidence) -> Float[Tensor, "frames 3"]:
    """How surely, in the picture, the hands meet, and each lies over the face."""
    hands = evidence.points[:, HAND_POINTS, :2]
    seen, size = evidence.hands_seen, chunk_frames(hands.device)
    gaps = torch.cat([hand_gaps(chunk).amin((1, 2)) for chunk in hands.split(size)])
    together = ((0.012 - gaps) / 0.004).sigmoid() * seen.all(1)
    from_nose = (
        ((hands - evidence.points[:, None, None, NOSE, :2]) / hands.new_tensor([0.085, 0.11]))
        .norm(dim=-1)
        .amin(2)
    )
    on_face = ((1 - from_nose) / 0.08).sigmoid() * seen * (evidence.confidence[:, NOSE, None] > 0)
    return lasting(torch.cat([together[:, None], on_face], dim=1), evidence.timeline).round(decimals=6)
