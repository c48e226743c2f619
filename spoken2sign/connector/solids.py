"""Simple shapes for the hands, trunk and head, to tell quickly how deep one is in another."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.layout import FINGERS, FINGERTIP_VERTICES, JOINTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.motion import JOINT_COUNT, Motion

SLICE_HEIGHT = 0.02  # metres
# The joint that each solid follows, and the joints whose skin it holds.
PARTS = {
    "spine2": "pelvis left_hip right_hip spine1 spine2 spine3 left_collar right_collar neck",
    "head": "head jaw",
}


class Posed(NamedTuple):
    hands: Float[Tensor, "*batch 2 balls 3"]  # left, then right; ball 0 is the wrist
    shoulders: Float[Tensor, "*batch 2 3"]
    part_rotmats: Float[Tensor, "*batch parts 3 3"]
    part_origins: Float[Tensor, "*batch parts 3"]

    def unflatten(self, count: int) -> Posed:
        return Posed(*(field.unflatten(0, (count, -1)) for field in self))


@dataclass(frozen=True)
class Stack:
    """Level slices, each a rounded box, relative to the joint that carries them."""

    bottom: float
    slices: Float[Tensor, "slices 3"]  # half width, half depth and the centre's z

    @classmethod
    def around(cls, points: Float[np.ndarray, "points 3"]) -> Stack:
        bottom = float(points[:, 1].min())
        rows = []
        for height in np.arange(bottom, points[:, 1].max(), SLICE_HEIGHT):
            apart = np.abs(points[:, 1] - height)
            x, _, z = points[apart <= max(0.75 * SLICE_HEIGHT, np.partition(apart, 16)[16])].T
            rows.append((np.abs(x).max(), np.ptp(z) / 2, (z.max() + z.min()) / 2))
        return cls(bottom, torch.tensor(np.array(rows, dtype=np.float32)))

    def depth(self, points: Float[Tensor, "*batch 3"]) -> Float[Tensor, "*batch"]:
        """Metres below the surface, roughly; negative outside."""
        x, y, z = points.unbind(-1)
        height, top = y - self.bottom, len(self.slices) - 1
        half_width, half_depth, centre = self.slices[
            (height / SLICE_HEIGHT).round().clamp(0, top).long()
        ].unbind(-1)
        x, z = x.abs() + 1e-5, (z - centre).abs()
        # The share of the way from the middle to the surface.
        share = ((x / half_width) ** 3 + (z / half_depth) ** 3) ** (1 / 3)
        sideways = torch.hypot(x, z) * (1 / share - 1)
        return torch.minimum(sideways, torch.minimum(height, (top + 1) * SLICE_HEIGHT - height))


class Solids:
    def __init__(self, body: Body) -> None:
        self.body = body
        owners, vertices = body.skin.weights.argmax(1).numpy(), body.skin.template.numpy()
        self.part_joints = [JOINTS[joint] for joint in PARTS]
        self.stacks = [
            Stack.around(vertices[np.isin(owners, [JOINTS[name] for name in names.split()])] - origin)
            for names, origin in zip(PARTS.values(), body.rest_joints[self.part_joints].numpy(), strict=True)
        ]
        self._last_bones = [JOINTS[f"{side}_{finger}3"] for side in SIDES for finger in FINGERS]
        tips = body.skin.template[[tip for side in SIDES for tip in FINGERTIP_VERTICES[side]]]
        self._tips = (tips - body.rest_joints[self._last_bones])[..., None]
        balls = [_balls(side) for side in SIDES]
        self.radii = torch.tensor([radius for *_, radius in balls[0]])
        self._mixing = torch.zeros(2, len(self.radii), JOINT_COUNT + len(tips))
        for side, hand in enumerate(balls):
            for ball, (start, end, share, _) in enumerate(hand):
                self._mixing[side, ball, start], self._mixing[side, ball, end] = 1 - share, share
        # How far each ball goes when the hand is moved and the elbow is not.
        self.following = 1 - self._mixing[0, :, JOINTS["left_elbow"]]
        arm = body.rest_joints[[JOINTS[f"left_{part}"] for part in ("shoulder", "elbow", "wrist")]]
        self.arm_length = float(arm.diff(dim=0).norm(dim=1).sum())

    def pose(self, motion: Motion) -> Posed:
        rotmats, joints, _ = self.body.skeleton(motion)
        tips = joints[:, self._last_bones] + (rotmats[:, self._last_bones] @ self._tips)[..., 0]
        hands = (self._mixing.flatten(0, 1) @ torch.cat([joints, tips], dim=1)).unflatten(1, (2, -1))
        shoulders = joints[:, [JOINTS[f"{side}_shoulder"] for side in SIDES]]
        return Posed(hands, shoulders, rotmats[:, self.part_joints], joints[:, self.part_joints])

    def depth_in_body(
        self, balls: Float[Tensor, "*batch balls 3"], posed: Posed
    ) -> Float[Tensor, "*batch balls"]:
        depths = [
            stack.depth(
                (balls - posed.part_origins[..., part, None, :]) @ posed.part_rotmats[..., part, :, :]
            )
            for part, stack in enumerate(self.stacks)
        ]
        return torch.maximum(*depths) + self.radii

    def depth_in_hand(
        self, balls: Float[Tensor, "*batch balls 3"], other: Float[Tensor, "*batch balls 3"]
    ) -> Float[Tensor, "*batch balls"]:
        return self.radii - (torch.cdist(balls, other) - self.radii).amin(-1)


solids_of = cache(Solids)


def _balls(side: str) -> list[tuple[int, int, float, float]]:
    """Two points, how far between them each ball lies, and its radius. Points from 55 on are fingertips."""
    wrist, elbow = JOINTS[f"{side}_wrist"], JOINTS[f"{side}_elbow"]
    balls = [(wrist, elbow, 0.0, 0.024), (wrist, elbow, 0.2, 0.028), (wrist, elbow, 0.42, 0.033)]
    for number, finger in enumerate(FINGERS):
        first, tip = JOINTS[f"{side}_{finger}1"], JOINT_COUNT + SIDES.index(side) * len(FINGERS) + number
        balls += [(wrist, first, 0.55, 0.016), (first, first + 1, 0.0, 0.013), (first, first + 1, 0.55, 0.01)]
        balls += [(first + 1, first + 2, 0.0, 0.009), (first + 1, first + 2, 0.9, 0.008)]
        balls += [(first + 2, tip, 0.7, 0.007)]
    return balls
