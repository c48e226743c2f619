"""Poses only the points that a fit needs, and gives their exact derivatives.

A hinge with axis a through t moves a point p at a × (p − t). A residual that grows along g at p therefore
changes at (p × g, g) · (a, t × a): a wrench times a twist. One matrix product gives every such entry, and a
mask keeps those where the hinge carries the point.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import pad

from spoken2sign.body.anatomy import HINGES, Anatomy
from spoken2sign.body.layout import PARENTS
from spoken2sign.body.model import Body
from spoken2sign.fitting.state import COLUMN_COUNT, ORIENTATION, SHAPE, SLIDE, State, part
from spoken2sign.motion import JOINT_COUNT, SHAPE_COUNT

ROOT_AXES = torch.eye(3)[[1, 0, 2]]


def keypoint_rest(body: Body) -> tuple[Float[Tensor, "133 3 21"], Float[Tensor, "133 55"]]:
    """Each keypoint at rest, then its 20 blend directions; and how much each joint carries it."""
    skin, mixing = body.keypoint_sources
    places = torch.cat([body.rest_joints, skin.template])[..., None]
    sources = torch.cat([places, torch.cat([body.joint_blend_dirs, skin.blend_dirs])], dim=-1)
    # A joint is not moved by its own turn, so its parent carries it.
    weights = torch.cat([torch.eye(JOINT_COUNT)[[0, *PARENTS[1:]]], skin.weights])
    return torch.tensordot(mixing, sources, 1), mixing @ weights


def _lineage(joint: int) -> list[int]:
    return [*_lineage(PARENTS[joint]), joint] if joint >= 0 else []


class Rig:
    """Sites are the given keypoints, in their order, and then the joints that carry them."""

    def __init__(
        self, body: Body, keypoints: Sequence[int], free: Sequence[int], device: torch.device
    ) -> None:
        self.keypoints, self.free = list(keypoints), list(free)
        rest, weights = keypoint_rest(body)
        carriers = weights[self.keypoints].argmax(1).tolist()
        joints = sorted({joint for carrier in carriers for joint in _lineage(carrier)})
        self.joint_site = {joint: len(carriers) + number for number, joint in enumerate(joints)}
        parents = carriers + [PARENTS[joint] for joint in joints]
        joint_rest = torch.cat([body.rest_joints[..., None], body.joint_blend_dirs], dim=-1)
        site_rest = torch.cat([rest[self.keypoints], joint_rest[joints]])
        bones = site_rest - pad(joint_rest, (0, 0, 0, 0, 0, 1))[parents]
        chains = torch.eye(len(parents))
        for site, parent in enumerate(parents):
            chains[site, [self.joint_site[joint] for joint in _lineage(parent)]] = 1

        # A turn's rotation is a constant, a sine and a cosine part. Turn 0 is the unmoved world.
        anatomy, last_turn = Anatomy(body), {-1: 0}
        self.turn_parents: list[int] = []
        columns, pivots, axes, parts = [], [], [], []
        for joint in joints:
            hinges = [(i, anatomy.axes[joint, h.slot]) for i, h in enumerate(HINGES) if h.joint == joint]
            hinges = hinges if joint else list(zip(ORIENTATION, ROOT_AXES, strict=True))
            last_turn[joint] = last_turn[PARENTS[joint]]
            for column, axis in hinges:
                base = anatomy.base_rotmats[joint] if column == hinges[-1][0] else torch.eye(3)
                along, across = torch.outer(axis, axis), torch.linalg.cross(torch.eye(3), axis[None])
                parts.append(torch.stack([along, across, torch.eye(3) - along]) @ base)
                self.turn_parents.append(last_turn[joint])
                columns.append(column), pivots.append(joint), axes.append(base.T @ axis)  # type: ignore[func-returns-value]
                last_turn[joint] = len(columns)
        self.last_turn = last_turn

        # A joint's site stands for all that is fixed to the joint, so its own hinges count.
        carried = torch.zeros(len(parents), COLUMN_COUNT + 1)
        for site, carrier in enumerate(carriers + joints):
            carried[
                site, [c for c, joint in zip(columns, pivots, strict=True) if joint in _lineage(carrier)]
            ] = 1
        part(carried, SLIDE).fill_(1)
        free_turns = [columns.index(column) if column in columns else len(columns) for column in self.free]
        slides = torch.zeros(COLUMN_COUNT + 1, 6)
        slides[SLIDE, 3:] = torch.eye(3)

        def put(values: Tensor | list[int]) -> Tensor:
            return torch.as_tensor(values).to(device)

        self.bones, self.chains = put(bones[..., : 1 + SHAPE_COUNT].contiguous()), put(chains)
        self.turn_columns, self.turn_parts = put(columns), put(torch.stack(parts).flatten(2))
        self.turn_axes, self.turn_pivots = put(torch.stack(axes)), put([self.joint_site[j] for j in pivots])
        self.bone_turns = put([last_turn[parent] for parent in parents])
        self.free_columns, self.free_turns = put(self.free), put([*free_turns, len(columns)])
        self.carried, self.slides = put(carried[:, [*self.free, -1]]), put(slides[[*self.free, -1]])

    def sites(self, keypoints: Sequence[int]) -> Int[Tensor, "sites"]:
        return self.free_columns.new_tensor([self.keypoints.index(keypoint) for keypoint in keypoints])

    def place(self, columns: range) -> slice | None:
        """Where the free ones among these columns are in the system."""
        found = [place for place, column in enumerate(self.free) if column in columns]
        return slice(found[0], found[-1] + 1) if found else None

    def pose(self, state: State) -> Posed:
        angles = state.T[self.turn_columns]
        waves = torch.stack([torch.ones_like(angles), angles.sin(), angles.cos()], dim=-1)
        rotmats = [torch.eye(3).to(state).expand(len(state), 3, 3)]
        for parent, turn in zip(
            self.turn_parents, (waves @ self.turn_parts).unflatten(-1, (3, 3)), strict=True
        ):
            rotmats.append(torch.bmm(rotmats[parent], turn))
        glob_rotmats = torch.stack(rotmats)
        bones = torch.bmm(glob_rotmats[self.bone_turns].flatten(1, 2), self.bones)
        places = (self.chains @ bones.flatten(1)).view(len(bones), len(state), 3, -1).transpose(0, 1)
        shape_dirs = places[..., 1:].contiguous()
        shaped = (part(state, SHAPE)[:, None] @ shape_dirs.flatten(1, 2).mT).view(len(state), -1, 3)
        return Posed(
            self, state, glob_rotmats, places[..., 0] + shaped + part(state, SLIDE)[:, None], shape_dirs
        )


@dataclass
class Posed:
    rig: Rig
    state: State
    glob_rotmats: Float[Tensor, "turns frames 3 3"]
    points: Float[Tensor, "frames sites 3"]
    shape_dirs: Float[Tensor, "frames sites 3 10"]

    def frame(self, joint: int) -> tuple[Float[Tensor, "frames 1 3"], Float[Tensor, "frames 3 3"]]:
        """A joint's place and rotation. `(points - place) @ rotation` is in its frame."""
        return self.points[:, self.rig.joint_site[joint], None], self.glob_rotmats[self.rig.last_turn[joint]]

    @cached_property
    def twists(self) -> Float[Tensor, "frames 6 free+1"]:
        rig = self.rig
        axes = torch.bmm(self.glob_rotmats[1:].flatten(1, 2), rig.turn_axes[..., None])
        axes = axes.view(len(axes), -1, 3).transpose(0, 1)
        twists = torch.cat([axes, torch.linalg.cross(self.points[:, rig.turn_pivots], axes)], dim=-1)
        return (pad(twists, (0, 0, 0, 1))[:, rig.free_turns] + rig.slides).mT.contiguous()

    def jacobian(
        self,
        sites: Int[Tensor, "rows"],
        directions: Float[Tensor, "frames rows 3"],
        against: Int[Tensor, "rows"] | None = None,
    ) -> Float[Tensor, "frames rows free+1"]:
        """Of residuals that grow as `sites` move along `directions`, relative to the bones of `against`."""
        wrenches = torch.cat([torch.linalg.cross(self.points[:, sites], directions), directions], dim=-1)
        carried = self.rig.carried[sites]
        rows = torch.bmm(wrenches, self.twists).mul_(
            carried if against is None else carried - self.rig.carried[against]
        )
        if shape := self.rig.place(SHAPE):
            dirs = self.shape_dirs.index_select(1, sites)
            dirs = dirs if against is None else dirs - self.shape_dirs[:, against]
            rows[..., shape] = (directions[..., None] * dirs).sum(2)
        return rows

    def gradient(
        self,
        sites: Int[Tensor, "sites"],
        forces: Float[Tensor, "frames rows sites 3"],
        against: int | None = None,
    ) -> Float[Tensor, "frames rows free+1"]:
        """The same, for residuals that each depend on all of `sites`."""
        points = self.points[:, None, sites].expand_as(forces)
        wrenches = torch.cat([torch.linalg.cross(points, forces), forces], dim=-1)
        carried, dirs = self.rig.carried[sites], self.shape_dirs[:, sites]
        if against is not None:
            carried, dirs = carried - self.rig.carried[against], dirs - self.shape_dirs[:, against, None]
        rows = ((wrenches.mT @ carried) * self.twists[:, None]).sum(2)
        if shape := self.rig.place(SHAPE):
            rows[..., shape] = forces.flatten(2) @ dirs.flatten(1, 2)
        return rows
