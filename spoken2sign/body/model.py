"""A body in SMPL-X's layout: shape, kinematics and skinning."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from einops import einsum
from jaxtyping import Float, Int
from torch import Tensor

from spoken2sign.body.layout import JOINTS, PARENTS, SITES_AFTER_FACE, SITES_BEFORE_FACE
from spoken2sign.errors import InputError
from spoken2sign.files import ASSETS, open_npz
from spoken2sign.motion import EXPRESSION_COUNT, JOINT_COUNT, SHAPE_COUNT, Motion
from spoken2sign.rotations import roma

OPEN_BODY = ASSETS / "body" / "open_body.npz"
OTHER_MODELS = {24: "SMPL", 52: "SMPL+H", 16: "MANO", 5: "FLAME"}  # by their number of joints


class Skeleton(NamedTuple):
    glob_rotmats: Float[Tensor, "frames 55 3 3"]
    joints: Float[Tensor, "frames 55 3"]
    rest_joints: Float[Tensor, "frames 55 3"]  # shaped, before posing


@dataclass(frozen=True)
class Skin:
    """Vertices that follow the skeleton: the whole mesh or a few of them."""

    template: Float[Tensor, "vertices 3"]
    blend_dirs: Float[Tensor, "vertices 3 20"]  # 10 of shape, then 10 of expression
    pose_dirs: Float[Tensor, "vertices 3 486"] | None  # the open body has no pose correctives
    weights: Float[Tensor, "vertices 55"]

    def __getitem__(self, vertices: Tensor) -> Skin:
        pose_dirs = None if self.pose_dirs is None else self.pose_dirs[vertices]
        return Skin(self.template[vertices], self.blend_dirs[vertices], pose_dirs, self.weights[vertices])

    def pose(self, motion: Motion, skeleton: Skeleton) -> Float[Tensor, "frames vertices 3"]:
        rest = self.template + einsum(self.blend_dirs, _blend_values(motion), "v x k, t k -> t v x")
        if self.pose_dirs is not None:
            bends = roma.rotvec_to_rotmat(motion.pose_rotvecs[:, 1:]) - torch.eye(3)
            rest = rest + einsum(self.pose_dirs, bends.flatten(1), "v x k, t k -> t v x")
        shifts = skeleton.joints[..., None] - skeleton.glob_rotmats @ skeleton.rest_joints[..., None]
        transforms = self.weights @ torch.cat([skeleton.glob_rotmats, shifts], dim=-1).flatten(2)
        transforms = transforms.unflatten(2, (3, 4))
        return (transforms[..., :3] * rest[:, :, None]).sum(-1) + transforms[..., 3]


@dataclass(frozen=True, eq=False)
class Body:
    path: Path
    skin: Skin
    faces: Int[Tensor, "faces 3"]
    rest_joints: Float[Tensor, "55 3"]
    joint_blend_dirs: Float[Tensor, "55 3 20"]
    landmark_vertices: Int[Tensor, "68 3"]
    landmark_weights: Float[Tensor, "68 3"]

    @staticmethod
    def load(path: str | Path | None = None) -> Body:
        """An SMPL-X `.npz` or the folder that holds the neutral one; without a path, the open body."""
        path = Path(path) if path else OPEN_BODY
        if path.is_dir():
            path = next(path.rglob("SMPLX_NEUTRAL.npz"), path / "SMPLX_NEUTRAL.npz")
        if path.suffix.lower() == ".pkl":
            raise InputError(f"{path} is a pickle, which can run code. Use the .npz of the same download.")
        return _read_body(path, path.stat().st_mtime_ns if path.exists() else 0)

    @cached_property
    def has_named_expressions(self) -> bool:
        """Whether the expression directions are `EXPRESSION_NAMES`: the open body or an export of it."""
        ours, theirs = self.skin.blend_dirs, Body.load().skin.blend_dirs
        return ours.shape == theirs.shape and torch.allclose(ours, theirs, atol=1e-5)

    def skeleton(self, motion: Motion) -> Skeleton:
        rest = self.rest_joints + einsum(self.joint_blend_dirs, _blend_values(motion), "j x k, t k -> t j x")
        rel_rotmats = roma.rotvec_to_rotmat(motion.pose_rotvecs).unbind(1)
        bones = (rest - rest[:, PARENTS])[..., None].unbind(1)
        glob_rotmats, joints = [rel_rotmats[0]], [(rest[:, 0] + motion.transl)[..., None]]
        for joint, parent in enumerate(PARENTS[1:], start=1):
            glob_rotmats.append(torch.bmm(glob_rotmats[parent], rel_rotmats[joint]))
            joints.append(torch.baddbmm(joints[parent], glob_rotmats[parent], bones[joint]))
        return Skeleton(torch.stack(glob_rotmats, 1), torch.stack(joints, 1)[..., 0], rest)

    def joints(self, motion: Motion) -> Float[Tensor, "frames 55 3"]:
        return self.skeleton(motion).joints

    def vertices(self, motion: Motion) -> Float[Tensor, "frames vertices 3"]:
        return self.skin.pose(motion, self.skeleton(motion))

    def keypoints(self, motion: Motion) -> Float[Tensor, "frames 133 3"]:
        """The COCO-WholeBody points in 3D, without posing the rest of the mesh."""
        skeleton = self.skeleton(motion)
        skin, mixing = self.keypoint_sources
        return mixing @ torch.cat([skeleton.joints, skin.pose(motion, skeleton)], dim=1)

    @cached_property
    def keypoint_sources(self) -> tuple[Skin, Float[Tensor, "133 sources"]]:
        """The vertices that keypoints use, and each keypoint as a mix of the 55 joints and those."""

        def mix(site: str | int) -> list[tuple[int, float]]:
            return [(JOINTS[site] if isinstance(site, str) else JOINT_COUNT + site, 1.0)]

        corners, shares = (self.landmark_vertices + JOINT_COUNT).tolist(), self.landmark_weights.tolist()
        landmarks = [list(zip(*landmark, strict=True)) for landmark in zip(corners, shares, strict=True)]
        mixes = [*map(mix, SITES_BEFORE_FACE), *landmarks, *map(mix, SITES_AFTER_FACE)]
        sources = sorted({*range(JOINT_COUNT), *(source for parts in mixes for source, _ in parts)})
        mixing = np.zeros((len(mixes), len(sources)), dtype=np.float32)
        for keypoint, parts in enumerate(mixes):
            for source, share in parts:
                mixing[keypoint, sources.index(source)] += share
        return self.skin[torch.tensor(sources[JOINT_COUNT:]) - JOINT_COUNT], torch.from_numpy(mixing)


def _blend_values(motion: Motion) -> Float[Tensor, "frames 20"]:
    return torch.cat([motion.betas.expand(len(motion), -1), motion.expression], dim=1)


@cache
@torch.inference_mode(False)  # cached tensors must stay usable by autograd
def _read_body(path: Path, modified_ns: int) -> Body:
    with open_npz(path, "an SMPL-X model file") as arrays:

        def floats(name: str) -> Tensor:
            return torch.from_numpy(arrays[name].astype(np.float32))

        def integers(name: str) -> Tensor:
            return torch.from_numpy(arrays[name].astype(np.int64))

        weights = floats("weights")
        if weights.shape[-1] != JOINT_COUNT:
            model = OTHER_MODELS.get(weights.shape[-1], "another model")
            raise InputError(
                f"{path} has {weights.shape[-1]} joints, so it is {model}; SMPL-X has {JOINT_COUNT}. "
                "Use SMPLX_NEUTRAL.npz from https://smpl-x.is.tue.mpg.de."
            )
        directions = floats("shapedirs")
        first_expression = 300 if directions.shape[-1] >= 400 else SHAPE_COUNT
        kept = [*range(SHAPE_COUNT), *range(first_expression, first_expression + EXPRESSION_COUNT)]
        if directions.shape[-1] < len(kept):
            raise ValueError(f"it has {directions.shape[-1]} shape directions, not 20 or 400")
        pose_dirs = floats("posedirs") if "posedirs" in arrays else torch.zeros(1)
        skin = Skin(
            floats("v_template"), directions[..., kept], pose_dirs if pose_dirs.any() else None, weights
        )
        faces, regressor = integers("f"), floats("J_regressor")
        # Row 0 of the jaw line's table is the view from the front.
        landmark_faces = torch.cat([integers("dynamic_lmk_faces_idx")[0], integers("lmk_faces_idx")])
        return Body(
            path=path,
            skin=skin,
            faces=faces,
            rest_joints=regressor @ skin.template,
            joint_blend_dirs=einsum(regressor, skin.blend_dirs, "j v, v x k -> j x k"),
            landmark_vertices=faces[landmark_faces],
            landmark_weights=torch.cat([floats("dynamic_lmk_bary_coords")[0], floats("lmk_bary_coords")]),
        )
