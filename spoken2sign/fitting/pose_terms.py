"""The terms that say what is likely: priors on pose, place, shape and camera; limits; unseen and upright."""

from collections.abc import Iterator

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from spoken2sign.body.anatomy import HINGE_INDEX, hinge_radians
from spoken2sign.body.layout import JOINTS
from spoken2sign.fitting.costs import Cost, Rows, Springs, beyond
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.prior import PARTS, MixtureCost, Prior
from spoken2sign.fitting.rig import Posed, Rig
from spoken2sign.fitting.settings import Weights
from spoken2sign.fitting.smoothness import Smoothness
from spoken2sign.fitting.state import (
    ANGLES,
    ARMS,
    CAMERA,
    COLUMN_COUNT,
    FINGERS,
    NEARNESS,
    ORIENTATION,
    SHAPE,
    SLIDE,
    TRUNK,
    WRISTS,
    YAW,
    by_column,
)
from spoken2sign.keypoints import record

CHEST = JOINTS["spine3"]
SPINE = range(HINGE_INDEX["spine2_turn"] + 1)
USUAL_NEARNESS = 0.38  # a camera 2.6 m away
# Neighbouring frames repeat each other's errors, so a clip's priors count again in every frame.
ORIENTATION_SPREAD, SHAPE_SPREAD, NEARNESS_SPREAD = [0.04, 0.04, 0.1], 0.75, 0.28
SLIDE_SPREAD = [0.15, 0.15, 0.05]  # metres
UNSEEN_SPREAD, UPRIGHT_SPREAD = 0.08, 0.03  # radians
POSE_SHARE, SPACE_SHARE = 0.3, 0.3  # a pose lasts several frames, and each of them counts its prior
SPACE_SPREAD = 0.07  # metres
PRIOR_IN_GAP = 0.05  # so that a short gap is bridged straight, not by way of the usual pose

REST = by_column((ANGLES, hinge_radians("rest")))
IS_HINGE = by_column((ANGLES, 1.0))
LIMIT_SPREAD = by_column((range(COLUMN_COUNT), 0.02), *((fingers, 0.05) for fingers in FINGERS))
# The change in speed to expect from one frame to the next. Later entries override earlier ones.
PACE = by_column(
    (TRUNK, 0.008),
    (SPINE, 0.004),
    (SLIDE, [0.002, 0.001, 0.001]),
    *((arm, 0.03) for arm in ARMS),
    *((arm[:2], 0.014) for arm in ARMS),
    *((wrist, 0.11) for wrist in WRISTS),
    *((fingers, 0.12) for fingers in FINGERS),
)


def bounds(prior: Prior, weights: Weights) -> tuple[Float[Tensor, "columns"], Float[Tensor, "columns"]]:
    slack = torch.where(IS_HINGE * weights.limits > 0, 0.07, torch.inf)
    low, high = by_column((ANGLES, prior.limits[0])) - slack, by_column((ANGLES, prior.limits[1])) + slack
    low[NEARNESS], high[NEARNESS] = 0.05, 1.4
    low[SHAPE], high[SHAPE] = -4, 4
    return low, high


def smoothness(rig: Rig, weight: float) -> Smoothness:
    own = rig.free_columns[rig.free_columns < ORIENTATION.start]
    pace = PACE.to(own.device)[own]
    return Smoothness(2 * pace, pace, weight)


class PoseTerms:
    """Every term on the state's own values."""

    def __init__(
        self, rig: Rig, evidence: Evidence, prior: Prior, weights: Weights, doubt: Float[Tensor, "frames"]
    ) -> None:
        device, free = rig.free_columns.device, rig.free
        stance = by_column(
            (SPINE, weights.upright / UPRIGHT_SPREAD**2),
            (SLIDE, torch.tensor(SLIDE_SPREAD) ** -2),
            (ORIENTATION, torch.tensor(ORIENTATION_SPREAD) ** -2),
        )
        build = by_column((SHAPE, weights.shape / SHAPE_SPREAD**2), (CAMERA, [0, 0, 1, NEARNESS_SPREAD**-2]))
        anchors = stance.to(device) + build.to(device) * (1 + 3 * doubt[:, None])
        anchored_at = torch.zeros_like(anchors)
        anchored_at[:, NEARNESS], anchored_at[:, YAW] = USUAL_NEARNESS, evidence.turn
        anchors[:, YAW] = (ORIENTATION_SPREAD[0] + 0.4 * evidence.turn.abs()) ** -2
        unseen = pad(evidence.unseen, (0, COLUMN_COUNT - ANGLES.stop))
        self.anchors, self.anchored_at = anchors[:, free], anchored_at[:, free]
        self.unseen = unseen[:, free] * weights.unseen / UNSEEN_SPREAD**2
        low, high = (by_column((ANGLES, limit)) for limit in prior.limits)
        rows = (low, REST, high, IS_HINGE * weights.limits / LIMIT_SPREAD**2)
        self.low, self.rest, self.high, self.limits = (row[free].to(device) for row in rows)
        self.mixtures = []
        for name, sides in PARTS.items():
            for side, hinges in enumerate(sides):
                if place := rig.place(hinges):
                    mixture = prior.mixtures[name].marginal(
                        [hinge - hinges.start for hinge in free[place]], device
                    )
                    weight = 1 - unseen[:, hinges.start] * min(1, weights.unseen)
                    if name == "hand":
                        weight = weight * torch.where(evidence.hands_seen[:, side], 1, PRIOR_IN_GAP)
                    self.mixtures.append((mixture, place, POSE_SHARE * weights.pose * doubt * weight))

    def __call__(self, posed: Posed, frames: Tensor) -> Iterator[Cost]:
        values = posed.state[:, posed.rig.free_columns]
        yield Springs(values - self.anchored_at[frames], self.anchors[frames])
        yield Springs(values - self.rest, self.unseen[frames])
        (over, rising), (under, falling) = beyond(values - self.high, 0.03), beyond(self.low - values, 0.03)
        yield Springs(over - under, self.limits, rising + falling)
        for mixture, place, weight in self.mixtures:
            yield MixtureCost(mixture, values[:, place], place, weight[frames])


def signing_depth(height: Tensor) -> tuple[Tensor, Tensor]:
    """How far in front of the shoulders a wrist usually is at a height above them, and the slope of that."""
    # Two soft steps, at the waist and at the chin: their heights, their widths, and the depth that they add.
    middle, width, rise = height.new_tensor([[-0.38, 0.1], [0.055, 0.06], [0.25, -0.08]])
    steps = ((height[..., None] - middle) / width).sigmoid()
    return (steps * rise).sum(-1), (steps * (1 - steps) * rise / width).sum(-1)


class SpaceTerm:
    """Wrists hang beside the body, and rise in front of it."""

    def __init__(self, rig: Rig, shoulders: Float[Tensor, "3"], weight: Float[Tensor, "frames"]) -> None:
        """`shoulders` is their midpoint in the chest's frame."""
        self.wrists, self.weight = rig.sites(record.WRISTS), SPACE_SHARE * weight[:, None]
        self.shoulders, self.chest = (
            shoulders.to(self.wrists.device),
            self.wrists.new_full((2,), rig.joint_site[CHEST]),
        )

    def __call__(self, posed: Posed, frames: Tensor) -> Rows:
        chest, rotation = posed.frame(CHEST)
        wrists = (posed.points[:, self.wrists] - chest) @ rotation - self.shoulders
        usual, slope = signing_depth(wrists[..., 1])

        def jacobian(factor: Tensor) -> Tensor:
            directions = rotation[:, None, :, 2] - slope[..., None] * rotation[:, None, :, 1]
            return posed.jacobian(self.wrists, directions * factor[..., None] / SPACE_SPREAD, self.chest)

        return Rows((wrists[..., 2] - usual) / SPACE_SPREAD, jacobian, self.weight[frames])
