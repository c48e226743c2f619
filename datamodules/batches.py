"""Batches of similar length, dealt out to the processes."""

import os
import random
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from torch.utils.data import DistributedSampler

LENGTH_JITTER = 0.2  # lets a sample meet other neighbours in each epoch


class Batches(DistributedSampler):
    """Every process gets as many batches as the others.

    Training fills up with repeats. Scoring fills up with empty batches, so each sample counts once, and in
    the same company for any number of processes. Being a `DistributedSampler` keeps Lightning's own away.
    """

    def __init__(self, lengths: Sequence[int], size: int, training: bool, rank: int, processes: int) -> None:
        self.starts = range(0, len(lengths), size)
        seed = int(os.environ.get("PL_GLOBAL_SEED", "0"))
        super().__init__(self.starts, processes, rank, training, seed)  # type: ignore[arg-type]
        self.lengths = lengths
        self.resumed = 0, 0

    def resume(self, epoch: int, batches_done: int) -> None:
        """Lightning starts the loader before it knows the epoch, and would repeat batches that are done."""
        self.epoch, self.resumed = epoch, (epoch, batches_done)

    def __iter__(self) -> Iterator[list[int]]:
        generator = random.Random(f"{self.seed} {self.epoch}")
        jitter = LENGTH_JITTER if self.shuffle else 0
        keys = [(length + 1) * generator.uniform(1 - jitter, 1 + jitter) for length in self.lengths]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        batches = [order[start : start + self.starts.step] for start in self.starts]
        if self.shuffle:
            generator.shuffle(batches)
        batches += list(islice(cycle(batches if self.shuffle else [[]]), self.total_size - len(batches)))
        own = batches[self.rank :: self.num_replicas]
        done = self.resumed[1] if self.epoch == self.resumed[0] else 0
        return iter(own[done:] + own[:done])
