"""`spoken2sign body`: the open body as a file for other tools."""

import argparse
from collections.abc import Sequence
from pathlib import Path

lazy from spoken2sign.body.export import export_body


def run(verb: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog=f"spoken2sign {verb}", description="Work with the open body.")
    summary = "write the open body as a model file that the smplx package loads"
    export = parser.add_subparsers(required=True, metavar="ACTION").add_parser(
        "export", help=summary, description=summary
    )
    export.add_argument("-o", "--output", type=Path, required=True, metavar="SMPLX_NEUTRAL.npz")
    output = parser.parse_args(arguments).output

    export_body(output)
    print(output)
