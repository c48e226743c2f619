"""The command line. It picks the verb before it imports anything heavy."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

from spoken2sign.errors import InputError

# Each verb's module has `run(verb, arguments)`, which parses its own options and may return an exit status.
VERBS = {
    "translate": ("translate", "sign a text, as a video or a 3D file"),
    "dictionary": ("dictionary", "build, inspect and review a dictionary of signs"),
    "estimate": ("estimate", "fit 3D motion to videos or keypoints"),
    "prior": ("prior", "learn a pose prior from motion files"),
    "body": ("body", "export the open body as an SMPL-X model file"),
    "download": ("download", "get the models that find keypoints in video"),
    "fit": ("experiment", "train a component from a config"),
    "validate": ("experiment", "score a component on the validation split"),
    "test": ("experiment", "score a component on the test split"),
    "predict": ("experiment", "run a component over data, on one device or many"),
    "run": ("run", "go from a corpus to the paper's tables, in stages that resume"),
    "evaluate": ("evaluate", "score motion or keypoint files by back-translation"),
    "corpus": ("corpus", "generate a corpus, find its keypoints, or sign its sentences"),
    "report": ("report", "write a run's tables, plots and sample videos"),
    "sweep": ("sweep", "run a W&B sweep file locally"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else [str(argument) for argument in arguments]
    parser = argparse.ArgumentParser(
        prog="spoken2sign", description="Text in, sign language on a 3D avatar out."
    )
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="COMMAND")
    for verb, (_, summary) in VERBS.items():
        verbs.add_parser(verb, help=summary)
    verb = parser.parse_args(arguments[:1]).verb
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a gloss may lie outside the terminal's encoding
    try:
        return importlib.import_module(f"spoken2sign.cli.{VERBS[verb][0]}").run(verb, arguments[1:]) or 0
    except (InputError, OSError) as error:
        print(f"spoken2sign: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
