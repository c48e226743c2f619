"""Starting poses. A limb that points away looks like one that points near; descent cannot swap the two.

So each arm and hand is tried in thousands of poses: a grid over its root joint, times a grid for each branch
(the forearm, or a finger). The misfit is linear in a few features of a frame, so one matrix product scores
all poses, and the cheapest path through time picks among them.
"""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

from spoken2sign.body.anatomy import HINGE_INDEX, HINGES
from spoken2sign.body.layout import FINGERS, PARENTS, SIDES
from spoken2sign.fitting.collisions import over_face
from spoken2sign.fitting.evidence import Evidence
from spoken2sign.fitting.picture_terms import HAND_POINTS, project
from spoken2sign.fitting.pose_terms import REST, SPACE_SPREAD, signing_depth
from spoken2sign.fitting.prior import PARTS, Prior
from spoken2sign.fitting.rig import Rig
from spoken2sign.fitting.settings import Weights
from spoken2sign.fitting.state import COLUMN_COUNT, State
from spoken2sign.fitting.threads import in_threads
from spoken2sign.fitting.timeline import Sweep, Timeline, chunk_frames
from spoken2sign.keypoints.record import ELBOWS, SHOULDERS, WRISTS

Axis = dict[str, list[float]]  # hinges that move together, and their angles in degrees at each step


@dataclass(frozen=True)
class Limb:
    pivots: tuple[int, int]  # keypoints, left and right
    points: list[list[list[int]]]  # by side and branch
    root: list[Axis]
    branches: list[list[Axis]]
    spread: list[float]  # metres, for each point of a branch; it covers the grid's coarseness
    depth_spread: float
    travel_cost: float  # for each radian that the root turns between frames


def _steps(first: float, last: float, count: int) -> list[float]:
    return torch.linspace(first, last, count).tolist()


ARM = Limb(
    SHOULDERS,
    [[[elbow, wrist]] for elbow, wrist in zip(ELBOWS, WRISTS, strict=True)],
    [
        {"shoulder_forward": _steps(-24, 120, 9)},
        {"shoulder_out": _steps(-14, 88, 7)},
        {"shoulder_inward": _steps(-50, 90, 8)},
    ],
    [[{"elbow_flex": _steps(12, 145, 8)}]],
    spread=[0.03, 0.035],
    depth_spread=0.1,
    travel_cost=4,
)
HAND = Limb(
    (HAND_POINTS[0][0], HAND_POINTS[1][0]),
    [[hand[first : first + 4] for first in range(1, 21, 4)] for hand in HAND_POINTS],
    [
        {"wrist_pronate": _steps(-110, 110, 12)},
        {"wrist_flex": _steps(-75, 75, 8)},
        {"wrist_deviate": _steps(-50, 50, 5)},
    ],
    [
        [
            {
                "thumb1_flex": _steps(-20, 55, 4),
                "thumb2_flex": _steps(-5, 25, 4),
                "thumb3_flex": _steps(0, 30, 4),
            },
            {"thumb1_spread": _steps(-25, 35, 3)},
        ],
        *(
            [
                {f"{finger}1_flex": _steps(0, 84, 4)},
                {f"{finger}2_flex": [8.0, 50, 92], f"{finger}3_flex": [5.0, 30, 55]},
            ]
            for finger in FINGERS[1:]
        ),
    ],
    spread=[0.009, 0.012, 0.015, 0.018],
    depth_spread=0.03,
    travel_cost=10,
)
SURPRISE = 20.0  # a misfit beyond this counts less and less
POSE_WEIGHT = 2.5  # the grid is too coarse for the picture to decide alone
# Metres in front of the shoulder, and the spread: the wrist of a hand that covers the face is usually at it.
AT_FACE, AT_FACE_SPREAD = 0.17, 0.06
BRANCH_TRAVEL = 0.25  # of the root's cost


class Search:
    def __init__(self, limb: Limb, rig: Rig, prior: Prior, weights: Weights) -> None:
        self.limb, self.rig, self.weights = limb, rig, weights
        self.device = device = rig.free_columns.device
        self.root_hinges, self.root_angles = _grid(limb.root, device)
        self.branch_grids = [_grid(axes, device) for axes in limb.branches]
        self.parents = [PARENTS[HINGES[hinges[0]].joint] for hinges in self.root_hinges]
        roots, branches = len(self.root_angles), len(self.branch_grids[0][1])

        # The grid's points in the frame of the root's parent, and what the priors think of each pose.
        poses = torch.zeros(branches, roots, COLUMN_COUNT, device=device)
        for side in range(2):
            poses[..., self.root_hinges[side]] = self.root_angles
            for hinges, angles in self.branch_grids:
                poses[..., hinges[side]] = angles[:, None]
        poses = poses.flatten(0, 1)
        points = torch.cat([rig.pose(chunk).points for chunk in poses.split(chunk_frames(device))])
        unposed = rig.pose(poses[:1])
        tables = []
        for side, pivot in enumerate(rig.sites(limb.pivots)):
            rotation = unposed.frame(self.parents[side])[1][0]
            for (hinges, _), keypoints in zip(self.branch_grids, limb.points[side], strict=True):
                local = (points[:, rig.sites(keypoints)] - points[:, pivot, None]) @ rotation
                own = [*self.root_hinges[side], *hinges[side]]
                usual = POSE_WEIGHT * weights.pose * self._prior_energy(prior, poses, side, hinges[side])
                if limb is ARM:
                    usual += (
                        weights.space
                        * ((local[:, 1, 2] - signing_depth(local[:, 1, 1])[0]) / SPACE_SPREAD).square()
                    )
                from_rest = (poses[:, own] - REST[own].to(device)).square().sum(1) * 20 / len(limb.branches)
                squares = (local[..., :, None] * local[..., None, :]).flatten(1)
                tables.append(
                    torch.cat([squares, -2 * local.flatten(1), usual[:, None], from_rest[:, None]], dim=1)
                )
        # By limb part (side and branch), feature, branch pose and root pose.
        self.tables = torch.stack(tables).mT.contiguous().unflatten(2, (branches, roots))
        self.tables_by_root = self.tables.permute(0, 3, 1, 2).contiguous()

    def _prior_energy(self, prior: Prior, poses: State, side: int, branch: list[int]) -> Tensor:
        """Of the branch's hinges, with its share of the root's."""
        energy = poses.new_zeros(len(poses))
        for name in ("arm", "hand"):
            span = PARTS[name][side]
            if hinges := [hinge for hinge in [*self.root_hinges[side], *branch] if hinge in span]:
                mixture = prior.mixtures[name].marginal([hinge - span.start for hinge in hinges], self.device)
                found = mixture.energy(poses[:, hinges])
                energy += (found - found.min()) / (1 if branch[0] in span else len(self.limb.branches))
        return energy

    def __call__(self, state: State, evidence: Evidence) -> State:
        limb, timeline = self.limb, evidence.timeline
        trust = _steadiness(evidence, [point for side in limb.points for branch in side for point in branch])
        at_face = over_face(evidence, margin=1.3) * self.weights.contact * (limb is ARM)

        def score_roots(frames: Tensor) -> tuple[Tensor, Tensor]:
            """Each with its branches at their best."""
            features = self._features(state[frames], evidence, trust[frames], at_face[frames], frames)
            best = [
                torch.bmm(few, self.tables.flatten(2)).unflatten(2, self.tables.shape[2:]).amin(2)
                for few in features.transpose(0, 1).split(chunk_frames(self.device) // 8, dim=1)
            ]
            return features, _capped(torch.cat(best, dim=1).unflatten(0, (2, -1)).sum(1).transpose(0, 1))

        features, scores = timeline.gathered(score_roots)
        roots = cheapest_path(scores, limb.root, limb.travel_cost, timeline)
        parts, chosen = (
            torch.arange(len(self.tables), device=self.device),
            roots.repeat_interleave(len(limb.branches), 1),
        )
        [scores] = timeline.gathered(
            lambda frames: [(features[frames, :, None] @ self.tables_by_root[parts, chosen[frames]])[:, :, 0]]
        )
        branches = cheapest_path(scores, limb.branches[-1], limb.travel_cost * BRANCH_TRAVEL, timeline)

        state = state.clone()
        for side, poses in enumerate(branches.unflatten(1, (2, -1)).unbind(1)):
            state[:, self.root_hinges[side]] = self.root_angles[roots[:, side]]
            for (hinges, angles), pose in zip(self.branch_grids, poses.T, strict=True):
                state[:, hinges[side]] = angles[pose]
        return state

    def _features(
        self, rows: State, evidence: Evidence, trust: Tensor, at_face: Tensor, frames: Tensor
    ) -> Float[Tensor, "frames parts features"]:
        limb, weights, posed = self.limb, self.weights, self.rig.pose(rows)
        points, confidence = evidence.points[frames], evidence.confidence[frames]
        placed, magnification, _ = project(posed.points[:, self.rig.sites(limb.pivots)], rows)
        found = []
        for side, pivot in enumerate(limb.pivots):
            keypoints = [point for branch in limb.points[side] for point in branch]
            # From the detected pivot, unless it is missing or wild.
            origin = points[:, pivot].clone()
            sound = (confidence[:, pivot] > 0) & ((origin[:, :2] - placed[:, side]).norm(dim=1) < 0.03)
            origin[:, :2] = torch.where(sound[:, None], origin[:, :2], placed[:, side])
            seen = (points[:, keypoints] - origin[:, None]) / magnification[:, side, None]
            in_plane = weights.joint / rows.new_tensor(limb.spread * len(limb.branches)).square()
            in_depth = weights.depth / limb.depth_spread**2 * evidence.has_depth[frames, None]
            stiffness = torch.stack(torch.broadcast_tensors(in_plane, in_plane, in_depth), dim=-1)
            stiffness = (
                stiffness
                * (confidence[:, keypoints].square() * trust.unflatten(1, (2, -1))[:, side])[..., None]
            )
            pulls, to_face = stiffness * seen, at_face[:, side] / AT_FACE_SPREAD**2
            stiffness[:, -1, 2] += to_face
            pulls[:, -1, 2] += to_face * AT_FACE
            rotation = posed.frame(self.parents[side])[1]
            metric = stiffness @ (rotation[..., :, None] * rotation[..., None, :]).flatten(2)
            unseen = evidence.unseen[frames, self.root_hinges[side][0], None, None] * min(1, weights.unseen)
            parts = [values.view(len(rows), len(limb.branches), -1) for values in (metric, pulls @ rotation)]
            found.append(
                torch.cat(
                    [*parts, torch.cat([1 - unseen, unseen], -1).expand(-1, len(limb.branches), -1)], dim=-1
                )
            )
        return torch.cat(found, dim=1)


def _grid(axes: list[Axis], device: torch.device) -> tuple[list[list[int]], Float[Tensor, "poses hinges"]]:
    """The hinges on each side, and their radians in every combination of the axes' steps."""
    steps = torch.cartesian_prod(*(torch.arange(len(next(iter(axis.values())))) for axis in axes)).view(
        -1, len(axes)
    )
    angles = [
        torch.tensor(degrees, dtype=torch.float32)[steps[:, n]]
        for n, axis in enumerate(axes)
        for degrees in axis.values()
    ]
    hinges = [[HINGE_INDEX[f"{side}_{name}"] for axis in axes for name in axis] for side in SIDES]
    return hinges, torch.stack(angles, dim=1).deg2rad().to(device)


def _steadiness(evidence: Evidence, keypoints: list[int]) -> Float[Tensor, "frames keypoints"]:
    """Near zero for a point that leaps away for one frame. The search's squares would be ruled by it."""
    around = evidence.timeline.neighbours(1)
    xy, present = evidence.points[:, keypoints, :2], evidence.confidence[:, keypoints, None] > 0
    before, after = (torch.where(present[around[:, n]], xy[around[:, n]], xy) for n in (0, 2))
    leap = (xy - xy.clamp(torch.minimum(before, after), torch.maximum(before, after))).norm(dim=-1)
    return (1 + (leap / 0.035).square()) ** -2


def _capped(scores: Tensor) -> Tensor:
    """So that one wrong detection cannot outvote its neighbours."""
    return SURPRISE * ((scores - scores.amin(-1, keepdim=True)) / SURPRISE).log1p()


def cheapest_path(
    scores: Float[Tensor, "frames paths poses"], axes: list[Axis], travel_cost: float, timeline: Timeline
) -> Int[Tensor, "frames paths"]:
    """Viterbi, by a pass each way. Travel adds up over the grid's axes, so they are relaxed one at a time."""
    lines = [scores.new_tensor(next(iter(axis.values()))).deg2rad() for axis in axes]
    travels = [travel_cost * (line[:, None] - line).abs()[..., None] for line in lines]

    def relaxed(costs: Tensor) -> Tensor:
        grid = (costs - costs.amin(-1, keepdim=True)).flatten(0, 1).T
        for travel in travels:
            # The axis in front is relaxed and goes to the back.
            grid = (
                (grid.reshape(len(travel), 1, -1) + travel)
                .amin(0)
                .view(len(travel), -1, costs.shape[0] * costs.shape[1])
                .transpose(0, 1)
            )
        return grid.reshape(costs.shape[2], -1).T.reshape(costs.shape)

    chosen = torch.empty(scores.shape[:2], dtype=torch.long, device=scores.device)

    def choose(sweep: Sweep) -> None:
        own = scores[sweep.frames] / timeline.rate[sweep.frames, None, None]
        forward, backward = own.clone(), own.clone()
        pairs = [
            (slice(a.start, a.start + b.stop - b.start), b)
            for a, b in zip(sweep.steps, sweep.steps[1:], strict=False)
        ]
        for earlier, later in pairs:
            forward[later] += relaxed(forward[earlier])
        for earlier, later in reversed(pairs):
            backward[earlier] += relaxed(backward[later])
        chosen[sweep.frames] = (forward + backward - own).argmin(-1)

    in_threads(choose, timeline.sweeps(), timeline.device)
    return chosen
