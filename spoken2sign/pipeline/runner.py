"""Runs the stages that are not up to date. A stage that was cut short goes on from what it left."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from spoken2sign.errors import InputError
from spoken2sign.pipeline.digests import Digests, digest
from spoken2sign.pipeline.folder import RECORD, SYNTHETIC_MARK, Run, claim, read_json, write_json
from spoken2sign.pipeline.stages import Command, Plan, Stage

# Runs a command with its output in a log, and returns the CPU seconds that it took.
Execute = Callable[[Command, Path], float]

# Where and how visibly a stage runs is no reason to run it again.
INCIDENTAL = tuple(
    f"--{name}="
    for name in ("wandb", "data.workers", "data.corpus.workers")
    + tuple(
        f"trainer.{name}"
        for name in ("accelerator", "devices", "num_nodes", "strategy", "enable_progress_bar")
    )
)
REPORTS = ("report.json", "report.md")


class Runner:
    def __init__(self, plan: Plan, execute: Execute, say: Callable[[str], None]) -> None:
        self.plan, self.folder, self.execute, self.say = plan, plan.folder, execute, say
        self.digests = Digests(self.folder / ".digests.json")
        for path in {path for stage in plan.stages.values() for path in self._inputs(stage)}:
            if path.is_dir() and self.folder.resolve().is_relative_to(path.resolve()):
                raise InputError(
                    f"{self.folder} is inside {path}, which the run reads. Give -o another place."
                )

    def states(self) -> dict[str, str]:
        """Why each stage would run; empty for one that is up to date."""
        states: dict[str, str] = {}
        for name, stage in self.plan.stages.items():
            waits = [need for need in stage.needs if states[need]]
            is_new = not (self.folder / name / RECORD).exists()
            states[name] = "new" if is_new else f"follows {waits[0]}" if waits else self._state(stage)
        return states

    def run(self, only: str | None = None, until: str = "report") -> None:
        stages = self.plan.stages
        if only and only not in stages:
            raise InputError(f"This run has no stage {only}. Give one of: {', '.join(stages)}.")
        if (
            only
            and (states := self.states())
            and (waits := [one for one in stages[only].needs if states[one]])
        ):
            raise InputError(
                f"The stage {only} needs {', '.join(waits)}. Run that first, or leave out --stage."
            )
        claim(self.folder, "run")
        with self._locked(only):
            self.describe().save()
            for name in [only] if only else self._leading_to(until):
                self._bring_up_to_date(stages[name])

    def describe(self) -> Run:
        plan, root = self.plan, str(self.plan.settings["data.root"])
        return Run(
            self.folder,
            plan.settings,
            {name: stage.output.relative_to(self.folder).as_posix() for name, stage in plan.stages.items()},
            {name: str(path) for name, path in plan.supplied.items()},
            root == "@corpus" or Path(root, SYNTHETIC_MARK).exists(),
        )

    def _leading_to(self, target: str) -> list[str]:
        wanted = {target}
        for name, stage in reversed(self.plan.stages.items()):
            wanted |= set(stage.needs) if name in wanted else set()
        return [name for name in self.plan.stages if name in wanted]

    @contextmanager
    def _locked(self, name: str | None) -> Iterator[None]:
        """Different stages may run at once, as separate jobs."""
        locks = [FileLock(self.folder / ".locks" / one) for one in ([name] if name else self.plan.stages)]
        try:
            for lock in locks:
                lock.acquire(blocking=False)
            yield
        except Timeout:
            raise InputError(f"Another run is writing to {self.folder}. Wait until it ends.") from None
        finally:
            for lock in locks:
                lock.release()

    def _inputs(self, stage: Stage) -> list[Path]:
        """The files and folders outside the run that its commands name."""
        words = (
            word.split("=", 1)[-1] if word.startswith("--") else word
            for one in stage.commands
            for word in one
        )
        paths = (Path(word) for word in words if Path(word).is_absolute())
        return [path for path in dict.fromkeys(paths) if path.exists() and not self._is_own(path)]

    def _is_own(self, path: Path) -> bool:
        return path == self.folder or any(
            path.is_relative_to(self.folder / name) for name in self.plan.stages
        )

    def _key(self, stage: Stage) -> str:
        """Holds what is read, and not where it lies, so that a corpus or the run may be moved."""
        words = [[word for word in command if not word.startswith(INCIDENTAL)] for command in stage.commands]
        text = json.dumps(words)
        places = {path: self.digests.of(path) for path in self._inputs(stage)} | {self.folder: "RUN"}
        for path in sorted(places, key=lambda path: -len(str(path))):
            text = text.replace(json.dumps(str(path))[1:-1], places[path])
        before = [
            (read_json(self.folder / need / RECORD)["key"], self.digests.of(self.plan.stages[need].output))
            for need in stage.needs
        ]
        return digest([text, stage.configs, before])

    def _state(self, stage: Stage) -> str:
        record = read_json(self.folder / stage.name / RECORD)
        if record.get("key") != self._key(stage):
            return "changed" if record else "new"
        return "unfinished" if not record["done"] else "" if stage.output.exists() else "output missing"

    def _bring_up_to_date(self, stage: Stage) -> None:
        state = self._state(stage)
        self.digests.save()
        if not state:
            self.say(f"{stage.name}: up to date")
            return
        folder, key = self.folder / stage.name, self._key(stage)
        for name in REPORTS:  # they would describe what is no longer there
            (self.folder / name).unlink(missing_ok=True)
        self.digests.forget(stage.output)
        if state != "unfinished":
            if self._set_aside(folder, key) and stage.output.exists():
                self.say(f"{stage.name}: back to its earlier result")
                return
            write_json(folder / RECORD, {"key": key, "done": False})
        log, started = self.folder / "logs" / f"{stage.name}.log", time.monotonic()
        log.parent.mkdir(exist_ok=True)
        self.say(f"{stage.name}: {'resuming' if state == 'unfinished' else 'running'}, with its log in {log}")
        cpu = sum(self.execute(command, log) for command in stage.commands)
        if not stage.output.exists():
            raise InputError(
                f"The stage {stage.name} did not write {stage.output}. See {log} and its config."
            )
        seconds = {"seconds": round(time.monotonic() - started, 1), "cpu_seconds": round(cpu, 1)}
        write_json(folder / RECORD, {"key": key, "done": True} | seconds)

    def _set_aside(self, folder: Path, key: str) -> bool:
        """Keeps the last finished result, so that a slip costs no training. Says if that one is back."""
        kept, record = self.folder / "previous" / folder.name, read_json(folder / RECORD)
        is_back = read_json(kept / RECORD).get("key") == key
        # By renaming, so that no folder is ever half deleted under a record that calls it whole.
        waste = kept.with_name(f".{folder.name}")
        shutil.rmtree(waste, ignore_errors=True)
        waste.mkdir(parents=True)
        is_worth_keeping = record.get("done") and record["key"] != key
        if kept.exists() and (is_back or is_worth_keeping):
            kept.rename(waste / "earlier")
        if folder.exists():
            folder.rename(kept if is_worth_keeping else waste / "unfinished")
        if is_back:
            (waste / "earlier").rename(folder)
        shutil.rmtree(waste)
        return is_back
