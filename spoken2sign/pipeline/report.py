"""Writes a run's report.md and report.json, with their plots and videos in report/."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spoken2sign.body.model import Body
from spoken2sign.files import whole_file
from spoken2sign.pipeline.folder import Run, write_json
from spoken2sign.pipeline.pictures import plot_protocols, plot_training, render_sample
from spoken2sign.pipeline.results import Results, gather
from spoken2sign.pipeline.stages import PROTOCOLS

SAMPLES = 2
SYNTHETIC = (
    "**The corpus is synthetic.** It was generated from the built-in signs, and no person signed it. These "
    "figures show that the stages work together. They say nothing about any sign language."
)
MEANINGS = {
    "ceiling": "the real signer's keypoints",
    "refitted": "the real video, fitted in 3D and projected; scores the estimator",
    "translated": "text in, avatar out; scores the system",
    "floor": "random signs from the dictionary",
}
COLUMNS = {
    "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "duration_ratio": "duration ratio",
    "travel_ratio": "hand travel ratio",
    "sentences": "sentences",
    "missing": "missing",
}


def write_report(run: Run, corpus: str | None, setting: str, body: Body) -> Results:
    results = gather(run, corpus, setting)
    parts = [*_introduction(results), *_protocols(run, results), *_components(run, results)]
    parts += [*_paper(results), *_samples(run, results, body)]
    with whole_file(run.folder / "report.md") as partial:
        partial.write_text("\n\n".join(parts) + "\n", "utf-8")
    write_json(run.folder / "report.json", results)
    return results


def _introduction(results: Results) -> Iterator[str]:
    yield "# Report" + " on a synthetic corpus" * results["synthetic"]
    yield from [SYNTHETIC] * results["synthetic"]
    facts = ["Clips: " + ", ".join(f"{count:,} {split}" for split, count in results["clips"].items()) + "."]
    if dictionary := results["dictionary"]:
        facts.append(f"The dictionary has {dictionary['signs']:,} signs in {dictionary['takes']:,} takes.")
    if results["supplied"]:
        facts.append(
            f"Supplied, so that the run cannot vouch for their data: {', '.join(results['supplied'])}."
        )
    yield " ".join(facts)


def _protocols(run: Run, results: Results) -> Iterator[str]:
    if not results["split"]:
        return
    yield "## Back-translation"
    yield _table(("protocol", "what the judge reads"), MEANINGS.items())
    for split, scores in results["splits"].items():
        yield f"### The {split} split" + " (synthetic)" * results["synthetic"]
        rows = ([name, *(scores[name][key] for key in COLUMNS)] for name in PROTOCOLS)
        yield _table(("protocol", *COLUMNS.values()), rows)
    own_judge = "ceiling_judge" in run.outputs | run.supplied
    yield (
        "Ratios are to the real signer's. A missing sentence counts as an empty translation. "
        + ("The ceiling has a judge of its own." if own_judge else "One frozen judge reads all four.")
    )
    plot_protocols(results, run.folder / "report" / "protocols.png")
    yield "![The four protocols](report/protocols.png)"


def _components(run: Run, results: Results) -> Iterator[str]:
    if not results["components"]:
        return
    yield "## Components"
    yield "Each on its own val split. For the retriever and connector, that is a tenth of the train split."
    rows = (
        (stage, ", ".join(f"{name} {value:g}" for name, value in scores.items()))
        for stage, scores in results["components"].items()
    )
    yield _table(("stage", "scores"), rows)
    plot_training(run, results, run.folder / "report" / "training.png")
    yield "![Training loss](report/training.png)"


def _paper(results: Results) -> Iterator[str]:
    if not results["paper"]:
        return
    yield f"## Beside the paper, on {results['paper']['corpus']}"
    yield (
        "The paper's figures are for the whole corpus and its own recipe, so they compare only with a run of "
        "both. Its tables 1 and 2 give the same figures for its system, which suggests that both score "
        "refitted video."
    )
    columns = ("table", "row", "protocol", "split", "metric", "ours", "paper")
    rows = sorted(results["paper"]["rows"], key=lambda row: row["table"])
    yield _table(columns, ([row[column] for column in columns] for row in rows))


def _samples(run: Run, results: Results, body: Body) -> Iterator[str]:
    if not results["split"]:
        return
    yield "## Samples"
    yield "The first sentences of the split, by name."
    readings = {name: _rows(run.required(name).with_name(f"{results['split']}.jsonl")) for name in PROTOCOLS}
    for number, name in enumerate(sorted(readings["ceiling"])[:SAMPLES], start=1):
        text, rows = readings["ceiling"][name]["reference"], []
        for protocol in PROTOCOLS:
            stage, link = {"refitted": "fitting", "translated": "signing"}.get(protocol), ""
            if stage and (folder := run.output(stage)) and (motion := folder / f"{name}.npz").is_file():
                video = f"report/{protocol}-{number}.mp4"
                render_sample(motion, "Synthetic: " * results["synthetic"] + text, body, run.folder / video)
                link = f"[video]({video})"
            rows.append((protocol, _escaped(readings[protocol].get(name, {}).get("text", "")), link))
        yield f"### {_escaped(text)}"
        yield _table(("protocol", "the judge wrote", ""), rows)


def _rows(path: Path) -> dict[str, dict[str, str]]:
    rows = map(json.loads, path.read_bytes().splitlines() if path.exists() else [])
    return {row["name"]: row for row in rows}


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~$])", r"\\\1", " ".join(text.split()))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)

    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in [header, ["---"] * len(header), *rows])
