"""The optimiser and the schedule that components share."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import torch
from lightning.pytorch import LightningModule


@dataclass(frozen=True)
class Optimisation:
    """Adam, with a rate that rises and then falls over the whole run.

    Args:
        lr: The highest learning rate.
        betas: Adam's.
        weight_decay: Its strength.
        decoupled: Whether the decay is AdamW's. The paper's is not.
        warmup: The share of the steps over which the rate rises.
        decay: How the rate falls.
        floor: The share of the rate that is left at the end.
    """

    lr: float = 1e-3
    betas: tuple[float, float] = (0.9, 0.98)
    weight_decay: float = 0.0
    decoupled: bool = True
    warmup: float = 0.0
    decay: Literal["linear", "cosine"] = "linear"
    floor: float = 0.0

    def configure(self, module: LightningModule, groups: list[dict[str, Any]] | None = None) -> Any:
        """For `configure_optimizers`. `groups` are the optimiser's, for parts with rates of their own."""
        adam = torch.optim.AdamW if self.decoupled else torch.optim.Adam
        fused = module.trainer.precision == "32-true"  # Lightning cannot clip for it under mixed precision
        optimizer = adam(
            groups or module.parameters(), self.lr, self.betas, weight_decay=self.weight_decay, fused=fused
        )
        steps = module.trainer.estimated_stepping_batches
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: self.rate_share(step, steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def rate_share(self, step: int, steps: float) -> float:
        rising = self.warmup * max(steps, 0)
        if step + 1 < rising:
            return (step + 1) / rising
        done = min(max(step - rising, 0) / max(steps - rising, 1), 1) if steps > 0 else 0
        left = 1 - done if self.decay == "linear" else (1 + math.cos(math.pi * done)) / 2
        return self.floor + (1 - self.floor) * left
