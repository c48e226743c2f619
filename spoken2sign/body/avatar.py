"""The dressed mesh that is rendered and exported."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from spoken2sign.body.makeover import makeover
from spoken2sign.body.model import Body, Skin
from spoken2sign.body.outfit import Outfit, open_outfit
from spoken2sign.body.palette import PALM, SHIRTS, parse_color, parse_skin
from spoken2sign.motion import SHAPE_COUNT, Motion

JOINTS_PER_VERTEX = 4
LEAST_CONTRAST = 2.5  # of hands against the shirt, as a WCAG ratio
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True, eq=False)
class Avatar:
    """One mesh in the rest pose, seen from outside only, with smooth normals."""

    body: Body
    betas: Float[Tensor, "10"]
    vertices: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    colors: Float[np.ndarray, "vertices 3"]  # linear RGB
    gloss: Float[np.ndarray, "vertices"]  # 0 for cloth, 1 for the wet eye
    joint_indices: Int[np.ndarray, "vertices 4"]
    joint_weights: Float[np.ndarray, "vertices 4"]
    morphs: Float[np.ndarray, "10 vertices 3"]  # one for each expression direction
    pose_morphs: Float[np.ndarray, "correctives vertices 3"]  # SMPL-X's 486; the open body has none
    joints: Float[np.ndarray, "55 3"]

    @classmethod
    def dress(cls, body: Body, skin: str = "medium", betas: Float[Tensor, "10"] | None = None) -> Self:
        outfit, pose_morphs = _outfit(body)
        betas = torch.zeros(SHAPE_COUNT) if betas is None else betas.detach().cpu().float()
        shapes, expressions = np.split(outfit.blend_dirs, [SHAPE_COUNT], axis=-1)
        weights, indices = torch.from_numpy(outfit.weights).topk(JOINTS_PER_VERTEX)
        return cls(
            body=body,
            betas=betas,
            vertices=outfit.vertices + shapes @ betas.numpy(),
            faces=outfit.faces,
            colors=np.einsum("vdc,dc->vc", outfit.tints, _dyes(skin)).clip(0, 1).astype(np.float32),
            gloss=outfit.gloss,
            joint_indices=torch.where(weights > 0, indices, 0).int().numpy(),
            joint_weights=(weights / weights.sum(1, keepdim=True)).numpy(),
            morphs=np.ascontiguousarray(expressions.transpose(2, 0, 1)),
            pose_morphs=pose_morphs,
            joints=(body.rest_joints + body.joint_blend_dirs[..., :SHAPE_COUNT] @ betas).numpy(),
        )

    def pose(self, motion: Motion) -> Float[np.ndarray, "frames vertices 3"]:
        """Posed by skinning alone, as a glTF player does it, in the shape that it was dressed in."""
        motion = replace(motion, betas=self.betas)
        outfit = _outfit(self.body)[0]
        weights = np.zeros_like(outfit.weights)
        np.add.at(weights, (np.arange(len(weights))[:, None], self.joint_indices), self.joint_weights)
        template, blend_dirs = torch.from_numpy(outfit.vertices), torch.from_numpy(outfit.blend_dirs)
        skin = Skin(template, blend_dirs, None, torch.from_numpy(weights))
        return skin.pose(motion, self.body.skeleton(motion)).numpy()


@cache
def _outfit(body: Body) -> tuple[Outfit, Float[np.ndarray, "correctives vertices 3"]]:
    if body.has_named_expressions:
        outfit, pose_dirs = open_outfit(), None
    else:
        outfit, anchors = makeover(body)
        pose_dirs = None if body.skin.pose_dirs is None else body.skin.pose_dirs.numpy()[anchors]
    if pose_dirs is None:
        pose_dirs = np.zeros((len(outfit.vertices), 3, 0), np.float32)
    return outfit, np.ascontiguousarray(pose_dirs.transpose(2, 0, 1))


def _dyes(skin: str) -> Float[np.ndarray, "4 3"]:
    """The colours that an outfit's tints multiply."""
    srgb = np.array([parse_skin(skin), *map(parse_color, (PALM, *SHIRTS))]) / 255
    tone, palm, *shirts = np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
    contrasts = (tone @ LUMINANCE + 0.05) / (np.array(shirts) @ LUMINANCE + 0.05)
    shirt = shirts[np.argmax(np.maximum(contrasts, 1 / contrasts) >= LEAST_CONTRAST)]
    # Palms and nails are paler than the back of the hand, which also shows which way a hand faces.
    return np.stack([tone, np.sqrt(tone * palm), shirt, np.ones(3)])
