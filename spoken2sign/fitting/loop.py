"""Runs the prediction loop on one device, for `estimate` and `dictionary build`."""

import logging
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.fitting.data import GivenClips
from spoken2sign.fitting.module import SMPLSignX
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.writer import FitReceiver
from spoken2sign.keypoints.clips import Clip, find_clips


def predict(model: SMPLSignX, data: GivenClips, receiver: Callback, folder: Path | None = None) -> None:
    loggers = [
        logging.getLogger(f"lightning.{name}")
        for name in ("pytorch", "fabric", "pytorch.utilities.rank_zero")
    ]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.WARNING)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            Trainer(
                accelerator="cuda" if torch.cuda.is_available() else "cpu",
                devices=1,
                plugins=LightningEnvironment(),  # one process, also within a SLURM job of several
                callbacks=receiver,
                default_root_dir=folder,
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
            ).predict(model, datamodule=data, return_predictions=False)
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def fit_clips(
    clips: Sequence[Clip],
    on_result: Callable[[Clip, Fit | InputError], None],
    body: Body | str | Path | None = None,
    estimator: str = "mediapipe",
    prior: str | Path | None = None,
) -> None:
    """Calls `on_result` with each clip's fit, or with the reason that it has none."""
    body = body.path if isinstance(body, Body) else body
    model = SMPLSignX(str(body) if body else None, str(prior) if prior else None)
    predict(model, GivenClips(clips, estimator), FitReceiver(on_result))


def estimate(
    inputs: str | Path | Iterable[str | Path],
    *,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    body: Body | str | Path | None = None,
    estimator: str = "mediapipe",
    prior: str | Path | None = None,
) -> dict[str, Fit]:
    """Fits every clip at or below `inputs`, by name. One that fails is left out, with a warning."""
    clips = find_clips(inputs, size, fps)
    outcomes: dict[str, Fit | InputError] = {}
    fit_clips(clips, lambda clip, outcome: outcomes.update({clip.name: outcome}), body, estimator, prior)
    errors = [outcome for outcome in outcomes.values() if isinstance(outcome, InputError)]
    if len(errors) == len(clips):
        raise errors[0]
    for error in errors:
        warnings.warn(str(error), stacklevel=2)
    return {clip.name: fit for clip in clips if isinstance(fit := outcomes[clip.name], Fit)}
