"""The terms that say what is likely: priors on pose, place, shape and camera; limits; unseen and upright."""

from collections.abc import Iterator

import torch
from jaxtyping import Float
from torch import Tensor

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
    by_column,
)
from spoken2sign.keypoints import record

CHEST = JOINTS["spine3"]
SPINE = range(HINGE_INDEX["spine2_turn"] + 1)
USUAL_NEARNESS = 0.38  # a camera 2.6 m away
# Neighbouring frames repeat each other's errors, so a clip's priors count again in every frame, by this much.
CLIP_SHARE = 1.0
LIMIT_SPREAD, UNSEEN_SPREAD, UPRIGHT_SPREAD = 0.05, 0.08, 0.03  # radians
SPACE_SPREAD = 0.07  # metres
PRIOR_IN_GAP = 0.05  # so that a short gap is bridged straight, not by way of the usual pose

LOW, REST, HIGH = (by_column((ANGLES, hinge_radians(field))) for field in ("low", "rest", "high"))
IS_HINGE = by_column((ANGLES, 1.0))


def bounds(weights: Weights) -> tuple[Float[Tensor, "columns"], Float[Tensor, "columns"]]:
    slack = torch.where(IS_HINGE * weights.limits > 0, 0.04, torch.inf)
    low, high = LOW - slack, HIGH + slack
    low[NEARNESS], high[NEARNESS] = 0.05, 1.4
    low[SHAPE], high[SHAPE] = -4, 4
    return low, high


def smoothness(rig: Rig, weight: float) -> Smoothness:
    own = rig.free_columns[rig.free_columns < ORIENTATION.start]
    pace = by_column(
        (TRUNK, 0.008), (SPINE, 0.004), (SLIDE, [0.002, 0.001, 0.001]),
        *((arm, 0.03) for arm in ARMS), *((arm[:2], 0.008) for arm in ARMS),
        *((wrist, 0.06) for wrist in WRISTS), *((fingers, 0.07) for fingers in FINGERS),
    ).to(own.device)[own]  # fmt: skip
    return Smoothness(SPEED * pace, BEND * pace, weight)


SPEED, BEND = 2.0, 1.0


class PoseTerms:
    """Every term on the state's own values."""

    def __init__(self, rig: Rig, evidence: Evidence, prior: Prior, weights: Weights) -> None:
        device, free = rig.free_columns.device, rig.free
        anchors = by_column(
            (SPINE, weights.upright / UPRIGHT_SPREAD**2),
            (SLIDE, torch.tensor([0.15, 0.15, 0.05]) ** -2),
            (ORIENTATION, CLIP_SHARE * torch.tensor([0.2, 0.04, 0.1]) ** -2),
            (SHAPE, CLIP_SHARE * weights.shape),
            (CAMERA, [0, 0, 1, CLIP_SHARE / 0.15**2]),
        )
        anchored_at = by_column((CAMERA, [0, 0, 0, USUAL_NEARNESS]))
        rows = (anchors, anchored_at, LOW, REST, HIGH, IS_HINGE * weights.limits / LIMIT_SPREAD**2)
        self.anchors, self.anchored_at, self.low, self.rest, self.high, self.limits = (
            row[free].to(device) for row in rows
        )
        unseen = torch.nn.functional.pad(evidence.unseen, (0, COLUMN_COUNT - ANGLES.stop))
        self.unseen = unseen[:, free] * weights.unseen / UNSEEN_SPREAD**2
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
                    self.mixtures.append((mixture, place, weights.pose * weight))

    def __call__(self, posed: Posed, frames: Tensor) -> Iterator[Cost]:
        values = posed.state[:, posed.rig.free_columns]
        yield Springs(values - self.anchored_at, self.anchors)
        yield Springs(values - self.rest, self.unseen[frames])
        (over, rising), (under, falling) = beyond(values - self.high, 0.03), beyond(self.low - values, 0.03)
        yield Springs(over - under, self.limits, rising + falling)
        for mixture, place, weight in self.mixtures:
            yield MixtureCost(mixture, values[:, place], place, weight[frames])


def signing_depth(height: Tensor) -> tuple[Tensor, Tensor]:
    """How far in front of the shoulders a wrist usually is at a height above them, and the slope of that."""
    raised, at_face = ((height + 0.40) / 0.05).sigmoid(), ((height - 0.1) / 0.06).sigmoid()
    return 0.26 * raised - 0.1 * at_face, 0.26 / 0.05 * raised * (1 - raised) - 0.1 / 0.06 * at_face * (
        1 - at_face
    )


class SpaceTerm:
    """Wrists hang beside the body, and rise in front of it."""

    def __init__(self, rig: Rig, shoulders: Float[Tensor, "3"], weight: float) -> None:
        """`shoulders` is their midpoint in the chest's frame."""
        self.wrists, self.weight = rig.sites(record.WRISTS), weight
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

        return Rows((wrists[..., 2] - usual) / SPACE_SPREAD, jacobian, self.weight)
