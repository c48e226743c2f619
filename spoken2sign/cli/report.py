"""`spoken2sign report`: the last stage of a run."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from spoken2sign.pipeline import paper
from spoken2sign.pipeline.folder import Run
lazy from spoken2sign.body.model import Body
lazy from spoken2sign.pipeline.report import write_report


def run(verb: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="spoken2sign report", description="Writes DIR/report.md and DIR/report.json."
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder of `spoken2sign run`")
    parser.add_argument(
        "--paper-corpus", choices=paper.CORPORA, help="put the paper's figures for it beside ours"
    )
    parser.add_argument(
        "--paper-setting", choices=paper.SETTINGS, default=paper.FRONTAL, help="an ablation's row"
    )
    parser.add_argument("--body", metavar="PATH", help="licensed SMPL-X files, in place of the open body")
    options = parser.parse_args(arguments)
    finished = Run.load(options.folder)

    write_report(finished, options.paper_corpus, options.paper_setting, Body.load(options.body))
    print(f"The report{' on a synthetic corpus' * finished.synthetic} is {options.folder / 'report.md'}.")
