"""What a run leaves on disk, and where a later run picks it up."""

import csv
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
import yaml
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import Logger, WandbLogger
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.utilities import rank_zero_only

from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.networks.checkpoints import read_checkpoint

CONFIG_HEADER = "# The resolved config of a spoken2sign run.\n"
# Settings that make a run what it is. The rest, such as devices and epochs, may change when it resumes.
IDENTITY = ("seed_everything", "model", "data")


def flattened(settings: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(settings, dict):
        yield prefix.replace(".init_args", ""), settings
        return
    for key, value in settings.items():
        yield from flattened(value, f"{prefix}.{key}")


def identity(settings: dict[str, Any]) -> dict[str, Any]:
    found = {key: value for section in IDENTITY for key, value in flattened(settings.get(section), section)}
    return {key: value for key, value in found.items() if key != "data.workers"}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def named_after(cls, config_name: str, settings: dict[str, Any]) -> Self:
        """The same command finds its folder again, and any other gets its own."""
        described = json.dumps([identity(settings), settings["trainer"]], sort_keys=True)
        return cls(Path("runs") / f"{config_name}-{hashlib.sha256(described.encode()).hexdigest()[:8]}")

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    def config_file(self, verb: str) -> Path:
        path = self.path / ("config.yaml" if verb == "fit" else f"config.{verb}.yaml")
        if path.exists() and not path.read_bytes().startswith(CONFIG_HEADER.encode()):
            raise InputError(f"This run would overwrite {path}. Give another --trainer.default_root_dir.")
        return path

    def save_config(self, verb: str, settings: dict[str, Any]) -> None:
        with whole_file(self.config_file(verb)) as partial:
            text = CONFIG_HEADER + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
            partial.write_bytes(text.encode())

    def latest_checkpoint(self) -> Path | None:
        """The end of the last whole epoch, or what Lightning saved when SLURM requeued the job."""
        found = [*self.checkpoints.glob("last.ckpt"), *self.path.glob("hpc_ckpt_*.ckpt")]
        return max(found, key=lambda path: path.stat().st_mtime_ns, default=None)

    def best_checkpoint(self) -> Path | None:
        best = self.checkpoints / "best.ckpt"
        return best if best.is_file() else self.latest_checkpoint()

    def require_same_run(self, settings: dict[str, Any]) -> None:
        saved = self.config_file("fit")
        before, now = (
            identity(yaml.safe_load(saved.read_bytes()) if saved.exists() else {}),
            identity(settings),
        )
        if changed := sorted(key for key in before | now if before.get(key) != now.get(key)):
            raise InputError(
                f"{self.path} holds a run with another {', '.join(changed[:5])}. Give another "
                "--trainer.default_root_dir, or go on from that run with --ckpt_path last."
            )

    def checkpoint_callbacks(self, monitor: str | None, mode: str) -> list[ModelCheckpoint]:
        shared: dict[str, Any] = {"dirpath": self.checkpoints, "enable_version_counter": False}
        last = ModelCheckpoint(filename="last", save_on_train_epoch_end=True, **shared)
        if monitor is None:
            return [last]
        # The best is saved first, so that the last one knows the score to beat.
        best = ModelCheckpoint(
            filename="best", monitor=monitor, mode=mode, save_on_train_epoch_end=False, **shared
        )
        return [best, last]

    def wandb_logger(self, settings: dict[str, Any]) -> WandbLogger:
        """A resumed run goes on in the same W&B run."""
        id_file = self.path / "wandb-id"
        run_id = os.environ.get("WANDB_RUN_ID") or (
            id_file.read_text() if id_file.exists() else os.urandom(6).hex()
        )
        if rank_zero_only.rank == 0:  # type: ignore[attr-defined]
            with whole_file(id_file) as partial:
                partial.write_text(run_id)
        project = os.environ.get("WANDB_PROJECT", "spoken2sign")
        return WandbLogger(self.path.name, self.path, id=run_id, project=project, config=settings)


class SafeCheckpointIO(TorchCheckpointIO):
    """Writes checkpoints whole, and reads them without running code."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        with whole_file(path) as partial, partial.open("wb") as file:
            torch.save(checkpoint, file)

    def load_checkpoint(
        self, path: str | Path, map_location: Any = None, weights_only: bool | None = None
    ) -> dict[str, Any]:
        return read_checkpoint(path)


class MetricsLog(Logger):
    """Adds to `metrics.csv`, where Lightning's CSVLogger would drop the rows from before a resume."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.file = folder / "metrics.csv"
        self.columns: list[str] = []

    @property
    def name(self) -> str:
        return ""

    @property
    def version(self) -> str:
        return ""

    def log_hyperparams(self, params: Any, *args: Any, **kwargs: Any) -> None:
        """The run's config file holds them."""

    @rank_zero_only
    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        row = {"step": step, **metrics}
        if row.keys() - self.columns:
            self.add_columns(list(row))
        with self.file.open("a", newline="", encoding="utf-8") as file:
            csv.DictWriter(file, self.columns).writerow(row)

    def add_columns(self, columns: list[str]) -> None:
        earlier = csv.DictReader(self.file.read_text("utf-8").splitlines() if self.file.exists() else [])
        self.columns = list(dict.fromkeys([*(earlier.fieldnames or []), *columns]))
        with whole_file(self.file) as partial, partial.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, self.columns)
            writer.writeheader()
            writer.writerows(earlier)
