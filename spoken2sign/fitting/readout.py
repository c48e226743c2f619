"""From a solved state to each clip's motion, camera and error."""

import math
from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.picture_terms import HAND_POINTS, project
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.rig import Rig
from spoken2sign.fitting.state import ANGLES, CAMERA, ORIENTATION, SHAPE, SLIDE, State, part
from spoken2sign.keypoints.record import ELBOWS, SHOULDERS, WRISTS, Keypoints
from spoken2sign.motion import Motion
from spoken2sign.rotations import roma

SCORED_POINTS = [*SHOULDERS, *ELBOWS, *WRISTS, *HAND_POINTS[0], *HAND_POINTS[1]]
CONFIDENT = 0.3


def to_fits(
    body: Body,
    rig: Rig,
    clips: Sequence[Keypoints],
    evidence: Evidence,
    state: State,
    jaw: Float[Tensor, "frames 3"],
    expression: Float[Tensor, "frames 10"],
) -> list[Fit]:
    anatomy, sites = Anatomy(body), rig.sites(SCORED_POINTS)

    def posed(frames: Tensor) -> tuple[Tensor, Tensor]:
        rows = state[frames]
        return anatomy.to_rotvecs(part(rows, ANGLES)), project(rig.pose(rows).points[:, sites], rows)[0]

    pose, xy = evidence.timeline.gathered(posed)
    pose[:, 0], pose[:, JOINTS["jaw"]] = roma.euler_to_rotvec("YXZ", part(state, ORIENTATION)), jaw
    misfit = (xy - evidence.points[:, SCORED_POINTS, :2]).norm(dim=-1) / evidence.shoulder_width
    misfit = torch.where(evidence.confidence[:, SCORED_POINTS] > CONFIDENT, misfit, torch.nan)
    lengths = list(evidence.timeline.lengths)
    by_clip = (
        values.cpu().split(lengths) for values in (state, pose, expression, misfit, evidence.hands_seen)
    )
    with torch.inference_mode(False):  # clones made here are ordinary tensors, which users can edit
        return [_fit(*parts) for parts in zip(clips, evidence.px_per_metre, *by_clip, strict=True)]


def _fit(
    clip: Keypoints,
    px_per_metre: float,
    rows: State,
    pose: Tensor,
    expression: Tensor,
    misfit: Tensor,
    hands_seen: Tensor,
) -> Fit:
    x, y, zoom, nearness = part(rows[0], CAMERA).tolist()
    camera = Camera((x, y, 1 / nearness), px_per_metre * math.exp(zoom) / nearness, clip.size)
    transl, betas = part(rows, SLIDE).clone(), part(rows[0], SHAPE).clone()
    motion = Motion(pose.clone(), expression.clone(), transl, betas, float(clip.fps))
    return Fit(motion, camera, clip, float(misfit.nanmedian().nan_to_num(1)), hands_seen.clone())
