"""`sweep`: runs a W&B sweep file on this machine, with no server."""

import argparse
import csv
import hashlib
import json
import math
import subprocess
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy from jsonschema import ValidationError

from spoken2sign.cli.configs import find_config, read_config
from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.pipeline.settings import without

Trial = dict[str, Any]

SERVER_KEYS = ("run_cap", "job", "image_uri", "scheduler")  # W&B takes these, and `sweeps` refuses them


def run(verb: str, arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        f"spoken2sign {verb}",
        description="Runs a W&B sweep file locally. Other options, such as --data.root, go to every trial.",
        allow_abbrev=False,
    )
    parser.add_argument("file", help="a sweep file, or a shipped one such as sweeps/text2gloss_phoenix")
    parser.add_argument("-o", "--output", "--trainer.default_root_dir", type=Path, help="the sweep's folder")
    parser.add_argument("--count", type=int, help="how many trials in all (default: the file's run_cap)")
    options, overrides = parser.parse_known_args(arguments)
    path = find_config(options.file)
    sweep = read_sweep(path)
    count = sweep.get("run_cap") if options.count is None else options.count
    if count is None and sweep["method"] != "grid":
        raise InputError(f"{path} would run for ever. Give it a `run_cap`, or give --count.")
    if "early_terminate" in sweep:
        print("Only W&B's server stops trials early. Here each runs to its end.", file=sys.stderr)

    described = json.dumps([{**sweep, "run_cap": None}, overrides], sort_keys=True)
    identity = hashlib.sha256(described.encode()).hexdigest()[:8]
    folder = options.output or Path("runs", f"{path.stem}-{identity}")
    trials = earlier_trials(folder, identity)
    for number in range(sys.maxsize if count is None else count):
        if number == len(trials):
            if (settings := next_settings(sweep, trials)) is None:
                break
            trials.append({"settings": settings, "folder": f"trial-{number + 1}", "score": None})
            save_trials(folder, identity, trials)  # so that a trial that is killed resumes as it was drawn
        trial = trials[number]
        if trial["score"] is None:
            print(f"Trial {number + 1}: {json.dumps(trial['settings'])}", file=sys.stderr)
            status = run_trial(sweep, trial, folder, [*flags(trial["settings"]), *overrides])
            save_trials(folder, identity, trials)
            if status == 2 and number == 0:  # the others would be refused too
                raise InputError(f"The first trial of {path} was refused, for the reason above.")
    if not (scored := [trial for trial in trials if trial["score"] is not None]):
        raise InputError(f"No trial logged {sweep['metric']['name']}. Check the `metric` of {path}.")
    best = best_of(sweep)(scored, key=lambda trial: trial["score"])
    print(json.dumps({"best": best, "trials": trials, "folder": str(folder)}, ensure_ascii=False))
    return 0


def read_sweep(path: Path) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):
        from sweeps import SweepConfig

    sweep = read_config(path)
    try:
        SweepConfig(without(sweep, *SERVER_KEYS))
    except (ValidationError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError(
            f"{path} is not a W&B sweep: {' '.join(str(error).split())[:300]}. Correct it."
        ) from error
    command = [str(word) for word in sweep.get("command", []) if word != "${env}"]
    if command[:3] == ["${interpreter}", "-m", "spoken2sign"]:
        command = command[2:]
    # A file that came from someone else starts nothing but our own verbs.
    if command[:1] != ["spoken2sign"] or "${args}" not in command or "name" not in sweep.get("metric", {}):
        raise InputError(
            f"{path} needs a `metric` with a `name`, and a `command` that lists spoken2sign, fit, --config, "
            "the config's name and ${args}."
        )
    return sweep | {"command": command[1:]}


def next_settings(sweep: dict[str, Any], trials: list[Trial]) -> dict[str, Any] | None:
    from sweeps import RunState, SweepRun, next_run

    runs = [
        SweepRun(
            config={name: {"value": value} for name, value in trial["settings"].items()},
            state=RunState.failed if trial["score"] is None else RunState.finished,
            summary_metrics={} if trial["score"] is None else {sweep["metric"]["name"]: trial["score"]},
        )
        for trial in trials
    ]
    found = next_run(without(sweep, *SERVER_KEYS), runs, validate=True)
    return found and {name: entry["value"] for name, entry in found.config.items()}


def flags(settings: dict[str, Any]) -> list[str]:
    """As `wandb agent` writes them."""
    return [f"--{name}={value}" for name, value in settings.items()]


def run_trial(sweep: dict[str, Any], trial: Trial, folder: Path, arguments: list[str]) -> int:
    """In a process of its own, since DDP repeats the command line. Sets the trial's best score."""
    at, folder = sweep["command"].index("${args}"), folder / trial["folder"]
    command = [*sweep["command"][:at], *arguments, *sweep["command"][at + 1 :]]
    command = [sys.executable, "-m", "spoken2sign", *command, f"--trainer.default_root_dir={folder}"]
    status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    if status == 0 and (log := folder / "metrics.csv").exists():
        cells = (
            row.get(sweep["metric"]["name"]) for row in csv.DictReader(log.read_text("utf-8").splitlines())
        )
        trial["score"] = best_of(sweep)(filter(math.isfinite, map(float, filter(None, cells))), default=None)
    return status


def best_of(sweep: dict[str, Any]) -> Any:
    return max if sweep["metric"].get("goal") == "maximize" else min


def earlier_trials(folder: Path, identity: str) -> list[Trial]:
    record = folder / "sweep.json"
    if not folder.exists() or not any(folder.iterdir()):
        return []
    try:
        saved = json.loads(record.read_bytes())
        is_unused = all(trial["score"] is None for trial in saved["trials"]) and not any(
            folder.glob("trial-*")
        )
        if saved["sweep"] == identity or is_unused:
            return saved["trials"] if saved["sweep"] == identity else []
    except OSError, ValueError, LookupError, TypeError:
        pass
    raise InputError(f"{folder} holds another sweep, or other files. Give another folder with -o.")


def save_trials(folder: Path, identity: str, trials: list[Trial]) -> None:
    with whole_file(folder / "sweep.json") as partial:
        partial.write_text(json.dumps({"sweep": identity, "trials": trials}, indent=1))
