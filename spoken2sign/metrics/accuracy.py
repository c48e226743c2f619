"""Top-1 and top-5 accuracy from 0 to 100, over instances and as the mean over classes."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric

TOPS = (1, 5)


class Accuracy(Metric):
    """`top1`, `top5`, `class_top1` and `class_top5`. A class with no instance does not count."""

    full_state_update = False
    higher_is_better = True
    counts: Tensor

    def __init__(self, classes: Iterable[str], **options: Any) -> None:
        super().__init__(**options)
        self.numbers = {name: number for number, name in enumerate(sorted(set(classes)))}
        self.add_state("counts", torch.zeros(len(self.numbers), len(TOPS) + 1, dtype=torch.long), "sum")

    def update(self, rankings: Sequence[Sequence[str]], references: Sequence[str]) -> None:
        rows = [
            [*(reference in ranking[:top] for top in TOPS), True]
            for ranking, reference in zip(rankings, references, strict=True)
        ]
        numbers = self.counts.new_tensor([self.numbers[reference] for reference in references])
        self.counts.index_add_(0, numbers, self.counts.new_tensor(rows).view(-1, len(TOPS) + 1))

    def compute(self) -> dict[str, Tensor]:
        hits, totals = self.counts[self.counts[:, -1] > 0].split(len(TOPS), dim=1)
        shares = {"top": hits.sum(0) / totals.sum(), "class_top": (hits / totals).mean(0)}
        return {
            f"{name}{top}": 100 * share[at] for name, share in shares.items() for at, top in enumerate(TOPS)
        }
