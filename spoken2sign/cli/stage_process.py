"""Runs a stage's commands, each in a process of its own, which ends if the run is killed."""

import multiprocessing
import os
import shlex
import shutil
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path

from spoken2sign.cli import main
from spoken2sign.errors import InputError

# Imported once, and not for seconds by each of some twenty commands.
PRELOADED = [
    __name__,
    "spoken2sign.cli.experiment",
    "spoken2sign.api",
    "spoken2sign.backtranslation.module",
    "spoken2sign.datamodules",
    "transformers.models.mbart.modeling_mbart",
    "torch._dynamo",
]
ERROR_START = "spoken2sign: "


def execute(command: list[str], log: Path) -> float:
    """Returns the CPU seconds that it took."""
    with log.open("a", encoding="utf-8") as file:
        print(f"$ {shlex.join(command)}", file=file)
    if command[0] == "cp":
        shutil.copytree(*command[2:], ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)  # type: ignore[arg-type, misc]
        return 0.0
    if "forkserver" in multiprocessing.get_all_start_methods():
        multiprocessing.set_forkserver_preload(PRELOADED)
        context = multiprocessing.get_context("forkserver")
    else:
        context = multiprocessing.get_context("spawn")  # type: ignore[assignment]
    (receiver, sender), start = context.Pipe(duplex=False), log.stat().st_size
    process = context.Process(target=_serve, args=(command[1:], log, dict(os.environ), sender))
    process.start()
    try:
        process.join()
    finally:
        process.kill()
    if process.exitcode == 0:
        return float(receiver.recv())
    said = log.read_bytes()[start:].decode(errors="replace").strip()
    if process.exitcode == 2 and ERROR_START in said:
        raise InputError(f"In the stage {log.stem}: {said.rpartition(ERROR_START)[2]}")
    last_words = said.rpartition("\n")[2]
    raise InputError(f"The stage {log.stem} stopped with status {process.exitcode}: {last_words} See {log}.")


def _serve(arguments: list[str], log: Path, environment: dict[str, str], sender: Connection) -> None:
    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    os.environ.clear()
    # One task runs the whole pipeline, so Lightning must start a stage's other processes itself.
    os.environ.update({name: value for name, value in environment.items() if name != "SLURM_NTASKS"})
    with log.open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    status = main(arguments)
    sender.send(sum(os.times()[:4]))
    sys.exit(status)
