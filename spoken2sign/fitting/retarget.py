"""From a signer as filmed to the one avatar: upright, facing front, of the mean shape.

The same joint angles on other proportions would miss the chin or the other hand. So each hand keeps its place
among the body's landmarks, and the arms are solved again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import JOINTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.fitting import pose_terms
from spoken2sign.fitting.collisions import Collisions, hand_gaps, lasting
from spoken2sign.fitting.costs import Cost, Rows, Springs
from spoken2sign.fitting.gauss_newton import descend
from spoken2sign.fitting.picture_terms import ALL_POINTS, HAND_POINTS, RIGID_FACE
from spoken2sign.fitting.prior import Prior
from spoken2sign.fitting.problem import Problem
from spoken2sign.fitting.rig import Rig
from spoken2sign.fitting.settings import Weights
from spoken2sign.fitting.state import ANGLES, ARMS, COLUMN_COUNT, State, part
from spoken2sign.fitting.threads import own_threads
from spoken2sign.fitting.timeline import Timeline
from spoken2sign.keypoints.record import EARS, SHOULDERS
from spoken2sign.motion import Motion
from spoken2sign.rotations import roma

CPU = torch.device("cpu")
ARM_JOINTS = [JOINTS[f"{side}_{joint}"] for side in SIDES for joint in ("shoulder", "elbow", "wrist")]
SPINE_JOINTS = [JOINTS[f"spine{number}"] for number in (1, 2, 3)]
PLACED = [hand[point] for hand in HAND_POINTS for point in (0, 4, 5, 8, 12, 17)]
LANDMARKS = [*SHOULDERS, *EARS, *RIGID_FACE]
PLACE_SPREAD, TURN_SPREAD = 0.012, 0.12  # metres, radians


@own_threads()
def retarget(motions: Sequence[Motion], body: Body) -> list[Motion]:
    motions = [_upright(motion) for motion in motions]
    shaped = [motion for motion in motions if motion.betas.any()]
    moved = iter(_on_mean_body(shaped, body) if shaped else [])
    return [next(moved) if motion.betas.any() else motion for motion in motions]


def _upright(motion: Motion) -> Motion:
    """Leans and turns within the sign stay; those that last all through it are the signer's stance."""
    pose = motion.pose_rotvecs.clone()
    stance = roma.rotvec_to_rotmat(pose[:, SPINE_JOINTS].median(0).values)
    pose[:, SPINE_JOINTS] = roma.rotmat_to_rotvec(stance.mT @ roma.rotvec_to_rotmat(pose[:, SPINE_JOINTS]))
    pose[:, [joint for joint in range(JOINTS["neck"]) if joint not in SPINE_JOINTS]] = 0
    return replace(motion, pose_rotvecs=pose, transl=torch.zeros_like(motion.transl))


@cache
def _rig(body: Body) -> Rig:
    return Rig(body, ALL_POINTS, [hinge for arm in ARMS for hinge in arm[2:]], CPU)


def _on_mean_body(motions: Sequence[Motion], body: Body) -> list[Motion]:
    anatomy, rig, pose = Anatomy(body), _rig(body), Motion.concatenate(motions).pose_rotvecs
    timeline = Timeline(tuple(map(len, motions)), tuple(motion.fps for motion in motions), CPU)
    start = torch.zeros(len(pose), COLUMN_COUNT)
    part(start, ANGLES).copy_(anatomy.to_angles(pose))
    betas = torch.stack([motion.betas for motion in motions])[timeline.clip]
    targets, gaps = timeline.gathered(lambda frames: _targets(rig, start[frames], betas[frames]))
    touching = lasting(((0.012 - gaps) / 0.003).sigmoid(), timeline)
    collisions = Collisions(
        rig, body, 1.0, torch.nn.functional.pad(touching[:, None], (0, 4)), torch.ones_like(touching)
    )
    sites, stiffness = rig.sites(PLACED), torch.full((len(rig.free),), TURN_SPREAD**-2)

    def costs(rows: State, frames: Tensor) -> Iterator[Cost]:
        posed, axes = rig.pose(rows), torch.eye(3).repeat(len(sites), 1) / PLACE_SPREAD
        residuals = (posed.points[:, sites] - targets[frames]).flatten(1) / PLACE_SPREAD
        yield Rows(
            residuals,
            lambda factor: posed.jacobian(sites.repeat_interleave(3), axes * factor[..., None]),
            1.0,
        )
        yield Springs((rows - start[frames])[:, rig.free], stiffness)
        yield collisions(posed, frames)

    low, high = (bound[rig.free] for bound in pose_terms.bounds(Prior.load(), Weights()))
    problem = Problem(
        costs, rig.free_columns, pose_terms.smoothness(rig, 0.1), torch.ones(len(rig.free)), (low, high)
    )
    solved = descend(problem, start, timeline, iterations=4)
    pose[:, ARM_JOINTS] = anatomy.to_rotvecs(part(solved, ANGLES))[:, ARM_JOINTS]
    poses = pose.split(list(timeline.lengths))
    return [
        replace(m, pose_rotvecs=own, betas=torch.zeros_like(m.betas))
        for m, own in zip(motions, poses, strict=True)
    ]


def _targets(
    rig: Rig, rows: State, betas: Tensor
) -> tuple[Float[Tensor, "frames placed 3"], Float[Tensor, "frames"]]:
    """Where the hands belong on the mean body, and how near the signer's are to each other."""
    posed = rig.pose(rows)
    change = (posed.shape_dirs * betas[:, None, None]).sum(-1)
    signer = posed.points + change
    landmarks = torch.cat([rig.sites(LANDMARKS), torch.tensor([rig.joint_site[j] for j in SPINE_JOINTS])])
    placed = signer[:, rig.sites(PLACED)]
    # A whole hand shifts as the landmarks nearest to it do.
    distance = torch.cdist(placed, signer[:, landmarks]).unflatten(1, (2, -1)).amin(2)
    pull = (distance + 0.03) ** -3
    shift = (pull / pull.sum(-1, keepdim=True)) @ change[:, landmarks]
    hands = torch.stack([signer[:, rig.sites(hand)] for hand in HAND_POINTS], dim=1)
    return placed - shift.repeat_interleave(len(PLACED) // 2, dim=1), hand_gaps(hands).amin((1, 2))
