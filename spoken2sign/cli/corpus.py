"""`spoken2sign corpus`: generate, keypoints and sign."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy import jsonargparse
lazy from lightning.pytorch import LightningDataModule

from spoken2sign.errors import InputError
from spoken2sign.pipeline.folder import claim
from spoken2sign.pipeline.settings import Settings, flags, parse_overrides, section, without
from spoken2sign.tables import write_table
lazy from spoken2sign.pipeline.signing import sign_sentences
lazy from spoken2sign.synthetic import generate_corpus

DATA_HELP = "The corpus is given as for training: --data spoken2sign.datamodules.Phoenix --data.root DIR."


def run(verb: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="spoken2sign corpus", description="Steps of a run over a corpus.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    generate = commands.add_parser("generate", help="make a synthetic corpus from the built-in signs")
    generate.add_argument("--sentences", type=int, default=240, help="default: %(default)s")
    generate.add_argument("--signers", type=int, default=8, help="default: %(default)s")
    generate.add_argument("--seed", type=int, default=0)

    keypoints = commands.add_parser(
        "keypoints",
        help="estimate them into the cache, and list the samples that have them in DIR/sentences.csv",
        epilog=DATA_HELP,
        allow_abbrev=False,
    )

    sign = commands.add_parser("sign", help="sign a table's unseen sentences into DIR/motion")
    sign.add_argument("table", type=Path, metavar="TABLE", help="a CSV with name, text and split")
    sign.add_argument("--dictionary", required=True, metavar="DIR")
    sign.add_argument("--translator", metavar="CKPT", help="a trained Text2Gloss")
    sign.add_argument("--connector", metavar="CKPT", help="a trained connector")
    sign.add_argument("--takes", choices=["smooth", "best"], default="smooth", help="as in `translate`")
    sign.add_argument(
        "--glosses", choices=["known", "any"], default="known", help="which the translator may choose among"
    )
    sign.add_argument("--random", action="store_true", help="random signs, as many as the column gloss has")
    sign.add_argument("--split", choices=["val", "test"], action="append", help="default: both")
    sign.add_argument("--body", metavar="PATH", help="licensed SMPL-X files, in place of the open body")

    for command in (generate, keypoints, sign):
        command.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    options, rest = parser.parse_known_args(arguments)
    if options.command == "keypoints":
        _keypoints(load_corpus(data_settings(rest)), options.output)
    else:
        {"generate": _generate, "sign": _sign}[options.command](parser.parse_args(arguments))


def data_settings(arguments: Sequence[str]) -> Settings:
    settings = parse_overrides(arguments)
    if unknown := without(settings, "data"):
        raise InputError(f"There is no option --{min(unknown)}. --help lists them.")
    return section(settings, "data")


def load_corpus(settings: Settings) -> Any:
    if not settings.get("class_path") or not settings.get("root"):
        raise InputError(f"There is no corpus. {DATA_HELP}")
    parser = jsonargparse.ArgumentParser(exit_on_error=False)
    parser.add_subclass_arguments(LightningDataModule, "data")
    try:
        return parser.instantiate(parser.parse_args(flags(settings, "data."))).data
    except argparse.ArgumentError as error:
        raise InputError(f"The corpus's settings are wrong: {' '.join(str(error).split())}") from error


def _generate(options: argparse.Namespace) -> None:
    generate_corpus(options.output, options.sentences, options.signers, options.seed)
    print(f"{options.output} holds a synthetic corpus of {options.sentences} sentences.")


def _keypoints(corpus: Any, folder: Path) -> None:
    claim(folder, "corpus keypoints")
    rows = [
        (sample.name, sample.signer, " ".join(sample.glosses), sample.text, split)
        for split, samples in corpus.filmed_splits().items()
        for sample in samples
    ]
    write_table(folder / "sentences.csv", ("name", "signer", "gloss", "text", "split"), rows)
    print(f"{folder / 'sentences.csv'} lists {len(rows):,} samples that have keypoints.")


def _sign(options: argparse.Namespace) -> None:
    signed, count = sign_sentences(
        options.table,
        options.output,
        options.split or ("val", "test"),
        options.random,
        known_glosses=bool(options.translator) and options.glosses == "known",
        **{
            name: getattr(options, name)
            for name in ("dictionary", "translator", "connector", "takes", "body")
        },
    )
    print(f"{options.output / 'motion'} holds {signed:,} of {count:,} sentences.")
