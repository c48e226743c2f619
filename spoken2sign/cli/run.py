"""`spoken2sign run`: from a corpus to the paper's tables."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spoken2sign.cli.configs import config_layers, find_config, shipped_configs
from spoken2sign.cli.stage_process import execute
from spoken2sign.pipeline.folder import read_json
from spoken2sign.pipeline.runner import Runner
from spoken2sign.pipeline.settings import Settings, parse_overrides, resolve
from spoken2sign.pipeline.stages import PROTOCOLS, Plan

SYNTHETIC = "[synthetic corpus] "


def run(verb: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="spoken2sign run",
        description="Runs every stage that is not up to date. To resume, give the same command again.",
        epilog="Any setting can be overridden: --data.root DIR, --trainer.devices 8, "
        "--segmentor.trainer.max_epochs 20. --STAGE.use PATH supplies a stage's output.",
        allow_abbrev=False,
    )
    shipped = ", ".join(name for name in shipped_configs() if name.startswith("pipeline/"))
    parser.add_argument(
        "-c", "--config", required=True, action="append", help=f"a YAML file or one of: {shipped}"
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    parser.add_argument("--stage", metavar="NAME", help="run only this one")
    parser.add_argument(
        "--dry-run", action="store_true", help="show each stage's commands, and why it would run"
    )
    options, rest = parser.parse_known_args(arguments)

    settings = resolve([layer for name in options.config for layer in layers_of(name)], parse_overrides(rest))
    runner = make_runner(settings, options.output)
    if options.dry_run:
        lines = plan_lines(runner)
    else:
        runner.run(options.stage)
        lines = [] if options.stage not in (None, "report") else result_lines(options.output)
    for line in lines:
        print(SYNTHETIC * runner.describe().synthetic + line)


def layers_of(name: str) -> list[dict[str, Any]]:
    return config_layers(find_config(name))


def make_runner(settings: Settings, folder: Path) -> Runner:
    def say(line: str) -> None:
        print(SYNTHETIC * runner.describe().synthetic + line, file=sys.stderr, flush=True)

    runner = Runner(Plan(settings, folder.expanduser().resolve(), layers_of), execute, say)
    return runner


def plan_lines(runner: Runner) -> list[str]:
    lines = [f"{name}: supplied, {path}" for name, path in runner.plan.supplied.items()]
    for name, state in runner.states().items():
        lines.append(f"{name}: would run ({state})" if state else f"{name}: up to date")
        lines += [f"    {shlex.join(command)}" for command in runner.plan.stages[name].commands]
    return lines


def result_lines(folder: Path) -> list[str]:
    results = read_json(folder / "report.json")
    lines = [
        f"{name:10}  {results['split']} BLEU-4 {scores['bleu4']:6.2f}  ROUGE-L {scores['rouge_l']:6.2f}  "
        f"duration x{scores['duration_ratio']}  hand travel x{scores['travel_ratio']}"
        for name in PROTOCOLS
        if (scores := results.get(name))
    ]
    return [*lines, f"The report is {folder / 'report.md'}."]
