"""`spoken2sign evaluate`: back-translation scores of any system's files."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from spoken2sign.cli.corpus import DATA_HELP, data_settings, load_corpus
from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.pipeline.folder import SYNTHETIC_MARK, Run, claim, write_json
from spoken2sign.pipeline.settings import Settings, section, without
lazy from spoken2sign.backtranslation.evaluation import evaluate
lazy from spoken2sign.backtranslation.network import load_judge
lazy from spoken2sign.cli.run import make_runner
lazy from spoken2sign.dictionary.recordings import is_motion
lazy from spoken2sign.keypoints.clips import parse_size
lazy from spoken2sign.networks.views import Views

Source = Literal["keypoints", "motion"]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spoken2sign evaluate",
        description="Translates signing back into text with a frozen judge, and scores that.",
        epilog=f"Give --run, or else --judge and a corpus. {DATA_HELP}",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "files",
        nargs="?",
        type=Path,
        metavar="FILES",
        help="motion files or keypoints, named as the corpus's samples (default: its real keypoints)",
    )
    add("--run", type=Path, metavar="DIR", help="take the judge and the corpus of this run")
    add("--judge", type=Path, metavar="CKPT", help="a trained back-translation model")
    add(
        "--train", action="store_true", help="first train a judge on the train split of FILES, as the run did"
    )
    add("--split", choices=["val", "test"], action="append", help="default: each that has real signers")
    add("--size", metavar="WxH", help="of the picture of FILES's keypoints, if it is not the corpus's")
    add("--fps", type=float, help="of FILES's keypoints, if it is not the corpus's")
    add("--body", metavar="PATH", help="licensed SMPL-X files, in place of the open body")
    add("-o", "--output", type=Path, metavar="DIR", help="also write scores.json, and each sentence's result")
    return parser


def run(verb: str, arguments: Sequence[str]) -> None:
    # Settings go first, or argparse would take the value of `--data.root DIR` for FILES.
    words, rest, own = iter(arguments), list[str](), list[str]()
    for word in words:
        is_data = word.partition("=")[0].partition(".")[0] == "--data"
        (rest if is_data else own).extend([word, next(words, "")] if is_data and "=" not in word else [word])
    options, data = make_parser().parse_args(own), data_settings(rest)
    if bool(options.run) == bool(options.judge):
        raise InputError("Give either --run DIR, or --judge CKPT with a corpus.")
    if options.train and not (options.run and options.files and options.output):
        raise InputError("--train needs FILES to train on, --run for the recipe, and -o for the new judge.")
    if options.files and not options.files.exists():
        raise InputError(f"There is nothing at {options.files}. Give a folder of motion files, or keypoints.")
    if options.run:
        finished = Run.load(options.run)
        data = section(finished.settings, "data") | data
        data |= {"root": str(finished.required("corpus"))} if data["root"] == "@corpus" else {}
        options.body = options.body or finished.settings.get("body")
        options.split = options.split or finished.settings.get("splits")
        options.split = [options.split] if isinstance(options.split, str) else options.split
    corpus, source = load_corpus(data), _source_of(options.files)
    if options.output:
        claim(options.output, "evaluate")
    if options.train:
        options.judge = _train(finished, data, source, options)
    elif options.run:
        options.judge = (not options.files and finished.output("ceiling_judge")) or finished.required(
            "backtranslation"
        )
    scores = _score(options, corpus, _system(data, source, options) if options.files else corpus, source)
    print(json.dumps(scores))


def _source_of(files: Path | None) -> Source:
    if files and files.is_file() and is_motion(files):
        raise InputError(f"{files} is one motion. Give the folder that has one for each sentence.")
    return "motion" if files and any(map(is_motion, files.rglob("[!.]*.npz"))) else "keypoints"


def _system(data: Settings, source: Source, options: argparse.Namespace) -> Any:
    system = load_corpus(data | {source: str(options.files)})
    system.size = parse_size(options.size) if options.size else system.size
    system.fps = options.fps or system.fps
    return system


def _train(finished: Run, data: Settings, source: Source, options: argparse.Namespace) -> Path:
    """The run's own recipe, with the files in place of its fits."""
    if "backtranslation" not in finished.outputs or "judge_encoder" not in finished.outputs:
        raise InputError(
            f"{finished.folder} did not train its judge, so it has no recipe. Give a run that did."
        )
    if options.size or options.fps:
        raise InputError("--train reads keypoints at the corpus's size and rate. Convert the files to those.")
    settings = without(finished.settings, "data") | {f"data.{key}": value for key, value in data.items()}
    settings |= {"judge_decoder.use": str(finished.required("judge_decoder").resolve())}
    settings |= {"backtranslation.model.filmed": 0}
    for stage in ("judge_encoder", "backtranslation"):
        settings = without(settings, f"{stage}.data.motion")
        settings |= {
            f"{stage}.data.{source}": str(options.files.resolve()),
            f"{stage}.model.views.source": source,
        }
        settings |= {f"{stage}.model.views.max_turn": 0} if source == "keypoints" else {}
    runner = make_runner(settings, options.output / "judge")
    runner.run(until="backtranslation")
    return runner.plan.stages["backtranslation"].output


def _score(options: argparse.Namespace, corpus: Any, system: Any, source: Source) -> dict[str, Any]:
    judge = load_judge(options.judge)
    if source == "keypoints" and judge.angles != (0,):
        raise InputError(f"{options.judge} needs a side view, which 2D keypoints lack. Give motion files.")
    views = Views(source, judge.angles, body=options.body)
    splits = options.split or list(corpus.filmed_splits())[1:] or ["test"]
    scores: dict[str, Any] = {"synthetic": (corpus.root / SYNTHETIC_MARK).exists()}
    for split in splits:
        scores[split], rows = evaluate(judge, corpus, system, views, split)
        if options.output:
            with whole_file(options.output / f"{split}.jsonl") as partial:
                partial.write_text(
                    "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8"
                )
    if options.output:
        write_json(options.output / "scores.json", scores)
    return scores
