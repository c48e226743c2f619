"""Gathers a run's figures, and the paper's beside them. This is what report.json holds."""

import csv
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from spoken2sign.dictionary.store import Dictionary
from spoken2sign.errors import InputError
from spoken2sign.pipeline import paper
from spoken2sign.pipeline.folder import Run, read_json
from spoken2sign.pipeline.stages import PROTOCOLS
from spoken2sign.tables import read_table

Results = dict[str, Any]

SPLITS = ("val", "test")
SHOWN_SCORES = ("bleu4", "rouge_l", "wer", "iou", "l1", "top1", "top5", "class_top1", "class_top5")


def gather(run: Run, corpus: str | None, setting: str) -> Results:
    """`corpus` and `setting` name the paper's figures. Each protocol's key has the last split's scores."""
    if corpus and (
        corpus not in paper.CORPORA or setting not in paper.BACK_TRANSLATION.get(corpus, [setting])
    ):
        raise InputError(
            f"The paper has no figures for {setting} on {corpus}. Give one of {', '.join(paper.CORPORA)}, "
            f"and one of {', '.join(paper.SETTINGS)}."
        )
    judged = {name: read_json(path) for name in PROTOCOLS if (path := run.output(name))}
    splits = {
        split: {name: scores[split] for name, scores in judged.items()}
        for split in SPLITS
        if judged and all(split in scores for scores in judged.values())
    }
    split = next(reversed(splits), None)
    components = {name: scores for name in run.outputs if (scores := _final_scores(run, name))}
    results = {
        "synthetic": run.synthetic,
        "clips": Counter(row["split"] for row in read_table(run.required("keypoints"), ("split",))),
        "dictionary": _dictionary(run.output("dictionary")),
        "supplied": sorted(run.supplied),
        "split": split,
        **(splits[split] if split else {}),
        "splits": splits,
        "components": components,
    }
    return results | {"paper": corpus and _beside_the_paper(corpus, setting, splits, components)}


def logged(run: Run, stage: str) -> list[dict[str, float]]:
    path = run.folder / stage / "metrics.csv"
    rows = csv.DictReader(path.read_text("utf-8").splitlines() if path.exists() else [])
    return [{key: float(value) for key, value in row.items() if key and value} for row in rows]


def _final_scores(run: Run, stage: str) -> dict[str, float]:
    """A stage ends by validating the checkpoint that it hands on."""
    last = [{}, *logged(run, stage)][-1]
    return {name: round(last[f"val/{name}"], 2) for name in SHOWN_SCORES if f"val/{name}" in last}


def _dictionary(folder: Path | None) -> dict[str, int] | None:
    if folder is None:
        return None
    with closing(Dictionary.load(folder)) as dictionary:
        return {"signs": len(dictionary.glosses()), "takes": len(dictionary.takes())}


def _beside_the_paper(corpus: str, setting: str, splits: Results, components: Results) -> Results:
    rows: list[tuple] = []
    for protocol, row in (("ceiling", paper.REAL_KEYPOINTS), ("refitted", setting), ("translated", setting)):
        for split in splits if protocol != "translated" or setting == paper.FRONTAL else ():
            table, name = paper.SETTINGS[row]
            table = "1" if protocol == "translated" else table
            theirs = paper.BACK_TRANSLATION[corpus][row][SPLITS.index(split)]
            for metric, value in zip(("bleu4", "rouge_l"), theirs, strict=True):
                rows.append((table, name, protocol, split, metric, splits[split][protocol][metric], value))
    for stage, (table, scores) in paper.COMPONENTS[corpus].items():
        for metric, value in scores.items() if stage in components else ():
            rows.append((table, stage, None, "val", metric, components[stage][metric], value))
    columns = ("table", "row", "protocol", "split", "metric", "ours", "paper")
    return {"corpus": paper.CORPORA[corpus], "rows": [dict(zip(columns, row, strict=True)) for row in rows]}
