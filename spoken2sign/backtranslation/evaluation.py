"""Scores a system's motion or keypoints with a frozen judge, against the corpus's real signers."""

from collections.abc import Iterator, Sequence
from typing import Any

from spoken2sign.backtranslation.movement import hand_travel
from spoken2sign.backtranslation.network import Judge
from spoken2sign.backtranslation.writer import text_tokenisation
from spoken2sign.errors import InputError
from spoken2sign.keypoints.progress import track
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.metrics.sequences import sentence_scores
from spoken2sign.networks.samples import Sample, Split
from spoken2sign.networks.views import Views

BATCH_SIZE = 16
RATIOS = {"duration_ratio": "seconds", "travel_ratio": "travel"}

Row = dict[str, Any]


def evaluate(judge: Judge, corpus: Any, system: Any, views: Views, split: Split) -> tuple[Row, list[Row]]:
    """The scores, and a row for each sentence that a real signer signed.

    `system` is the corpus with the system's files as its motion or keypoints. A sentence that it lacks counts
    as an empty translation, so that leaving out the hard ones gains nothing.
    """
    if judge.writer.tokens.language != corpus.language:
        raise InputError(
            f"The judge writes {judge.writer.tokens.language}, and the corpus is in {corpus.language}. "
            "Give the corpus that it was trained on."
        )
    real, filmed = corpus.samples(split, ("text", "keypoints")), corpus.recordings(("keypoints",))
    given = {sample.name: sample for sample in system.samples(split, ("text", *views.needs))}
    recordings, front, rows = system.recordings(views.needs), Views(views.source, body=views.body), []
    for batch in _batches(real, f"Judging {split}"):
        signed = [recordings.load(given[sample.name]) for sample in batch if sample.name in given]
        texts = judge.translate(judge.inputs([views(sample) for sample in signed])) if signed else []
        found = {
            sample.name: {"text": text} | _extent(front(sample)[0])
            for sample, text in zip(signed, texts, strict=True)
        }
        for sample in batch:
            known = {"name": sample.name, "reference": sample.text, "text": ""}
            rows.append(known | found.get(sample.name, {}) | {"real": _extent(filmed.load(sample).keypoints)})
    return summary(rows, corpus.language), rows


def summary(rows: Sequence[Row], language: str) -> Row:
    metrics = sentence_scores(text_tokenisation(language))
    metrics.update([row["text"] for row in rows], [row["reference"] for row in rows])
    scores: Row = {name: round(float(value), 2) for name, value in metrics.compute().items() if name != "wer"}
    signed = [row for row in rows if "seconds" in row]
    for ratio, extent in RATIOS.items():
        real = sum(row["real"][extent] for row in signed)
        scores[ratio] = round(sum(row[extent] for row in signed) / real, 2) if real else None
    return scores | {"sentences": len(rows), "missing": len(rows) - len(signed)}


def _batches(samples: list[Sample], description: str) -> Iterator[list[Sample]]:
    starts = range(0, len(samples), BATCH_SIZE)
    return (samples[start : start + BATCH_SIZE] for start in track(starts, len(starts), description))


def _extent(keypoints: Keypoints) -> Row:
    return {"seconds": round(len(keypoints) / keypoints.fps, 3), "travel": round(hand_travel(keypoints), 3)}
