"""`spoken2sign dictionary score`."""

import argparse
import sys
from typing import Any

GLOSSES_SHOWN = 20


def add_command(commands: Any) -> None:
    score = commands.add_parser("score", help="store a trained retriever's confidence in each take")
    score.add_argument("folder", metavar="DIR")
    score.add_argument("--retriever", required=True, metavar="CKPT", help="trained with a retrieval/ config")
    score.add_argument("--body", metavar="PATH", help="licensed SMPL-X files (default: the open body)")
    score.set_defaults(action=_score)


def _score(options: argparse.Namespace) -> None:
    from spoken2sign.body.model import Body
    from spoken2sign.retrieval.scoring import score_takes
    from spoken2sign.retrieval.trained import load_retriever

    report = score_takes(options.folder, load_retriever(options.retriever, Body.load(options.body)))
    if report.unknown:
        shown = ", ".join(report.unknown[:GLOSSES_SHOWN]) + ", ..." * (len(report.unknown) > GLOSSES_SHOWN)
        print(f"Unknown to the retriever, so ranked by fit ({len(report.unknown)}): {shown}", file=sys.stderr)
    print(f"Takes in {options.folder}: {report.scored} scored, {report.unchanged} unchanged.")
