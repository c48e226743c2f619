"""What every trained part of the system shares."""

import os
from typing import Any

import torch
from lightning.pytorch import LightningModule
from torchmetrics import MetricCollection

from spoken2sign.networks.samples import Batch, Need, Sample


class Component(LightningModule):
    """Subclasses set `needs` and `scores`, and write `collate`, `training_step`, `infer` and `score`."""

    needs: tuple[Need, ...]
    labels: tuple[Need, ...] = ("glosses",)  # the needs that `predict` does without
    scores: MetricCollection

    @property
    def corpus(self) -> Any:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def collate(self, samples: list[Sample]) -> Any:
        """A batch's tensors, alone or in tuples and dicts. Runs in the loader's workers."""
        raise NotImplementedError

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        """A row of results for each sample, which callbacks show and save."""
        raise NotImplementedError

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        """Updates `scores`."""
        raise NotImplementedError

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        # Each step has its own seed, so that a resumed run draws what an unbroken one does.
        seed = int(os.environ.get("PL_GLOBAL_SEED", "0"))
        seed = hash((seed, self.current_epoch, batch_idx, self.global_rank))
        torch.default_generator.manual_seed(seed)  # torch.manual_seed takes milliseconds
        if self.device.type != "cpu":
            torch.manual_seed(seed)

    def on_train_batch_end(self, *_: Any) -> None:
        """However a run ends, it ends with a validation."""
        trainer = self.trainer
        trainer.should_stop = trainer.should_stop or trainer.global_step == trainer.max_steps
        if trainer.should_stop or trainer.current_epoch + 1 == trainer.max_epochs:
            trainer.check_val_every_n_epoch = trainer.check_val_every_n_epoch and 1

    def predict_step(self, batch: Batch) -> list[dict[str, Any]]:
        rows = self.infer(batch) if batch.samples else []
        return [{"name": sample.name} | row for sample, row in zip(batch.samples, rows, strict=True)]

    def validation_step(self, batch: Batch) -> Any:
        rows = self.predict_step(batch)
        self.score(batch.samples, rows)
        return rows

    def test_step(self, batch: Batch) -> Any:
        return self.validation_step(batch)

    def on_validation_epoch_end(self) -> None:
        self.log_scores("val")

    def on_test_epoch_end(self) -> None:
        self.log_scores("test")

    def log_scores(self, split: str) -> None:
        # The metrics have summed over the processes, so every process logs the same values.
        scores = {f"{split}/{name}": value for name, value in self.scores.compute().items()}
        self.log_dict(scores, sync_dist=True, reduce_fx="max")
        self.scores.reset()
