"""Callbacks that keep the rows of results which a component's `infer` returns."""

import json
from pathlib import Path
from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import WandbLogger
from torch import distributed

from spoken2sign.files import whole_file

Row = dict[str, Any]


class RowCollector(Callback):
    """Hands the first process the rows of all, in the order of their names."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count
        self.rows: list[Row] = []

    def save(self, trainer: Trainer, stage: str, rows: list[Row]) -> None:
        raise NotImplementedError

    def first(self, rows: list[Row]) -> list[Row]:
        return rows if self.count is None else sorted(rows, key=lambda row: row["name"])[: self.count]

    def collect(self, trainer: Trainer, pl_module: LightningModule, outputs: Any, *_: Any, **__: Any) -> None:
        self.rows += outputs or []
        self.rows = self.first(self.rows)

    def finish(self, trainer: Trainer, pl_module: LightningModule) -> None:
        shares, self.rows = [self.rows] * trainer.world_size, []
        if trainer.world_size > 1:
            distributed.all_gather_object(shares, shares[0])
        if trainer.is_global_zero and not trainer.sanity_checking and not trainer.fast_dev_run:  # type: ignore[attr-defined]
            rows = sorted((row for share in shares for row in share), key=lambda row: row["name"])
            stage = "test" if trainer.testing else "predict" if trainer.predicting else "val"
            self.save(trainer, stage, rows[: self.count])

    on_validation_batch_end = on_test_batch_end = on_predict_batch_end = collect
    on_validation_epoch_end = on_test_epoch_end = on_predict_epoch_end = finish


class PredictionWriter(RowCollector):
    """Writes every row to predictions/STAGE.jsonl in the run's folder."""

    def __init__(self) -> None:
        super().__init__()

    def save(self, trainer: Trainer, stage: str, rows: list[Row]) -> None:
        with whole_file(Path(trainer.default_root_dir, "predictions", f"{stage}.jsonl")) as partial:
            lines = (json.dumps(plain(row), ensure_ascii=False) + "\n" for row in rows)
            partial.write_text("".join(lines), encoding="utf-8")


class SampleTable(RowCollector):
    """Logs the same few rows to W&B at each validation."""

    def __init__(self, count: int = 20) -> None:
        super().__init__(count)

    def save(self, trainer: Trainer, stage: str, rows: list[Row]) -> None:
        for logger in wandb_loggers(trainer) if rows else []:
            cells = [list(plain(row).values()) for row in rows]
            logger.log_table(f"{stage}/samples", list(plain(rows[0])), cells, step=trainer.global_step)


def plain(row: Row) -> Row:
    """Without motion and other values that no table holds."""
    return {key: value for key, value in row.items() if isinstance(value, str | int | float | list | tuple)}


def wandb_loggers(trainer: Trainer) -> list[WandbLogger]:
    return [logger for logger in trainer.loggers if isinstance(logger, WandbLogger)]
