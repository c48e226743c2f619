"""Weighs every way to lay a sentence's signs over its frames, and picks the cuts of best expected overlap.

A sign from frame s up to frame e scores opening[s] + closing[e] + its length's score, and a gap scores by
its length alone. Evidence for the frames inside a sign enters the first two as running sums.
"""

import numpy as np
from jaxtyping import Float, Int
from numba import njit

NEGLIGIBLE = 12.0  # this far below the best, a log score is left out of a sum
CANDIDATES = 256  # the likeliest spans of a sign, among which its cut is chosen

Scores = Float[np.ndarray, "signs frames+1"]
Lengths = Float[np.ndarray, "rows lengths"]  # log scores from 0 frames up; the last holds for all longer


@njit(cache=True)
def after_one_more(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The log sum, for each frame, over all stretches that end there."""
    result, longest, beyond = np.full(len(scores), -np.inf), len(lengths) - 1, -np.inf
    for end in range(len(scores)):
        if end >= longest:
            beyond = np.logaddexp(beyond, scores[end - longest] + lengths[longest])
        best = beyond
        for length in range(min(end + 1, longest)):
            best = max(best, scores[end - length] + lengths[length])
        if best > -np.inf:
            total = np.exp(beyond - best)
            for length in range(min(end + 1, longest)):
                score = scores[end - length] + lengths[length] - best
                if score > -NEGLIGIBLE:
                    total += np.exp(score)
            result[end] = best + np.log(total)
    return result


def up_to_starts(opening: Scores, closing: Scores, signs: Lengths, gaps: Lengths) -> Scores:
    """For each sign and frame, the log sum over all that may precede its starting there."""
    scores, rows = np.r_[0, np.full(opening.shape[1] - 1, -np.inf)], []
    for sign in range(len(opening)):
        rows.append(after_one_more(scores, gaps[sign]) + opening[sign])
        scores = after_one_more(rows[-1], signs[sign]) + closing[sign]
    return np.stack(rows)


def likely_spans(
    opening: Scores, closing: Scores, signs: Lengths, gaps: Lengths
) -> list[tuple[Int[np.ndarray, "spans 2"], Float[np.ndarray, " spans"]]]:
    """Each sign's likeliest spans, and their probabilities. `gaps` includes those at both ends."""
    starts = up_to_starts(opening, closing, signs, gaps)
    ends = up_to_starts(closing[::-1, ::-1], opening[::-1, ::-1], signs[::-1], gaps[::-1])[::-1, ::-1]
    found = []
    for start, end, lengths in zip(starts, ends, signs, strict=True):
        # Only the frames near the likely starts and ends are paired, which keeps long clips cheap.
        first, last = (
            np.flatnonzero(marginal > marginal.max() - NEGLIGIBLE)
            for marginal in (
                start + after_one_more(end[::-1].copy(), lengths)[::-1],
                end + after_one_more(start, lengths),
            )
        )
        scores = start[first, None] + end[last] + lengths[np.clip(last - first[:, None], 0, len(lengths) - 1)]
        weights = np.exp(scores.ravel() - scores.max())
        best = np.argpartition(-weights, min(CANDIDATES, len(weights) - 1))[:CANDIDATES]
        best = best[weights[best] > 0]
        spans = np.stack([first[best // len(last)], last[best % len(last)]], axis=1)
        found.append((spans, weights[best] / weights.sum()))
    return found


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of spans, whose last axis is the start and the end."""
    shared = np.minimum(first[..., 1], second[..., 1]) - np.maximum(first[..., 0], second[..., 0])
    hull = np.maximum(first[..., 1], second[..., 1]) - np.minimum(first[..., 0], second[..., 0])
    return shared.clip(0) / hull


def best_cuts(opening: Scores, closing: Scores, signs: Lengths, gaps: Lengths) -> list[tuple[int, int]]:
    """In order and apart, with the highest sum of expected IoU. There must be a frame for each sign."""
    count, frames = opening.shape[0], opening.shape[1] - 1
    totals, steps = np.zeros(frames + 1), []  # the best for the signs so far, if they end by each frame
    single = np.arange(frames)[:, None] + [0, 1]  # of no worth, but they make sure that every sign has room
    for likely, probabilities in likely_spans(opening, closing, signs, gaps):
        spans = np.concatenate([likely, single])
        values = (
            totals[spans[:, 0]] + np.r_[overlap(likely[:, None], likely) @ probabilities, np.zeros(frames)]
        )
        totals = np.full(frames + 1, -np.inf)
        np.maximum.at(totals, spans[:, 1], values)
        totals = np.maximum.accumulate(totals)
        steps.append((spans, values))
    cuts = [(frames, frames)]
    for spans, values in reversed(steps):
        start, end = spans[np.where(spans[:, 1] <= cuts[-1][0], values, -np.inf).argmax()].tolist()
        cuts.append((start, end))
    return cuts[count:0:-1]
