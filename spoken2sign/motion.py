"""SMPL-X parameters over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.errors import InputError
from spoken2sign.files import open_npz, whole_file
from spoken2sign.rotations import roma

JOINT_COUNT = 55
SHAPE_COUNT = 10
EXPRESSION_COUNT = 10

# Which joints each array of a motion file holds. The eyes (23 and 24) do not move.
FILE_JOINTS = {
    "global_orient": slice(0, 1),
    "body_pose": slice(1, 22),
    "jaw_pose": slice(22, 23),
    "left_hand_pose": slice(25, 40),
    "right_hand_pose": slice(40, 55),
}
MIRRORED_JOINTS = [0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20, 22, 24, 23]
MIRRORED_JOINTS += [*range(40, 55), *range(25, 40)]


def mirror_rotvecs(rotvecs: Float[Tensor, "*batch 3"]) -> Float[Tensor, "*batch 3"]:
    """The same rotations seen in a mirror that swaps left and right."""
    return rotvecs * rotvecs.new_tensor([1.0, -1.0, -1.0])


@dataclass(frozen=True)
class Motion:
    """Metres and radians, y up, the signer facing +z with +x to their left, flat hands at zero."""

    pose_rotvecs: Float[Tensor, "frames 55 3"]  # each joint relative to its parent
    expression: Float[Tensor, "frames 10"]
    transl: Float[Tensor, "frames 3"]
    betas: Float[Tensor, "10"]
    fps: float

    @classmethod
    def from_pose(cls, pose_rotvecs: Float[Tensor, "frames 55 3"], fps: float) -> Self:
        """The mean body at the origin, with a neutral face."""
        frames, zeros = len(pose_rotvecs), pose_rotvecs.new_zeros
        return cls(pose_rotvecs, zeros(frames, EXPRESSION_COUNT), zeros(frames, 3), zeros(SHAPE_COUNT), fps)

    @classmethod
    def concatenate(cls, motions: Sequence[Self]) -> Self:
        """One after another, with the first one's shape and frame rate."""
        return replace(
            motions[0],
            pose_rotvecs=torch.cat([motion.pose_rotvecs for motion in motions]),
            expression=torch.cat([motion.expression for motion in motions]),
            transl=torch.cat([motion.transl for motion in motions]),
        )

    def __len__(self) -> int:
        return len(self.pose_rotvecs)

    def __getitem__(self, frames: slice | Tensor | list[int]) -> Self:
        return replace(
            self,
            pose_rotvecs=self.pose_rotvecs[frames],
            expression=self.expression[frames],
            transl=self.transl[frames],
        )

    @property
    def seconds(self) -> float:
        return len(self) / self.fps

    def mirrored(self) -> Self:
        """Left and right swapped."""
        return replace(
            self,
            pose_rotvecs=mirror_rotvecs(self.pose_rotvecs[:, MIRRORED_JOINTS]),
            transl=self.transl * self.transl.new_tensor([-1.0, 1.0, 1.0]),
        )

    def blend(self, other: Self, share: Float[Tensor, "frames"]) -> Self:
        """Frame by frame, `share` of the way to `other`, on the sphere. A single frame is repeated."""
        start, end = (roma.rotvec_to_unitquat(motion.pose_rotvecs) for motion in (self, other))
        step = roma.unitquat_to_rotvec(
            roma.quat_product(*torch.broadcast_tensors(roma.quat_conjugation(start), end))
        )
        partial_step = roma.rotvec_to_unitquat(step * share[:, None, None])
        return replace(
            self,
            pose_rotvecs=roma.unitquat_to_rotvec(
                roma.quat_product(start.expand_as(partial_step), partial_step)
            ),
            expression=torch.lerp(self.expression, other.expression, share[:, None]),
            transl=torch.lerp(self.transl, other.transl, share[:, None]),
        )

    def at(self, frames: Float[Tensor, "samples"]) -> Self:
        """The motion at fractional frame numbers."""
        frames = frames.clamp(0, len(self) - 1)
        before = frames.floor().long()
        return self[before].blend(self[frames.ceil().long()], (frames - before).to(self.transl.dtype))

    def resampled(self, fps: float) -> Self:
        if fps == self.fps:
            return self
        count = max(1, round(self.seconds * fps))
        return replace(self.at(torch.arange(count, dtype=torch.float64) * self.fps / fps), fps=fps)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The arrays of a motion file, named as `smplx.SMPLX` takes them."""
        tensors = {name: self.pose_rotvecs[:, joints].flatten(1) for name, joints in FILE_JOINTS.items()}
        tensors |= {"expression": self.expression, "transl": self.transl, "betas": self.betas}
        arrays = {name: tensor.detach().cpu().float().numpy() for name, tensor in tensors.items()}
        return arrays | {"fps": np.array(self.fps, dtype=np.float64)}

    def save(self, path: str | Path) -> None:
        with whole_file(path) as partial, partial.open("wb") as file:
            np.savez(file, **self.to_arrays())  # type: ignore[arg-type, unused-ignore]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with open_npz(path, "a motion file") as arrays:
            frames = len(arrays["body_pose"])

            def read(name: str, *shape: int) -> Tensor:
                values = arrays[name].astype(np.float32)
                if not np.isfinite(values).all():
                    raise ValueError(f"{name} holds NaN or infinity")
                return torch.from_numpy(values.reshape(shape))

            pose_rotvecs = torch.zeros(frames, JOINT_COUNT, 3)
            for name, joints in FILE_JOINTS.items():
                pose_rotvecs[:, joints] = read(name, frames, joints.stop - joints.start, 3)
            expression, transl = read("expression", frames, EXPRESSION_COUNT), read("transl", frames, 3)
            motion = cls(
                pose_rotvecs, expression, transl, read("betas", SHAPE_COUNT), float(arrays["fps"].item())
            )
        if frames == 0 or not 0 < motion.fps < float("inf"):
            raise InputError(f"{path} has {frames} frames at {motion.fps} fps. Both must be above zero.")
        return motion
