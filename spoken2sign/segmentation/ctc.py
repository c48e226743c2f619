"""Reads CTC outputs: the glosses by greedy or beam search, and their places by forced alignment."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

BLANK = 0

Span = tuple[int, int]  # the first step or frame, and the one after the last
LogProbabilities = Float[np.ndarray, "steps classes"]


def steps_needed(labels: Sequence[int]) -> int:
    """A blank must part a gloss from its repeat."""
    return len(labels) + sum(first == second for first, second in pairwise(labels))


def forced_alignment(
    log_probabilities: Float[Tensor, "batch steps classes"],
    lengths: Int[Tensor, " batch"],
    labels: Sequence[Sequence[int]],
) -> list[list[Span] | None]:
    """The steps of each label on the likeliest path. None for a clip that is too short for its labels."""
    padded = pad_sequence(
        [torch.tensor([*row, BLANK]) for row in labels], batch_first=True, padding_value=BLANK
    )
    # Even states are blanks and odd ones labels.
    states = torch.stack([torch.full_like(padded, BLANK), padded], dim=-1).flatten(1).to(lengths.device)
    emissions = log_probabilities.gather(2, states[:, None].expand(-1, log_probabilities.shape[1], -1))
    emissions = emissions.double().clamp(min=-1e6)
    no_skip = states == F.pad(states, (2, 0), value=BLANK)[:, :-2]
    scores, moves = torch.full_like(emissions[:, 0], -torch.inf), []
    scores[:, 0] = 0
    for step, emission in enumerate(emissions.unbind(1)):
        before = F.pad(scores, (2, 0), value=-torch.inf)
        skipped = before[:, :-2].masked_fill(no_skip, -torch.inf)
        best, move = torch.stack([scores, before[:, 1:-1], skipped]).max(0)
        scores = torch.where(step < lengths[:, None], best + emission, scores)
        moves.append(move.to(torch.int8))
    clips = zip(labels, lengths.tolist(), scores.tolist(), torch.stack(moves, 1).cpu().numpy(), strict=True)
    return [
        _trace(len(row), final, taken[:length]) if steps_needed(row) <= length else None
        for row, length, final, taken in clips
    ]


def _trace(count: int, final: list[float], moves: Int[np.ndarray, "steps states"]) -> list[Span]:
    state, path = max(2 * count, max(2 * count - 1, 0), key=final.__getitem__), []
    for move in moves[::-1]:
        path.append(state)
        state -= int(move[state])
    edges = np.searchsorted(path[::-1], np.arange(1, 2 * count + 1)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def widened(runs: list[Span], labels: Sequence[int], log_probabilities: LogProbabilities) -> list[Span]:
    """The paper's cuts: a run grows up to its neighbours while only the blank is likelier than its gloss."""
    likeliest, spans = log_probabilities[:, 1:].argmax(1) + 1, [(0, 0)]
    limits = [start for start, _ in runs[1:]] + [len(likeliest)]
    for (start, end), label, limit in zip(runs, labels, limits, strict=True):
        while start > spans[-1][1] and likeliest[start - 1] == label:
            start -= 1
        while end < limit and likeliest[end] == label:
            end += 1
        spans.append((start, end))
    return spans[1:]


def greedy_search(log_probabilities: LogProbabilities) -> list[int]:
    return [label for label, _ in groupby(log_probabilities.argmax(1).tolist()) if label != BLANK]


def beam_search(log_probabilities: LogProbabilities, beams: int) -> list[int]:
    """The likeliest labels, summed over their paths."""
    prefixes: dict[tuple[int, ...], list[float]] = {(): [1.0, 0.0]}  # ending in a blank, and in the label
    likeliest = np.argpartition(-log_probabilities, min(beams, log_probabilities.shape[1] - 1))[
        :, : beams + 1
    ]
    for chances, candidates in zip(np.exp(log_probabilities, dtype=float), likeliest.tolist(), strict=True):
        grown: dict[tuple[int, ...], list[float]] = defaultdict(lambda: [0.0, 0.0])
        for prefix, (in_blank, in_label) in prefixes.items():
            grown[prefix][0] += (in_blank + in_label) * chances[BLANK]
            grown[prefix][1] += in_label * chances[prefix[-1]] if prefix else 0
            for label in candidates:
                if label != BLANK:
                    grown[*prefix, label][1] += (in_blank + in_label * (prefix[-1:] != (label,))) * chances[
                        label
                    ]
        kept = sorted(grown, key=lambda prefix: -sum(grown[prefix]))[:beams]
        prefixes = {prefix: [part / sum(grown[kept[0]]) for part in grown[prefix]] for prefix in kept}
    return list(next(iter(prefixes)))
