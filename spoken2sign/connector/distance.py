"""The connector that needs no training."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.model import Body
from spoken2sign.connector.detours import find_detours, swell
from spoken2sign.connector.interface import Connector, Pair
from spoken2sign.connector.reach import move_hands
from spoken2sign.connector.solids import solids_of
from spoken2sign.motion import Motion

SAMPLES = 12  # along each transition, ends included, to measure its path and to look for collisions
BATCH = 128
FASTEST = 1.7  # metres a second, as the mean over a transition


def eased(times: Tensor) -> Tensor:
    """From 0 to 1, starting and ending at rest."""
    return times * times * (3 - 2 * times)


class DistanceConnector(Connector):
    """Turns each joint the short way, eased, and steers the hands round the body and each other."""

    def __init__(self, body: Body) -> None:
        self.body = body

    def seconds(self, metres: Float[Tensor, "pairs"]) -> Float[Tensor, "pairs"]:
        """From the path of the fingertip that goes farthest. Longer movements are faster, up to a limit."""
        return torch.maximum(0.1 + 0.25 * metres.sqrt(), metres / FASTEST)

    def frames_between(self, pairs: Sequence[Pair], metres: Float[Tensor, "pairs"]) -> Float[Tensor, "pairs"]:
        """At the pairs' frame rate, unrounded."""
        return self.seconds(metres) * pairs[0][0].fps - 1

    def connect(self, before: Motion, after: Motion) -> Motion:
        return self.connect_all([(before, after)])[0]

    def connect_all(self, pairs: Sequence[Pair]) -> list[Motion]:
        batches = (pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH))
        return [between for batch in batches for between in self._connect(batch)]

    def _connect(self, pairs: Sequence[Pair]) -> list[Motion]:
        starts = Motion.concatenate([before[-1:] for before, _ in pairs])
        ends = Motion.concatenate([after[:1] for _, after in pairs])
        numbers, shares = torch.arange(len(pairs)), torch.linspace(0, 1, SAMPLES)
        owners = numbers.repeat_interleave(SAMPLES)
        samples = starts[owners].blend(ends[owners], shares.repeat(len(pairs)))
        paths = solids_of(self.body).pose(samples).unflatten(len(pairs))
        metres = paths.hands.diff(dim=1).norm(dim=-1).sum(1).amax((1, 2))
        times = 0.5 - ((1 - 2 * shares).asin() / 3).sin()  # undoes `eased`
        detours = find_detours(paths, times, solids_of(self.body))
        metres += detours.norm(dim=-1).amax(1)

        counts = self.frames_between(pairs, metres).round().long().clamp(min=1)
        owners = numbers.repeat_interleave(counts)
        times = (torch.arange(len(owners)) - (counts.cumsum(0) - counts)[owners] + 1) / (counts[owners] + 1)
        frames = starts[owners].blend(ends[owners], eased(times))
        frames = move_hands(frames, detours[owners] * swell(times)[:, None, None], self.body)
        stops = counts.cumsum(0).tolist()
        return [frames[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]
