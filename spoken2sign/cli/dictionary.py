"""`spoken2sign dictionary`: build, info, review, pin, drop and restore."""

import argparse
import json
import sys
import textwrap
from collections.abc import Sequence
from typing import Literal

from spoken2sign.cli import scoring
from spoken2sign.dictionary.languages import COMMON_IN_WORDS, sign_language_code
lazy from spoken2sign.body.model import Body
lazy from spoken2sign.dictionary.build import build_dictionary
lazy from spoken2sign.dictionary.builtin import built_in_dictionary
lazy from spoken2sign.dictionary.choices import choose_takes
lazy from spoken2sign.dictionary.review import write_review
lazy from spoken2sign.dictionary.store import Dictionary
lazy from spoken2sign.keypoints.clips import parse_size

CHOICES: dict[str, tuple[Literal["pin", "drop"] | None, str, str]] = {
    "pin": ("pin", "Pinned", "always use this take of its sign"),
    "drop": ("drop", "Dropped", "never use this take"),
    "restore": (None, "Restored", "undo a pin or a drop"),
}
GLOSSES_SHOWN = 200


def run(verb: str, arguments: Sequence[str]) -> None:
    options = _parser(verb).parse_args(arguments)
    options.action(options)


def _parser(verb: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"spoken2sign {verb}", description="Dictionaries of signs.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    build = commands.add_parser("build", help="make or update a dictionary from clips of signs or sentences")
    build.add_argument(
        "source", metavar="SOURCE", help="a folder of clips, motion files or notation, or a lexicon"
    )
    build.add_argument("-o", "--output", required=True, metavar="DIR", help="the dictionary's folder")
    build.add_argument(
        "--sign-language", metavar="CODE", help=f"required; ISO 639-3, such as {COMMON_IN_WORDS}"
    )
    build.add_argument(
        "--spoken-language", metavar="CODE", help="of the words (default: the usual one, or en)"
    )
    build.add_argument(
        "--labels",
        metavar="CSV",
        help="columns file, gloss, and optionally words, start, end, mirror, signer",
    )
    build.add_argument("--segmentor", metavar="CKPT", help="cuts clips of whole sentences into their signs")
    build.add_argument(
        "--boundaries",
        metavar="FILE",
        help="or cuts them here: a CSV of name, gloss, start and end, in frames",
    )
    build.add_argument("--retriever", metavar="CKPT", help="then scores the takes, as `score` does")
    build.add_argument("--estimator", default="mediapipe", help="mediapipe (default), mmpose or mmpose:FILE")
    build.add_argument("--size", metavar="WxH", help="of the picture, for keypoints that do not record it")
    build.add_argument("--fps", type=float, help="for clips that do not record it (default: 25)")
    build.set_defaults(action=_build)

    info = commands.add_parser("info", help="list a dictionary's signs")
    info.add_argument("folder", nargs="?", metavar="DIR", help="default: the built-in dictionary")
    info.add_argument("--json", action="store_true", help="print JSON")
    info.set_defaults(action=_info)

    review = commands.add_parser("review", help="write a page of the takes beside their sources, worst first")
    review.add_argument("folder", metavar="DIR")
    review.add_argument("-o", "--output", required=True, metavar="PAGE.html")
    review.add_argument("--gloss", action="append", default=[], help="only this sign's takes; may repeat")
    review.add_argument("--limit", type=int, default=1000, help="the most takes to show (default: 1000)")
    review.add_argument("--source", help="where the clips are, if they have moved since the build")
    review.set_defaults(action=_review)
    for command in (build, review):
        command.add_argument("--body", metavar="PATH", help="licensed SMPL-X files (default: the open body)")

    for name, (*_, summary) in CHOICES.items():
        choose = commands.add_parser(name, help=summary)
        choose.add_argument("folder", metavar="DIR")
        choose.add_argument("takes", nargs="+", metavar="TAKE", help="its recording, as the review names it")
        choose.add_argument("--gloss", help="which sign, where one recording gives several")
        choose.set_defaults(action=_choose)
    scoring.add_command(commands)
    return parser


def _build(options: argparse.Namespace) -> None:
    sign_language = sign_language_code(options.sign_language)

    retriever = (
        scoring.given_retriever(options) if options.retriever else None
    )  # refused before the long work
    report = build_dictionary(
        options.source,
        options.output,
        sign_language,
        options.spoken_language,
        labels=options.labels,
        body=options.body,
        estimator=options.estimator,
        size=parse_size(options.size) if options.size else None,
        fps=options.fps,
        segmentor=options.segmentor,
        boundaries=options.boundaries,
    )
    for problem in report.problems.values():
        print(f"spoken2sign: {problem}", file=sys.stderr)
    outcomes = {
        "added": report.added,
        "replaced": report.replaced,
        "unchanged": report.unchanged,
        "removed": report.removed,
        "unusable": report.problems,
        f"listed but not there, such as {''.join(report.absent[:1])}": report.absent,
        f"not listed, such as {''.join(report.unlisted[:1])}": report.unlisted,
    }
    counts = ", ".join(f"{len(names)} {outcome}" for outcome, names in outcomes.items() if names)
    print(f"{options.output} holds {report.signs} sign{'s' * (report.signs != 1)}. Recordings: {counts}.")
    if retriever:
        scoring.score(options.output, retriever)


def _info(options: argparse.Namespace) -> None:
    dictionary = Dictionary.load(options.folder) if options.folder else built_in_dictionary(Body.load())
    glosses, takes = dictionary.glosses(), dictionary.takes()
    facts = {
        "sign_language": dictionary.sign_language,
        "spoken_language": dictionary.spoken_language,
        "body": dictionary.body,
        "signs": len(glosses),
        "takes": len(takes),
        "alphabet": sorted(dictionary.alphabet()),
        "pinned": [take.source for take in takes if take.choice == "pin"],
        "dropped": [take.source for take in takes if take.choice == "drop"],
    }
    if options.json:
        print(json.dumps(facts | {"problems": dictionary.problems(), "glosses": glosses}))
        return
    more = [f"and {len(glosses) - GLOSSES_SHOWN} more (--json lists all)"] * (len(glosses) > GLOSSES_SHOWN)
    for name, value in (facts | {"glosses": glosses[:GLOSSES_SHOWN] + more}).items():
        text = ", ".join(value) if isinstance(value, list) else str(value)
        heading = f"{name.replace('_', ' ')}:".ljust(17)
        print(
            textwrap.fill(
                text or "none",
                100,
                initial_indent=heading,
                subsequent_indent=" " * 17,
                break_on_hyphens=False,
            )
        )
    for problem in dictionary.problems().values():
        print(f"{'unusable:':17}{problem}")


def _review(options: argparse.Namespace) -> None:
    count = write_review(
        options.folder,
        options.output,
        glosses=options.gloss,
        limit=options.limit,
        source=options.source,
        body=Body.load(options.body),
    )
    print(f"{options.output} shows {count} take{'s' * (count != 1)}.")


def _choose(options: argparse.Namespace) -> None:
    choice, done, _ = CHOICES[options.command]
    for take in choose_takes(options.folder, options.takes, choice, options.gloss):
        print(f"{done} {take.source} for {take.gloss}.")
