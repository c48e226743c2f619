"""Finds the smallest sidestep that keeps a hand clear of the body and the other hand on its way."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import normalize

from spoken2sign.connector.solids import Posed, Solids

MARGIN = 0.004  # metres: kept clear in passing, and forgiven where the signs themselves touch
SIZE_COST = 0.04  # a detour of 10 cm is worth it if it saves 4 mm of overlap

# For the left hand: x is outwards, y up and z forwards.
_DIRECTIONS = [(0, 0, 1), (1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1), (-1, 0, 0)]
_DIRECTIONS += [(1, 0, 1), (0, 1, 1), (0, -1, 1), (-1, 0, 1), (1, 1, 0), (1, -1, 0), (0, 1, -1)]
_SIZES = torch.tensor([0.02, 0.045, 0.08, 0.13])
_LEFT = torch.cat(
    [torch.zeros(1, 3), *(_SIZES[:, None, None] * normalize(torch.tensor(_DIRECTIONS).float()))]
)
CANDIDATES = torch.stack([_LEFT, _LEFT * torch.tensor([-1.0, 1.0, 1.0])])


def swell(times: Tensor) -> Tensor:
    """How much of a detour applies. It leads the eased path, so a hand lifts off before it sets out."""
    return (4 * times * (1 - times)).relu() ** 1.5


def find_detours(paths: Posed, times: Float[Tensor, "samples"], solids: Solids) -> Float[Tensor, "pairs 2 3"]:
    """Each hand's offset at the middle of each path. `paths` has the batch shape (pairs, samples)."""
    depths = torch.stack([_depths(paths.hands[:, :, side], paths, side, solids) for side in (0, 1)], dim=1)
    # Signs touch the body and the other hand, so the overlap at either end is no fault of the path.
    at_ends = depths.clamp(min=-2 * MARGIN)
    allowed = torch.lerp(at_ends[:, :, :1], at_ends[:, :, -1:], times[:, None]) + MARGIN
    travel = (paths.hands[:, -1] - paths.hands[:, 0]).norm(dim=-1).mean(-1)
    detours = torch.zeros(len(depths), 2, 3)
    weights = (swell(times)[:, None] * solids.following)[..., None]
    for pair in (depths > allowed).flatten(1).any(1).nonzero()[:, 0].tolist():
        path = Posed(*(field[pair].clone() for field in paths))
        for side in travel[pair].argsort(descending=True).tolist():  # the busier hand gives way first
            hand = path.hands[:, side]
            if (_depths(hand, path, side, solids) <= allowed[pair, side]).all():
                continue
            moved = hand + CANDIDATES[side, :, None, None] * weights
            overlap = (_depths(moved, path, side, solids) - allowed[pair, side]).relu().amax(-1).sum(-1)
            stretch = (moved[..., 0, :] - path.shoulders[:, side]).norm(dim=-1) - solids.arm_length
            best = (overlap + stretch.relu().sum(-1) + SIZE_COST * _LEFT.norm(dim=1)).argmin()
            detours[pair, side], path.hands[:, side] = CANDIDATES[side, best], moved[best]
    return detours


def _depths(hand: Tensor, paths: Posed, side: int, solids: Solids) -> Tensor:
    other = paths.hands[..., 1 - side, :, :]
    return torch.maximum(solids.depth_in_body(hand, paths), solids.depth_in_hand(hand, other))
