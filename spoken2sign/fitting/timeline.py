"""Several clips laid end to end, and the orders in which their frames are worked on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from spoken2sign.fitting.threads import in_threads, thread_count

BASE_FPS = 25.0  # the rate for which speeds are stated
RUN_FRAMES = 160


def chunk_frames(device: torch.device) -> int:
    """How many frames to treat at once: what fits a CPU's cache, or what fills a GPU."""
    return 192 if device.type == "cpu" else 32768


def sweep_frames(device: torch.device) -> int:
    """How many frames' systems one thread holds at once, at 33 KB each."""
    return 2048 if device.type == "cpu" else 131072


class Sweep(NamedTuple):
    """Runs of frames, longest first, advancing together: every first frame, then every second, and so on."""

    frames: Int[Tensor, "frames"]
    steps: list[slice]  # into `frames`


@dataclass(frozen=True)
class Timeline:
    lengths: tuple[int, ...]
    fps: tuple[float, ...]
    device: torch.device

    @cached_property
    def clip(self) -> Int[Tensor, "frames"]:
        return torch.arange(len(self.lengths)).repeat_interleave(torch.tensor(self.lengths)).to(self.device)

    @cached_property
    def rate(self) -> Float[Tensor, "frames"]:
        return torch.tensor(self.fps, device=self.device)[self.clip] / BASE_FPS

    @cached_property
    def linked(self) -> Float[Tensor, "frames-1"]:
        """One where the next frame is of the same clip."""
        return (self.clip[1:] == self.clip[:-1]).float()

    def neighbours(self, reach: int) -> Int[Tensor, "frames 2*reach+1"]:
        """The frames around each, with a clip's first and last repeated beyond its ends."""
        ends = torch.tensor(self.lengths, device=self.device).cumsum(0)
        first, last = (ends - ends.new_tensor(self.lengths))[self.clip, None], ends[self.clip, None] - 1
        frames = torch.arange(len(self.clip), device=self.device)[:, None]
        return (frames + torch.arange(-reach, reach + 1, device=self.device)).clamp(first, last)

    def medians(self, values: Float[Tensor, "frames ..."]) -> Float[Tensor, "clips ..."]:
        """Each clip's, over the frames that are not NaN."""
        # All clips at once: by value, with NaN last, and then stably by clip.
        ordered, order = values.sort(0)
        ordered = ordered.gather(0, self.clip[order].sort(dim=0, stable=True).indices)
        counts = order.new_zeros(len(self.lengths), *values.shape[1:]).index_add_(
            0, self.clip, (~values.isnan()).long()
        )
        starts = torch.searchsorted(self.clip, torch.arange(len(self.lengths), device=self.device))
        return ordered.gather(0, (counts - 1).clamp(min=0) // 2 + starts.view(-1, *[1] * (values.dim() - 1)))

    def gathered(self, work: Callable[[Tensor], Sequence[Tensor]]) -> list[Tensor]:
        """Runs `work` on the frames' numbers, a chunk at a time, and joins each of its results."""
        chunks = torch.arange(len(self.clip), device=self.device).split(chunk_frames(self.device))
        return [torch.cat(parts) for parts in zip(*in_threads(work, chunks, self.device), strict=True)]

    def sweeps(self, shifted: bool = False) -> list[Sweep]:
        """Every frame once. A long clip is cut into runs, at other places if `shifted`."""
        return self._sweeps[shifted]

    @cached_property
    def _sweeps(self) -> list[list[Sweep]]:
        return [self._cut(RUN_FRAMES), self._cut(RUN_FRAMES // 2)]

    def _cut(self, first_cut: int) -> list[Sweep]:
        runs, offset = [], 0
        for length in self.lengths:
            cuts = [0, *(range(first_cut, length, RUN_FRAMES) if length > RUN_FRAMES else ()), length]
            runs += [(offset + start, stop - start) for start, stop in zip(cuts, cuts[1:], strict=False)]
            offset += length
        starts, lengths = np.array(sorted(runs, key=lambda run: -run[1])).T
        threads = thread_count(self.device)
        groups = threads * -(-offset // (threads * sweep_frames(self.device)))
        group = (lengths.cumsum() - lengths // 2 - 1) * groups // offset
        return [self._sweep(starts[group == number], lengths[group == number]) for number in np.unique(group)]

    def _sweep(self, starts: np.ndarray, lengths: np.ndarray) -> Sweep:
        time = np.arange(lengths[0])[:, None]
        present = time < lengths
        bounds = [0, *present.sum(1).cumsum().tolist()]
        frames = torch.from_numpy((starts + time)[present]).to(self.device)
        return Sweep(frames, [slice(*pair) for pair in zip(bounds, bounds[1:], strict=False)])
