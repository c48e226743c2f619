"""`spoken2sign dictionary score`."""

import argparse
import sys
from typing import Any

lazy from spoken2sign.body.model import Body
lazy from spoken2sign.retrieval.interface import Retriever
lazy from spoken2sign.retrieval.scoring import score_takes
lazy from spoken2sign.retrieval.trained import load_retriever

GLOSSES_SHOWN = 20


def add_command(commands: Any) -> None:
    command = commands.add_parser("score", help="store a trained retriever's confidence in each take")
    command.add_argument("folder", metavar="DIR")
    command.add_argument(
        "--retriever", required=True, metavar="CKPT", help="trained with a retrieval/ config"
    )
    command.add_argument("--body", metavar="PATH", help="licensed SMPL-X files (default: the open body)")
    command.set_defaults(action=lambda options: score(options.folder, given_retriever(options)))


def given_retriever(options: argparse.Namespace) -> Retriever:
    return load_retriever(options.retriever, Body.load(options.body))


def score(folder: str, retriever: Retriever) -> None:
    report = score_takes(folder, retriever)
    if report.unknown:
        shown = ", ".join(report.unknown[:GLOSSES_SHOWN]) + ", ..." * (len(report.unknown) > GLOSSES_SHOWN)
        print(f"Unknown to the retriever, so ranked by fit ({len(report.unknown)}): {shown}", file=sys.stderr)
    print(f"Takes in {folder}: {report.scored} scored, {report.unchanged} unchanged.")
