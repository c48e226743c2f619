"""A second opinion for the recogniser: a linear discriminant on statistics of a whole sign.

With a handful of examples of each gloss, it errs on other clips than a network does.
"""

from collections.abc import Sequence

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from spoken2sign.keypoints.people import SEEN, shoulder_centre, shoulder_width
from spoken2sign.keypoints.record import ELBOWS, HANDS, NOSE, SHOULDERS, Keypoints
from spoken2sign.retrieval.encoder import FADING, FOLLOWED, HANGING, KNUCKLE

SHAPE_POINTS = [0, 4, 8, 12, 16, 20, 5, 17, 6, 10]
SHAPE_PAIRS = np.triu_indices(len(SHAPE_POINTS), 1)
STATISTICS = 1120
SHRINKAGE = 0.7


def lifted(views: Sequence[Keypoints], angles: Sequence[float]) -> Float[np.ndarray, "frames 133 3"]:
    """In shoulder widths from the shoulders, y down. One view gives no depth."""
    xy = np.stack([view.xy - shoulder_centre(view.xy, view.confidence) for view in views], axis=-1)
    turns = np.radians(angles)
    across = xy[..., 0, :] @ np.linalg.pinv(np.c_[np.cos(turns), -np.sin(turns)]).T
    points = np.dstack([across[..., 0], xy[..., 1, :].mean(-1), across[..., 1]])
    return points / (shoulder_width(across, views[0].confidence) or np.inf)


def summary(views: Sequence[Keypoints], angles: Sequence[float]) -> Float[Tensor, " statistics"]:
    """Handshapes and the hands' nearness to each other and the face; then places and movement."""
    if not all((view.confidence[:, SHOULDERS] > 0).all(1).any() for view in views):
        return torch.zeros(STATISTICS)
    points, both = np.nan_to_num(lifted(views, angles)), slice(HANDS[0].start, HANDS[1].stop)
    hands = points[:, both].reshape(len(points), 2, -1, 3)
    seen = views[0].confidence[:, both].reshape(hands.shape[:3]).mean(-1) > SEEN
    shapes, places, weights = [], [], []
    for hand, elbow, shown in zip(hands.swapaxes(0, 1), ELBOWS, seen.T, strict=True):
        frames = np.flatnonzero(shown) if shown.any() else np.arange(len(shown))
        # A gap repeats the next sighting. A hand that hangs, or is never seen, gives zeros.
        hand[:] = hand[frames[np.searchsorted(frames, np.arange(len(hand))).clip(max=len(frames) - 1)]]
        weights.append(shown.any() * (1 + np.tanh((HANGING - hand[:, KNUCKLE, 1].mean()) / FADING / 2)) / 2)
        first, second = (hand[:, SHAPE_POINTS][:, pair] for pair in SHAPE_PAIRS)
        along, across = _unit(hand[:, KNUCKLE] - hand[:, 0]), _unit(hand[:, 5] - hand[:, 17])
        shapes += [weights[-1] * np.c_[_length(first - second), along, across, np.cross(along, across)]]
        followed = hand[:, FOLLOWED]
        paths = [followed - points[:, None, NOSE], followed - followed.mean(0), points[:, None, elbow]]
        paths += [
            np.diff(followed, axis=0, prepend=followed[:1]),
            _unit(hand[:, 4::4] - hand[:, 2::4])[:, :3],
        ]
        places += [weights[-1] * np.concatenate(paths, axis=1).reshape(len(hand), -1)]
    left, right = hands[:, 0, FOLLOWED], hands[:, 1, FOLLOWED]
    shapes += [_length(left[:, :, None] - right[:, None]).reshape(len(left), -1)]
    shapes += [_length(right - points[:, None, NOSE])]
    return torch.from_numpy(np.r_[_statistics(np.hstack(shapes)), _statistics(np.hstack(places))]).float()


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (_length(vectors)[..., None] + 1e-6)


def _statistics(values: Float[np.ndarray, "frames features"]) -> np.ndarray:
    """The mean, the two extremes, the change from the first half to the second, and the unrest."""
    values = values.repeat(3, axis=0) if len(values) < 3 else values
    low, high = np.sort(values, axis=0)[(np.array([0.08, 0.92]) * (len(values) - 1)).astype(int)]
    first, second = np.split(values, [len(values) // 2])
    unrest = np.sqrt(np.abs(values[2:] - values[:-2]).mean(0))
    return np.r_[values.mean(0), low, high, second.mean(0) - first.mean(0), unrest]


class Discriminant(nn.Module):
    """The cosine to each gloss's mean, once what varies within a gloss is evened out."""

    centre: Tensor
    whitening: Tensor
    means: Tensor

    def __init__(self, glosses: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(STATISTICS))
        self.register_buffer("whitening", torch.zeros(STATISTICS, STATISTICS))
        self.register_buffer("means", torch.zeros(glosses, STATISTICS))

    def learn(self, examples: Float[Tensor, "examples features"], labels: Int[Tensor, " examples"]) -> None:
        centre, scale = examples.mean(0), examples.std(0) + 1e-3
        examples = (examples - centre) / scale
        means = examples.new_zeros(self.means.shape).index_add_(0, labels, examples)
        means /= labels.bincount(minlength=len(means)).clamp(min=1)[:, None]
        within, identity = examples - means[labels], torch.eye(len(centre))
        factor = torch.linalg.cholesky(within.T @ within / len(within) + SHRINKAGE * identity)
        whitening = torch.linalg.solve_triangular(factor, identity, upper=False).T
        self.centre.copy_(centre)
        self.whitening.copy_(whitening / scale[:, None])
        self.means.copy_(F.normalize(means @ whitening))

    def forward(self, summaries: Float[Tensor, "batch features"]) -> Float[Tensor, "batch glosses"]:
        return F.normalize((summaries - self.centre) @ self.whitening) @ self.means.T
