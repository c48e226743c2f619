"""Moves a hand by bending its arm."""

from dataclasses import replace

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import JOINTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.motion import Motion
from spoken2sign.rotations import roma

COLLARS, SHOULDERS, ELBOWS, WRISTS = (
    [JOINTS[f"{side}_{part}"] for side in SIDES] for part in ("collar", "shoulder", "elbow", "wrist")
)
FLEX_RANGE = (0.0, 2.75)  # radians that an elbow bends


def move_hands(motion: Motion, offsets: Float[Tensor, "frames 2 3"], body: Body) -> Motion:
    """Each hand, left then right, moved as far along its offset as the arm reaches, and facing as before."""
    frames = offsets.flatten(1).any(1).nonzero()[:, 0]
    if not len(frames):
        return motion
    rotmats, joints, _ = body.skeleton(motion[frames])
    upper_arm, forearm = joints[:, ELBOWS] - joints[:, SHOULDERS], joints[:, WRISTS] - joints[:, ELBOWS]
    wanted = upper_arm + forearm + offsets[frames]
    upper_length, fore_length = upper_arm.norm(dim=-1), forearm.norm(dim=-1)

    def flex(reach: Tensor) -> Tensor:
        cosine = (reach.square().sum(-1) - upper_length**2 - fore_length**2) / (
            2 * upper_length * fore_length
        )
        return cosine.clamp(-1, 1).acos().clamp(*FLEX_RANGE)

    # A straight arm has no plane of its own, so the elbow's hinge decides there.
    hinge = (rotmats[:, SHOULDERS] @ Anatomy(body).axes[ELBOWS, 0, :, None])[..., 0]
    axis = normalize(torch.linalg.cross(upper_arm, forearm) + 1e-4 * hinge, dim=-1)
    bend = roma.rotvec_to_rotmat(axis * (flex(wanted) - flex(upper_arm + forearm))[..., None])
    reached = upper_arm + (bend @ forearm[..., None])[..., 0]
    normal = torch.linalg.cross(reached, wanted)
    angle = torch.atan2(normal.norm(dim=-1), (reached * wanted).sum(-1))
    swing = roma.rotvec_to_rotmat(normalize(normal, dim=-1) * angle[..., None])

    chain = [
        rotmats[:, COLLARS],
        swing @ rotmats[:, SHOULDERS],
        swing @ bend @ rotmats[:, ELBOWS],
        rotmats[:, WRISTS],
    ]
    relative = torch.cat([parent.mT @ child for parent, child in zip(chain, chain[1:], strict=False)], dim=1)
    rotvecs = motion.pose_rotvecs.clone()
    rotvecs[frames[:, None], torch.tensor(SHOULDERS + ELBOWS + WRISTS)] = roma.rotmat_to_rotvec(relative)
    return replace(motion, pose_rotvecs=rotvecs)
