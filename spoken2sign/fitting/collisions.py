"""Interpenetration and contact. A hand is a cluster of spheres; torso and head are reliefs of their front.

One camera leaves depth open, so a relief pushes a hand the right way, forwards, however deep it starts.
"""

from dataclasses import dataclass
from functools import cache

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.fitting.costs import Rows, beyond
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.picture_terms import HAND_POINTS
from spoken2sign.fitting.rig import Posed, Rig
from spoken2sign.fitting.timeline import Timeline
from spoken2sign.keypoints.record import NOSE

# Metres: the flesh around each of a hand's keypoints.
RADII = torch.tensor([0.022, 0.018, 0.012, 0.009, 0.002] + [0.013, 0.009, 0.007, 0.002] * 4)
# More spheres, as (from, to, share of the way): along each finger's first bone, and over the palm.
BETWEEN = [(n, n + 1, 0.5) for n in (1, 2, 5, 9, 13, 17)] + [
    (0, n, share) for n in (5, 9, 13, 17) for share in (0.4, 0.7)
]
PRESS_SPREAD, TOUCH_SPREAD, BODY_TOUCH_SPREAD = 0.004, 0.008, 0.025
TOUCH_REACH = 0.12  # hands farther apart than this in depth are taken to pass each other
TANGLED = 0.03
BEHIND = 0.06  # a hand much deeper than this is taken to be beside or behind the body
CHEST_REACH = 0.09  # most hands over the chest are well in front of it
FACE_RADII = (0.085, 0.11)  # about the nose, across and up
SOFTNESS = 0.002  # of the nearest gap: points within about this of it share the push
SURFACES = {
    # The joints whose skin it is, the cell size, and the radius that rounds its edge.
    "spine3": ("pelvis left_hip right_hip spine1 spine2 spine3 neck left_collar right_collar", 0.011, 0.008),
    "head": ("head jaw", 0.006, 0.005),
}
RELIEF_CELLS = 72


@dataclass(frozen=True)
class Relief:
    """The depth of a part's front, in its joint's frame. It falls away beyond the outline."""

    joint: int
    corner: Float[Tensor, "2"]
    cell: float
    patches: Float[Tensor, "cells 3 3"]  # the depths around each cell

    def depth(self, xy: Float[Tensor, "*batch 2"]) -> tuple[Tensor, Tensor, Tensor]:
        """And its slopes along x and y. A quadratic spline, so that the slopes have no jumps."""
        grid = ((xy - self.corner) / self.cell - 0.5).clamp(0, RELIEF_CELLS - 1.001)
        cells = grid.detach().floor()
        index = (cells[..., 0] * (RELIEF_CELLS - 1) + cells[..., 1]).long()
        patches = self.patches.index_select(0, index.flatten()).permute(1, 2, 0).contiguous()
        x, y = (grid - cells).flatten(0, -2).T
        across, along_x = _spline(patches, x)
        depth, along_y = _spline(across, y)
        along_x = _spline(along_x, y)[0]
        return depth.view_as(index), along_x.view_as(index) / self.cell, along_y.view_as(index) / self.cell


def _spline(knots: Tensor, share: Tensor) -> tuple[Tensor, Tensor]:
    before, after = knots[1] - knots[0], knots[2] - knots[1]
    return knots[1] + (after * share.square() - before * (1 - share).square()) / 2, before.lerp(after, share)


@cache
@torch.inference_mode(False)
def reliefs(body: Body, device: torch.device) -> list[Relief]:
    found = []
    for name, (skins, cell, rounding) in SURFACES.items():
        own = body.skin.weights[:, [JOINTS[skin] for skin in skins.split()]].sum(1) > 0.5
        triangles = body.skin.template[body.faces[own[body.faces].all(1)]]
        vertices = torch.cat([body.skin.template[own], triangles.mean(1)]) - body.rest_joints[JOINTS[name]]
        vertices = vertices[vertices[:, 2] > vertices[:, 2].min() + 0.06]  # the back is hidden
        corner = torch.tensor([0, -0.12 if name == "spine3" else 0.03]) - cell * RELIEF_CELLS / 2
        lines = corner[:, None] + cell * torch.arange(RELIEF_CELLS + 1)
        across, up = (lines[..., None] - vertices.T[:2, None]).square() / (2 * rounding)
        front = torch.stack([(vertices[:, 2] - column - up).amax(1) for column in across]).clamp(min=-0.6)
        patches = front.unfold(0, 3, 1).unfold(1, 3, 1).flatten(0, 1).contiguous()
        found.append(Relief(JOINTS[name], corner.to(device), cell, patches.to(device)))
    return found


def _sphere_mixing() -> Float[Tensor, "spheres 21"]:
    each = torch.eye(21)
    return torch.cat(
        [each, torch.stack([each[start].lerp(each[end], share) for start, end, share in BETWEEN])]
    )


def hand_gaps(hands: Float[Tensor, "frames 2 21 axes"]) -> Float[Tensor, "frames spheres spheres"]:
    """Between the surfaces of the left hand's spheres and the right's; in the picture, given two axes."""
    mixing = _sphere_mixing().to(hands)
    left, right = (mixing @ (hands - hands[:, :1, :1])).unbind(1)
    radii = mixing @ RADII.to(hands)
    return torch.cdist(left, right, compute_mode="use_mm_for_euclid_dist") - (radii[:, None] + radii)


def lasting(signal: Float[Tensor, "frames ..."], timeline: Timeline) -> Float[Tensor, "frames ..."]:
    """Averaged over three frames, so that a hand which only flies past counts for little."""
    return signal[timeline.neighbours(1)].mean(1).square()


def over_face(evidence: Evidence, margin: float = 1.0) -> Float[Tensor, "frames 2"]:
    """How surely each hand overlaps the face, grown by the factor `margin`, in the picture."""
    from_nose = evidence.points[:, HAND_POINTS, :2] - evidence.points[:, None, None, NOSE, :2]
    nearest = (from_nose / from_nose.new_tensor(FACE_RADII)).norm(dim=-1).amin(2)
    seen = evidence.hands_seen * (evidence.confidence[:, NOSE, None] > 0)
    return ((margin - nearest) / 0.08).clamp(min=-12).sigmoid() * seen


def touching_in_picture(evidence: Evidence, doubt: Float[Tensor, "frames"]) -> Float[Tensor, "frames 5"]:
    """How surely the hands meet, and each rests on the chest, and on the face."""
    hands, seen = evidence.points[:, HAND_POINTS, :2], evidence.hands_seen
    [gaps] = evidence.timeline.gathered(lambda frames: [hand_gaps(hands[frames]).amin((1, 2))])
    together = ((0.012 - gaps) / 0.004).clamp(min=-12).sigmoid() * seen.all(1)
    on_face = over_face(evidence)
    together, on_body = (
        lasting(sure, evidence.timeline) for sure in (together, torch.cat([seen, on_face], dim=1))
    )
    return torch.cat([together[:, None], on_body * doubt[:, None]], dim=1)


class Collisions:
    def __init__(
        self,
        rig: Rig,
        body: Body,
        penetration: float,
        touching: Float[Tensor, "frames 5"],
        doubt: Float[Tensor, "frames"],
    ) -> None:
        """`touching` weighs contact between the hands, then of each with the chest, and with the face."""
        device = touching.device
        self.reliefs, self.penetration, self.touching = reliefs(body, device), penetration, touching
        self.reach = doubt.clamp(max=1).sqrt()[:, None]  # the surer the depth, the less far contact may pull
        self.hands = torch.stack([rig.sites(hand) for hand in HAND_POINTS])
        self.radii, self.mixing = RADII.to(device), _sphere_mixing().to(device)
        # For the pair of hands, then each hand against the torso and the head: once to push and once to pull.
        self.signs = touching.new_tensor(
            [-1 / PRESS_SPREAD] * 5 + [1 / TOUCH_SPREAD] + [1 / BODY_TOUCH_SPREAD] * 4
        )
        self.ranges = touching.new_tensor(
            [TANGLED, *[BEHIND] * 4, TOUCH_REACH, *[CHEST_REACH] * 2, *[TOUCH_REACH] * 2]
        )

    def __call__(self, posed: Posed, frames: Tensor) -> Rows:
        hands, sites = posed.points[:, self.hands], self.hands.flatten()
        found = [
            self._between_hands(hands),
            *(self._against(relief, posed, hands) for relief in self.reliefs),
        ]
        gaps = torch.cat([gap for gap, _ in found], dim=1)
        residuals, slope = beyond(gaps.repeat(1, 2) * self.signs, 0.5)

        def jacobian(factor: Tensor) -> Tensor:
            bones = [None, *(posed.rig.joint_site[relief.joint] for relief in self.reliefs)]
            rows = [
                posed.gradient(sites, forces, bone) for (_, forces), bone in zip(found, bones, strict=True)
            ]
            return torch.cat(rows * 2, dim=1) * (factor * slope * self.signs)[..., None]

        weight = torch.cat([torch.full_like(gaps, self.penetration), self.touching[frames]], dim=1)
        ranges = torch.where(self.signs > 0, self.reach[frames], 1) * self.ranges
        return Rows(residuals, jacobian, weight, ranges * self.signs.abs())

    def _between_hands(
        self, hands: Tensor
    ) -> tuple[Float[Tensor, "frames 1"], Float[Tensor, "frames 1 42 3"]]:
        """The gap, and its gradient at each of the hands' points."""
        gaps, radii = hand_gaps(hands), self.mixing @ self.radii
        gap, shares = _soft_least(gaps.flatten(1))
        pulls = shares.view_as(gaps) / (gaps + radii[:, None] + radii).clamp(min=1e-3)
        left, right = (self.mixing @ hands).unbind(1)
        forces = [
            pulls.sum(2)[..., None] * left - pulls @ right,
            pulls.sum(1)[..., None] * right - pulls.mT @ left,
        ]
        return gap[:, None], torch.cat([self.mixing.T @ force for force in forces], dim=1)[:, None]

    def _against(
        self, relief: Relief, posed: Posed, hands: Tensor
    ) -> tuple[Float[Tensor, "frames 2"], Float[Tensor, "frames 2 42 3"]]:
        place, rotation = posed.frame(relief.joint)
        local = ((hands.flatten(1, 2) - place) @ rotation).view_as(hands)
        depth, along_x, along_y = relief.depth(local[..., :2])
        gaps, shares = _soft_least(local[..., 2] - depth - self.radii)
        forces = (
            torch.stack([-along_x * shares, -along_y * shares, shares], dim=-1).flatten(1, 2) @ rotation.mT
        )
        return gaps, forces[:, None] * torch.eye(2).to(forces).repeat_interleave(21, dim=1)[..., None]


def _soft_least(gaps: Tensor) -> tuple[Tensor, Tensor]:
    """The least, and each one's share in it. Picking one would let rounding choose, and move a hand."""
    least = gaps.detach().amin(-1, keepdim=True)
    nearness = ((least - gaps) / SOFTNESS).clamp(min=-20).exp()
    total = nearness.sum(-1, keepdim=True)
    return (least - SOFTNESS * total.log())[..., 0], nearness / total
