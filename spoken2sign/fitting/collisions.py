"""Interpenetration and contact. A hand is a cluster of spheres; torso and head are reliefs of their front.

One camera leaves depth open, so a relief pushes a hand the right way, forwards, however deep it starts.
"""

from collections.abc import Iterator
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
from spoken2sign.fitting.rig import Posed, Rig, at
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
BEHIND = 0.06  # a hand much deeper than this is taken to be beside or behind the body
CHEST_REACH = 0.06  # most hands over the chest are well in front of it
FACE_RADII = (0.085, 0.11)  # about the nose, across and up
DEEPEST_PAIRS = 4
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
    patches: Float[Tensor, "cells 4"]  # a + bx + cy + dxy over each cell

    def depth(self, xy: Float[Tensor, "*batch 2"]) -> tuple[Tensor, Tensor, Tensor]:
        """And its slopes along x and y."""
        grid = (xy - self.corner) / self.cell
        cells = grid.detach().floor().clamp(0, RELIEF_CELLS - 1)
        x, y = (grid - cells).unbind(-1)
        index = (cells[..., 0] * RELIEF_CELLS + cells[..., 1]).long()
        a, b, c, d = self.patches.index_select(0, index.flatten()).T.reshape(4, *index.shape)
        along_x = b + d * y
        return a + along_x * x + c * y, along_x / self.cell, (c + d * x) / self.cell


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
        front[[0, 1, -2, -1]] = front[:, [0, 1, -2, -1]] = -0.6  # flat, so that nothing rises beyond the grid
        along_x = front.diff(dim=0)
        patches = [front[:-1, :-1], along_x[:, :-1], front.diff(dim=1)[:-1], along_x.diff(dim=1)]
        found.append(
            Relief(JOINTS[name], corner.to(device), cell, torch.stack(patches, -1).flatten(0, 1).to(device))
        )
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


def touching_in_picture(evidence: Evidence, doubt: Float[Tensor, "frames"]) -> Float[Tensor, "frames 5"]:
    """How surely the hands meet, and each rests on the chest, and on the face."""
    hands, seen = evidence.points[:, HAND_POINTS, :2], evidence.hands_seen
    [gaps] = evidence.timeline.gathered(lambda frames: [hand_gaps(hands[frames]).amin((1, 2))])
    together = ((0.012 - gaps) / 0.004).clamp(min=-12).sigmoid() * seen.all(1)
    from_nose = ((hands - evidence.points[:, None, None, NOSE, :2]) / hands.new_tensor(FACE_RADII)).norm(
        dim=-1
    )
    on_face = (
        ((1 - from_nose.amin(2)) / 0.08).clamp(min=-12).sigmoid()
        * seen
        * (evidence.confidence[:, NOSE, None] > 0)
    )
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
        self.ends = torch.tensor([(n, n, 0) for n in range(21)] + BETWEEN, device=device)

    def __call__(self, posed: Posed, frames: Tensor) -> Iterator[Rows]:
        hands, touching = posed.points[:, self.hands], self.touching[frames]
        yield self._between_hands(posed, hands, touching[:, :1], self.reach[frames])
        yield self._against_body(posed, hands, touching[:, 1:], self.reach[frames])

    def _between_hands(self, posed: Posed, hands: Tensor, touching: Tensor, reach: Tensor) -> Rows:
        nearest, partners = hand_gaps(hands.detach()).min(2)
        left = nearest.topk(DEEPEST_PAIRS, largest=False).indices
        left = torch.cat([left, left[:, :1]], dim=1)  # the nearest pair again, for contact
        pairs = torch.stack([left, partners.gather(1, left)], dim=1)
        mixing = self.mixing[pairs]
        apart = -(mixing @ hands).diff(dim=1)[:, 0]
        distance = apart.square().sum(-1).add(1e-8).sqrt()
        gaps = distance - (mixing @ self.radii).sum(1)
        sign = gaps.new_tensor([-1 / PRESS_SPREAD] * DEEPEST_PAIRS + [1 / TOUCH_SPREAD])
        residuals, slope = beyond(gaps * sign, 0.5)

        def jacobian(factor: Tensor) -> Tensor:
            # A sphere between two keypoints passes its push on to both.
            ends = self.ends[pairs].transpose(1, 2)
            sites = self.hands.flatten()[ends[..., :2].long() + self.hands.new_tensor([[0], [21]])]
            shares = torch.stack([1 - ends[..., 2], ends[..., 2]], dim=-1) * gaps.new_tensor([[1], [-1]])
            push = apart * (factor * slope * sign / distance)[..., None]
            directions = shares.flatten(2)[..., None] * push[:, :, None]
            return posed.jacobian(sites.flatten(1), directions.flatten(1, 2)).unflatten(1, (-1, 4)).sum(2)

        weight = torch.cat([torch.full_like(gaps[:, 1:], self.penetration), touching], dim=1)
        return Rows(
            residuals,
            jacobian,
            weight,
            torch.cat([torch.full_like(gaps[:, 1:], 4), reach * TOUCH_REACH / TOUCH_SPREAD], dim=1),
        )

    def _against_body(self, posed: Posed, hands: Tensor, touching: Tensor, reach: Tensor) -> Rows:
        """For each hand, the point nearest to the torso and to the head; once to push and once to pull."""
        found = []
        for relief in self.reliefs:
            place, rotation = posed.frame(relief.joint)
            local = ((hands.flatten(1, 2) - place) @ rotation).view_as(hands)
            depth, *slopes = relief.depth(local[..., :2])
            gaps, nearest = (local[..., 2] - depth - self.radii).min(2, keepdim=True)
            normals = torch.cat(
                [-slope.gather(2, nearest) for slope in slopes] + [torch.ones_like(gaps)], dim=-1
            )
            sites = at(self.hands[..., None], nearest[..., 0].T)[..., 0].T
            found.append(
                (
                    gaps[..., 0],
                    normals @ rotation.mT,
                    sites,
                    torch.full_like(sites, posed.rig.joint_site[relief.joint]),
                )
            )
        gaps, normals, sites, joints = (torch.cat(parts * 2, dim=1) for parts in zip(*found, strict=True))
        sign = gaps.new_tensor([-1 / PRESS_SPREAD] * 4 + [1 / BODY_TOUCH_SPREAD] * 4)
        residuals, slope = beyond(gaps * sign, 0.5)

        def jacobian(factor: Tensor) -> Tensor:
            return posed.jacobian(sites, normals * (factor * slope * sign)[..., None], joints)

        weight = torch.cat([torch.full_like(gaps[:, :4], self.penetration), touching], dim=1)
        reach = reach * gaps.new_tensor([BEHIND] * 4 + [CHEST_REACH] * 2 + [TOUCH_REACH] * 2)
        return Rows(residuals, jacobian, weight, reach * sign.abs())
