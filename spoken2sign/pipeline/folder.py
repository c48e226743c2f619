"""What a run keeps on disk about itself. Reading it needs no heavy import."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from spoken2sign.errors import InputError
from spoken2sign.files import whole_file

MANIFEST, RECORD = "run.json", ".stage.json"
SYNTHETIC_MARK = "SYNTHETIC.txt"  # what a generated corpus has in its folder


def claim(folder: Path, command: str) -> None:
    """Refuses a folder that holds anything which `command` did not write."""
    mark = folder / f".spoken2sign-{command.replace(' ', '-')}"
    if folder.is_file() or (not mark.exists() and any(folder.glob("[!.]*"))):
        raise InputError(
            f"{folder} exists and is not from `spoken2sign {command}`. Name a new or empty folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()


def write_json(path: Path, content: Any) -> None:
    with whole_file(path) as partial:
        partial.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{path} is damaged: {error}. Delete it, and give the run's command again."
        ) from error


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]
    outputs: dict[str, str]  # of each stage, below the folder
    supplied: dict[str, str]  # the outputs that the user gave
    synthetic: bool

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        try:
            return cls(Path(folder), **read_json(Path(folder) / MANIFEST))
        except TypeError:
            raise InputError(
                f"There is no run in {folder}. Give the -o folder of `spoken2sign run`."
            ) from None

    def save(self) -> None:
        write_json(
            self.folder / MANIFEST, {key: value for key, value in vars(self).items() if key != "folder"}
        )

    def output(self, stage: str) -> Path | None:
        """None for a stage that the run does without."""
        if stage not in self.outputs:
            return Path(self.supplied[stage]) if stage in self.supplied else None
        if not read_json(self.folder / stage / RECORD).get("done"):
            raise InputError(
                f"The stage {stage} of {self.folder} has not finished. Give the run's command again."
            )
        return self.folder / self.outputs[stage]

    def required(self, stage: str) -> Path:
        if (path := self.output(stage)) is None:
            raise InputError(f"The run in {self.folder} has no {stage}. Give one of a corpus of sentences.")
        return path
