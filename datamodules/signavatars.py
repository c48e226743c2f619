"""Single signs with SignAvatars' SMPL-X fits."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import torch
from jaxtyping import Float

from spoken2sign.files import open_npz
from spoken2sign.motion import FILE_JOINTS, JOINT_COUNT, Motion, mirror_rotvecs
from spoken2sign.networks.samples import Need
from spoken2sign.rotations import roma

from .folder import Folder
from .recordings import Recordings
from .served import ServedMotion

FPS = 25.0
# The fits hold offsets from a relaxed hand.
RELAXED_RIGHT_HAND = torch.tensor(
    [[0, 0, 0.5], [0, 0, 0.7], [0, 0, 0.3]] * 4 + [[0.85, -0.3, 0.1], [-0.5, 0, 0], [0.5, 0, 0.3]]
)


def signavatars_motion(fit: Float[np.ndarray, "frames 182"], fps: float = FPS) -> Motion:
    """Upright, on the mean body. The face is left out: its values mean something only on licensed SMPL-X."""
    if not len(fit) or not np.isfinite(fit).all():
        raise ValueError("a clip is empty, or holds NaN or infinity")
    rotvecs = torch.from_numpy(fit[:, :159].astype(np.float32).reshape(len(fit), 53, 3))
    upright = roma.rotvec_to_rotmat(torch.tensor([torch.pi, 0, 0]))
    pose = torch.zeros(len(fit), JOINT_COUNT, 3)
    pose[:, 0] = roma.rotmat_to_rotvec(upright @ roma.rotvec_to_rotmat(rotvecs[:, 0]))
    pose[:, FILE_JOINTS["body_pose"]] = rotvecs[:, 1:22]
    pose[:, FILE_JOINTS["left_hand_pose"]] = rotvecs[:, 22:37] + mirror_rotvecs(RELAXED_RIGHT_HAND)
    pose[:, FILE_JOINTS["right_hand_pose"]] = rotvecs[:, 37:52] + RELAXED_RIGHT_HAND
    return Motion.from_pose(pose, fps)


class SignAvatars(Folder):
    """A `Folder` whose smplx.npz has an array of (frames, 182) for each name."""

    @cached_property
    def fits(self) -> dict[str, Motion]:
        with open_npz(self.root / "smplx.npz", "a file of SignAvatars' fits") as arrays:
            return {name: signavatars_motion(arrays[name], self.fps or FPS) for name in arrays.files}

    def recordings(self, needs: Collection[Need]) -> Recordings:
        if "motion" not in needs or self.motion or not (self.root / "smplx.npz").exists():
            return super().recordings(needs)
        keypoints = self.keypoint_clips if "keypoints" in needs else None
        return ServedMotion(needs, keypoints, {}, self.estimator, self.fits)
