"""Stores a retriever's confidence in each of a dictionary's takes."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from spoken2sign.dictionary.store import Dictionary
from spoken2sign.errors import InputError
from spoken2sign.keypoints.progress import track
from spoken2sign.retrieval.interface import Retriever
lazy from spoken2sign.retrieval.trained import load_retriever

NOTE = "retriever"
BATCH = 32


class ScoreReport(NamedTuple):
    scored: int
    unchanged: int  # scored before by the same retriever
    unknown: list[str]  # glosses that the retriever does not know, whose takes rank by fit quality


def score_takes(folder: str | Path, retriever: Retriever | str | Path) -> ScoreReport:
    """`retriever` may be a checkpoint. The confidences change together or not at all."""
    if isinstance(retriever, str | Path):
        retriever = load_retriever(retriever)
    with closing(Dictionary.load(folder)) as dictionary:
        is_same = bool(retriever.fingerprint) and dictionary.note(NOTE) == retriever.fingerprint
        every = dictionary.takes()
        takes = [take for take in every if not is_same or take.confidence is None]
        confidences: list[float | None] = []
        starts = range(0, len(takes), BATCH)
        for start in track(starts, len(starts), "Scoring takes"):
            batch = takes[start : start + BATCH]
            motions = [dictionary.motion(take) for take in batch]
            confidences += retriever.confidences(motions, [take.gloss for take in batch])
        known = [float(confidence) for confidence in confidences if confidence is not None]
        if not all(0 <= confidence <= 1 for confidence in known):
            raise InputError("The retriever gives confidences that are not from 0 to 1. Train it again.")
        if takes and not known and not is_same:
            raise InputError(
                f"The retriever knows no gloss of {folder}, such as {takes[0].gloss}. Train one on its "
                f"takes: `spoken2sign fit --config retrieval/dictionary_small --data.root {folder}`."
            )
        with dictionary.transaction():
            for take, confidence in zip(takes, confidences, strict=True):
                dictionary.set_confidence(take, None if confidence is None else float(confidence))
            dictionary.set_note(NOTE, retriever.fingerprint)
    unknown = {take.gloss for take, confidence in zip(takes, confidences, strict=True) if confidence is None}
    return ScoreReport(len(known), len(every) - len(takes), sorted(unknown))
