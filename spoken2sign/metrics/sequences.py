"""Corpus scores from 0 to 100. Their states are whole numbers, so any split over processes sums alike."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torchmetrics import Metric, MetricCollection

from spoken2sign.metrics.tokens import Tokenisation, scored_tokens

ORDERS = range(1, 5)


class SentenceMetric(Metric):
    """Sums what `count` finds in each pair of a prediction and its reference."""

    full_state_update = False
    counts: Tensor
    count_size = 2

    def __init__(self, tokenisation: Tokenisation = "words", **options: Any) -> None:
        super().__init__(**options)
        self.tokenisation = tokenisation
        self.add_state("counts", torch.zeros(self.count_size, dtype=torch.long), dist_reduce_fx="sum")

    def count(self, predicted: list[str], reference: list[str]) -> list[int]:
        raise NotImplementedError

    def update(self, predictions: Sequence[str], references: Sequence[str]) -> None:
        rows = [
            self.count(*(scored_tokens(sentence, self.tokenisation) for sentence in pair))
            for pair in zip(predictions, references, strict=True)
        ]
        self.counts += self.counts.new_tensor(rows).view(-1, self.count_size).sum(0)

    def compute(self) -> Any:
        part, whole = self.counts.tolist()
        return torch.tensor(100 * part / max(whole, 1), device=self.device)


class Bleu(SentenceMetric):
    """`bleu1` to `bleu4`, as sacreBLEU gives them with effective order and no tokeniser or smoothing."""

    higher_is_better = True
    count_size = 2 * len(ORDERS) + 1

    def count(self, predicted: list[str], reference: list[str]) -> list[int]:
        matches = [(ngrams(predicted, order) & ngrams(reference, order)).total() for order in ORDERS]
        return [*matches, *(max(0, len(predicted) - order + 1) for order in ORDERS), len(reference)]

    def compute(self) -> dict[str, Tensor]:
        *counts, reference_length = self.counts.tolist()
        matches, totals = counts[: len(ORDERS)], counts[len(ORDERS) :]
        precisions = [found / total for found, total in zip(matches, totals, strict=True) if total] or [0.0]
        brevity = math.exp(min(0, 1 - reference_length / max(totals[0], 1)))
        means = [math.prod(precisions[:order]) ** (1 / len(precisions[:order])) for order in ORDERS]
        return {
            f"bleu{order}": torch.tensor(100 * brevity * mean, device=self.device)
            for order, mean in zip(ORDERS, means, strict=True)
        }


class RougeL(SentenceMetric):
    """The mean F-score of the longest common subsequence, with beta = precision / recall."""

    higher_is_better = True
    PARTS = 10**9

    def count(self, predicted: list[str], reference: list[str]) -> list[int]:
        indels = edits(predicted, reference, indel_cost=1, substitution_cost=3)
        if not (common := (len(predicted) + len(reference) - indels) // 2):
            return [0, self.PARTS]
        precision, recall = common / len(predicted), common / len(reference)
        beta_squared = (precision / recall) ** 2
        score = (1 + beta_squared) * precision * recall / (recall + beta_squared * precision)
        return [round(score * self.PARTS), self.PARTS]


class WordErrorRate(SentenceMetric):
    """Edits per 100 reference tokens, aligned with the costs of NIST's sclite."""

    higher_is_better = False

    def count(self, predicted: list[str], reference: list[str]) -> list[int]:
        return [edits(predicted, reference, indel_cost=3, substitution_cost=4), len(reference)]


def sentence_scores(tokenisation: Tokenisation) -> MetricCollection:
    metrics: dict[str, Any] = {"bleu": Bleu, "rouge_l": RougeL, "wer": WordErrorRate}
    return MetricCollection(
        {name: kind(tokenisation) for name, kind in metrics.items()}, compute_groups=False
    )


def ngrams(tokens: list[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))


def edits(predicted: list[str], reference: list[str], indel_cost: int, substitution_cost: int) -> int:
    """How many edits the cheapest alignment has."""
    unit = len(predicted) + len(reference) + 1  # a cell holds cost * unit + edits
    indel, substitution = indel_cost * unit + 1, substitution_cost * unit + 1
    row = [column * indel for column in range(len(reference) + 1)]
    for token in predicted:
        above, row = row, [row[0] + indel]
        for column, wanted in enumerate(reference):
            diagonal = above[column] + (token != wanted) * substitution
            row.append(min(diagonal, above[column + 1] + indel, row[-1] + indel))
    return row[-1] % unit
