from collections import defaultdict
from itertools import combinations_with_replacement, groupby, product

import numpy as np
import pytest
import torch

from spoken2sign.segmentation.ctc import beam_search, forced_alignment, greedy_search, widened
from spoken2sign.segmentation.cutting import in_frames
from spoken2sign.segmentation.lattice import best_cuts, likely_spans, overlap
from spoken2sign.segmentation.likeness import Likeness
from spoken2sign.segmentation.timing import Timed, Timing


def runs_of(path):
    runs, start = [], 0
    for label, steps in groupby(path):
        end = start + len(list(steps))
        runs += [(label, (start, end))] * (label != 0)
        start = end
    return runs


def every_path(logs):
    for path in product(range(logs.shape[1]), repeat=len(logs)):
        yield logs[range(len(logs)), path].sum(), runs_of(path)


def certain(path, classes=4):
    return (torch.eye(classes)[list(path)] * 9).log_softmax(-1)


def test_a_batch_aligns_as_brute_force_does():
    random = np.random.default_rng(0)
    logs = torch.from_numpy(random.normal(0, 2, (60, 6, 3))).log_softmax(-1)
    lengths = random.integers(1, 7, 60)
    labels = [random.integers(1, 3, random.integers(0, 5)).tolist() for _ in lengths]
    found = forced_alignment(logs, torch.from_numpy(lengths), labels)
    for clip, length, wanted, spans in zip(logs.numpy(), lengths, labels, found, strict=True):
        paths = [path for path in every_path(clip[:length]) if [label for label, _ in path[1]] == wanted]
        assert spans == ([span for _, span in max(paths)[1]] if paths else None)
    assert 5 < found.count(None) < 40


def test_a_repeated_gloss_stays_two_signs():
    logs = certain([1, 1, 1, 1, 1])[None].repeat(2, 1, 1)
    [(first, second), too_short] = forced_alignment(logs, torch.tensor([5, 2]), [[1, 1], [1, 1]])
    assert first[0] == 0 and first[1] + 1 == second[0] and second[1] == 5
    assert too_short is None


def test_a_long_unlikely_clip_does_not_underflow():
    path = [0] * 900 + [1] + [0] * 900 + [2] + [0] * 200
    logs = certain(path)[None] - 50
    assert forced_alignment(logs, torch.tensor([len(path)]), [[1, 2]]) == [[(900, 901), (1801, 1802)]]


def test_the_papers_cuts_grow_while_only_the_blank_is_likelier():
    logs = certain([3, 1, 1, 1, 3, 2, 2, 2]).numpy()
    logs[:, 0] = 1
    assert widened([(2, 3), (6, 7)], [1, 2], logs) == [(1, 4), (5, 8)]
    assert widened([(1, 2), (3, 4)], [1, 1], logs) == [(1, 3), (3, 4)]


@pytest.mark.parametrize("seed", range(8))
def test_a_wide_beam_finds_the_likeliest_glosses(seed):
    logs = torch.from_numpy(np.random.default_rng(seed).normal(size=(5, 3))).log_softmax(-1).numpy()
    totals = defaultdict(float)
    for score, runs in every_path(logs):
        totals[tuple(label for label, _ in runs)] += np.exp(score)
    assert tuple(beam_search(logs, 64)) == max(totals, key=totals.get)


def test_a_beam_sums_paths_that_greedy_search_misses():
    logs = np.log([[0.6, 0.4], [0.6, 0.4]])
    assert greedy_search(logs) == [] and beam_search(logs, 2) == [1]
    assert greedy_search(certain([1, 1, 0, 1, 2, 2]).numpy()) == [1, 1, 2]


@pytest.mark.parametrize("seed", range(6))
def test_cuts_have_the_best_expected_overlap(seed):
    random, count, frames = np.random.default_rng(seed), 2 + seed % 2, 7
    opening, closing = random.normal(size=(2, count, frames + 1))
    signs, gaps = random.normal(size=(count, 4)), random.normal(size=(count + 1, 3))
    signs[:, 0] = -np.inf
    ways = np.array(list(combinations_with_replacement(range(frames + 1), 2 * count)))
    lengths, order = np.diff(ways, prepend=0, append=frames), np.arange(count)
    scores = gaps[np.arange(count + 1), lengths[:, ::2].clip(max=2)].sum(1)
    scores += signs[order, lengths[:, 1::2].clip(max=3)].sum(1)
    scores += opening[order, ways[:, ::2]].sum(1) + closing[order, ways[:, 1::2]].sum(1)
    ways, chances = ways[scores > -np.inf].reshape(-1, count, 2), np.exp(scores[scores > -np.inf])
    chances /= chances.sum()

    for sign, (spans, probabilities) in enumerate(likely_spans(opening, closing, signs, gaps)):
        expected = [chances[(ways[:, sign] == span).all(1)].sum() for span in spans]
        np.testing.assert_allclose(probabilities, expected, atol=1e-3)
    best = max(overlap(way, ways).sum(1) @ chances for way in ways)
    cuts = np.array(best_cuts(opening, closing, signs, gaps))
    assert overlap(cuts, ways).sum(1) @ chances == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_cuts_are_in_order_and_never_empty(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 8)
    frames, steps = count + random.choice([0, 1, 40]), 3 * count
    scores = random.normal(0, 20, (2, count, frames + 1))
    runs = np.sort(random.choice(steps + 1, 2 * count, replace=False)).reshape(-1, 2)
    lengths = Timing().lengths(["A"] * count, frames, 25.0)
    for cuts in (best_cuts(*scores, *lengths), in_frames(runs, steps - 0.5, frames)):
        assert len(cuts) == count and all(start < end for start, end in cuts)
        assert (np.diff([0, *np.ravel(cuts), frames]) >= 0).all()


def test_timing_learns_a_glosss_length_and_follows_the_pace():
    def sentence(pace):
        return Timed(["SHORT", "LONG", "SHORT"], np.array([(2, 6), (9, 25), (28, 32)]) * pace, 34 * pace, 50)

    others = Timed(["SHORT", "SHORT", "LONG"], [(2, 6), (9, 13), (16, 32)], 34, 50)
    timing = Timing.learn([sentence(1), sentence(2), others] * 20)
    for pace in (1, 3):
        signs, _ = timing.lengths(["SHORT", "LONG", "SHORT"], 34 * pace, 50)
        np.testing.assert_allclose(signs.argmax(1), np.array([4, 16, 4]) * pace, rtol=0.4)


def test_likeness_finds_a_gloss_from_the_other_sentences_alone():
    random = np.random.default_rng(0)
    sign, looks = random.normal(size=30), random.normal(size=(6, 40, 30))
    for clip, frames in enumerate(looks):
        frames[5 * clip : 5 * clip + 8] += 2 * sign
    cuts = [[(5 * clip, 5 * clip + 8), (36, 40)] for clip in range(6)]
    cuts[0][0] = (20, 28)
    glosses = [("SHARED", f"ONCE{clip}") for clip in range(6)]
    evidence = Likeness(looks, ["signer"] * 6, [40] * 6).evidence(glosses, cuts)[0]
    assert evidence[:8, 0].min() > evidence[8:, 0].max()
    np.testing.assert_allclose(evidence[:, 1], 0, atol=1e-9)
