"""`spoken2sign translate`."""

import argparse
import gc
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spoken2sign.body.palette import SKIN_TONES
from spoken2sign.errors import InputError
from spoken2sign.export import SUFFIXES, check_outputs
from spoken2sign.rendering import Look
lazy from spoken2sign.api import MissingWord, Sentence, Translation, read_sentences
lazy from spoken2sign.pipeline.folder import Run

NUMBER = "{n}"
MOST_INPUT_BYTES = 1_000_000


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spoken2sign translate",
        description="Signs a text. Without --translator, the signs keep the spoken word order.",
    )
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # `-4°` is a text, not an option
    add = parser.add_argument
    add("text", nargs="?", metavar="TEXT", help="what to sign; `-` or nothing reads standard input")
    add(
        "--csv",
        type=Path,
        metavar="FILE",
        help="sign a table with the column `text`, and `glosses` if wanted",
    )
    add(
        "-o",
        "--output",
        type=Path,
        action="append",
        default=[],
        metavar="OUT",
        help=f"a file to write: {' '.join(SUFFIXES)}; may repeat; with {NUMBER}, one for each line or row",
    )
    add("--json", action="store_true", help="print each sign with its kind and its times in seconds")
    add("--check", action="store_true", help="only list the words that have no sign")

    add = parser.add_argument_group("signs").add_argument
    add(
        "--run",
        type=Path,
        metavar="DIR",
        help="the dictionary, translator and connector of `spoken2sign run`",
    )
    add("--dictionary", type=Path, metavar="DIR", help="default: the built-in ASL dictionary")
    add("--translator", type=Path, metavar="CKPT", help="a trained Text2Gloss checkpoint")
    add("--known-glosses", action="store_true", help="the translator picks only the dictionary's glosses")
    add("--connector", type=Path, metavar="CKPT", help="a trained connector, for the transitions' lengths")
    add(
        "--takes",
        choices=["smooth", "best"],
        default="smooth",
        help="of each sign: confident ones that join well (default), or always the most confident",
    )
    add("--glosses", action="store_true", help="take the text as glosses, in the order of signing")
    add(
        "--missing",
        choices=["refuse", "skip"],
        default="refuse",
        help="for a word that has no sign and cannot be fingerspelled (default: %(default)s)",
    )
    add("--speed", type=float, default=1.0, metavar="FACTOR", help="from 0.25 to 3 (default: 1)")
    add("--left-handed", action="store_true", help="sign with the left hand dominant")

    add = parser.add_argument_group("picture").add_argument
    add("--size", type=_size, default=Look.size, metavar="WxH", help="in pixels (default: 512x512)")
    add(
        "--view",
        type=float,
        default=Look.view,
        metavar="DEGREES",
        help="0 is the front, 90 the signer's left",
    )
    add("--background", default=Look.background, metavar="COLOUR", help="a CSS colour, such as white")
    add("--skin", default=Look.skin, metavar="TONE", help=f"{', '.join(SKIN_TONES)} or a CSS colour")
    add("--captions", action=argparse.BooleanOptionalAction, default=True, help="the gloss and the sentence")
    add("--renderer", choices=["built-in", "blender"], default="built-in", help="for .mp4 and .gif")
    add("--body", type=Path, metavar="PATH", help="licensed SMPL-X files, in place of the open body")
    return parser


def run(verb: str, arguments: Sequence[str]) -> None:
    options = make_parser().parse_args(arguments)
    if options.check and options.output:
        raise InputError("--check writes no file. Leave out either --check or -o.")
    if not (options.output or options.json or options.check):
        raise InputError("There is nowhere to put the result. Add `-o out.mp4`, --json or --check.")
    check_outputs(options.output)
    numbered = [NUMBER in str(path) for path in options.output]
    if any(numbered) and not all(numbered):
        raise InputError(f"Only some outputs have {NUMBER} in their name. Put it in all of them, or in none.")
    look = Look(options.size, options.background, options.skin, options.view, options.captions)
    with _lasting_objects():
        rows = _read_rows(options)
        from spoken2sign.api import Signer  # not lazy, since torch must load inside this block

    if options.run:
        _take_from_run(options)
    passed_on = ("dictionary", "translator", "connector", "takes", "missing", "speed", "left_handed", "body")
    signer = Signer(**{name: getattr(options, name) for name in (*passed_on, "known_glosses")})
    if options.check:
        _print_missing(signer.check(rows, glosses=options.glosses), options.json)
        return
    texts = [[row] for row in rows] if any(numbered) and rows else [rows]
    # Every row is translated before any is rendered, so that a refusal comes at once.
    translations = [signer.translate(text, glosses=options.glosses) for text in texts]
    for number, translation in enumerate(translations, start=1):
        label = str(number).zfill(len(str(len(texts))))
        _deliver(
            translation, [Path(str(path).replace(NUMBER, label)) for path in options.output], look, options
        )


def _take_from_run(options: argparse.Namespace) -> None:
    """Whatever the other options do not give."""
    finished = Run.load(options.run)
    options.dictionary = options.dictionary or finished.required("dictionary")
    options.translator = options.translator or finished.output("text2gloss")
    options.connector = options.connector or finished.output("connector")
    options.body = options.body or finished.settings.get("body")
    options.known_glosses = bool(options.translator)


@contextmanager
def _lasting_objects() -> Iterator[None]:
    """What importing torch makes lives until the exit. Searching it for garbage would cost 0.4 s in all."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d+)(?:\s*[x×]\s*(\d+))?", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size. Give one such as 512 or 1280x720.")
    return int(sides[1]), int(sides[2] or sides[1])


def _read_rows(options: argparse.Namespace) -> Sequence[str | Sentence]:
    if options.csv and options.text is not None:
        raise InputError("There is both a TEXT and a --csv table. Give one of them.")
    if options.csv:
        return read_sentences(options.csv)
    text = options.text
    if text is None and sys.stdin.isatty():
        raise InputError('There is no text. Give one, as in `spoken2sign translate "Hello" -o hello.mp4`.')
    if text in (None, "-"):
        data = sys.stdin.buffer.read(MOST_INPUT_BYTES + 1)
        if len(data) > MOST_INPUT_BYTES:
            raise InputError(f"Standard input has over {MOST_INPUT_BYTES:,} bytes. Sign it in parts.")
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError("Standard input is not UTF-8 text. Save it as UTF-8.") from error
    elif re.search("[\udc80-\udcff]", text):
        raise InputError("The text has letters that this terminal's encoding lacks. Use UTF-8, or --csv.")
    elif text.lower().endswith((".csv", ".txt")) and os.path.isfile(text):  # noqa: PTH113 (Path raises on a long text)
        remedy = f"--csv {text}" if text.lower().endswith(".csv") else f"- < {text}"
        raise InputError(
            f"{text} is a file, and its name would be signed. To sign what it holds, give `{remedy}`."
        )
    return [line for line in text.splitlines() if line.strip()]


def _print_missing(missing: Sequence[MissingWord], as_json: bool) -> None:
    if as_json:
        _print_json({"missing": [entry._asdict() for entry in missing]})
        return
    encoding = sys.stdout.encoding or "utf-8"
    for word, spelled in missing:
        shown = word.encode(encoding, "backslashreplace").decode(encoding)
        print(shown if spelled else f"{shown}\t(cannot be fingerspelled)")
    if not missing:
        print("Every word has a sign.", file=sys.stderr)


def _deliver(translation: Translation, paths: list[Path], look: Look, options: argparse.Namespace) -> None:
    skipped = [sign.gloss for sign in translation.signs if sign.kind == "skipped"]
    lost = {word for word, spelled in translation.missing if not spelled}
    notes = {
        "Fingerspelled, having no sign": [word for word, spelled in translation.missing if spelled],
        "Left out, having no sign": [word for word in skipped if word in lost],
        "Left out, as not signed": [word for word in skipped if word not in lost],
    }
    for note, words in notes.items():
        if words:
            print(f"{note}: {', '.join(dict.fromkeys(words))}", file=sys.stderr)
    translation.save(*paths, look=look, renderer=options.renderer)
    if options.json:
        signs, sentences = (
            [asdict(span) for span in spans] for spans in (translation.signs, translation.sentences)
        )
        _print_json({"signs": signs, "sentences": sentences, "seconds": translation.motion.seconds})


def _print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, ensure_ascii=(sys.stdout.encoding or "").lower() != "utf-8"))
