"""Callbacks that receive each fit as its batch ends."""

import hashlib
import json
import sys
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.fitting.module import Outcomes
from spoken2sign.fitting.result import Fit
from spoken2sign.keypoints.clips import Clip
lazy from spoken2sign.rendering.overlay import overlay_frames
lazy from spoken2sign.rendering.video import write_video


class FitReceiver(Callback):
    """Hands each clip's fit, or the reason that it has none, to a function."""

    def __init__(self, receive: Callable[[Clip, Fit | InputError], None]) -> None:
        self.receive = receive
        self.progress: Progress | None = None

    def on_predict_batch_start(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if self.progress is None:  # not earlier, since finding keypoints shows its own
            console, columns = Console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
            self.progress = Progress(
                *columns, console=console, redirect_stdout=False, disable=not trainer.is_global_zero
            )
            self.task = self.progress.add_task("Fitting", total=len(trainer.datamodule.share))  # type: ignore[attr-defined]
            self.progress.start()

    def on_predict_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, prediction: Outcomes, *_: Any
    ) -> None:  # type: ignore[override]
        assert self.progress
        for clip, outcome in prediction:
            self.receive(clip, outcome)
            self.progress.advance(self.task)

    def on_predict_end(self, *_: Any) -> None:  # type: ignore[override]
        if self.progress:
            self.progress.stop()
            self.progress = None

    on_exception = on_predict_end  # type: ignore[assignment]


class MotionWriter(FitReceiver):
    def __init__(self, overlay: bool = False) -> None:
        """Writes NAME.npz for each clip into the trainer's `default_root_dir`.

        Args:
            overlay: Also write NAME.overlay.mp4, the mesh over the source beside a side view.
        """
        super().__init__(self.write)
        self.overlay = overlay
        self.failures: dict[str, InputError] = {}

    def has(self, clip: Clip, trainer: Trainer) -> bool:
        """Whether an earlier run wrote this same fit. Refuses to replace a file that is not a fit."""
        self.trainer = trainer
        path = self.path(clip)
        if not path.exists():
            return False
        try:
            with zipfile.ZipFile(path) as archive:
                made_from = json.loads(archive.comment)["made_from"]
        except (zipfile.BadZipFile, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is not from a fit, and would be overwritten. Move it, or choose another folder."
            ) from error
        return made_from == self._made_from(clip) and (not self.overlay or self._overlay_path(clip).exists())

    def path(self, clip: Clip) -> Path:
        return Path(self.trainer.default_root_dir) / f"{clip.name}.npz"

    def on_predict_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.trainer = trainer

    def write(self, clip: Clip, fit: Fit | InputError) -> None:
        if clip.name in self.trainer.datamodule.done:  # type: ignore[attr-defined]
            return
        if isinstance(fit, InputError):
            self.failures[clip.name] = fit
            return
        if self.overlay:
            body = self.trainer.lightning_module.fitter.body  # type: ignore[union-attr]
            frames = overlay_frames(clip.pictures(), fit.keypoints, fit.motion, fit.camera, body)  # type: ignore[arg-type]
            write_video(frames, self._overlay_path(clip), fit.motion.fps)
        with whole_file(self.path(clip)) as partial:
            fit.motion.save(partial)
            # In the archive's comment, so that the arrays stay exactly what `smplx` takes.
            with zipfile.ZipFile(partial, "a") as archive:
                notes = {"made_from": self._made_from(clip), "camera": asdict(fit.camera), "error": fit.error}
                archive.comment = json.dumps(notes).encode()

    def on_predict_end(self, *_: Any) -> None:  # type: ignore[override]
        super().on_predict_end()
        clips, failures = self.trainer.datamodule.clips, list(self.failures.values())  # type: ignore[attr-defined]
        hopeless = len(failures) == len(clips)
        for error in failures[hopeless:]:
            print(f"Not fitted: {error}", file=sys.stderr)
        if hopeless:
            raise failures[0]

    def _overlay_path(self, clip: Clip) -> Path:
        return self.path(clip).with_suffix(".overlay.mp4")

    def _made_from(self, clip: Clip) -> list[str]:
        recipe = self.trainer.lightning_module.recipe
        estimator = self.trainer.datamodule.estimator if clip.has_pictures else ""  # type: ignore[attr-defined]
        return [clip.fingerprint, hashlib.sha256(f"{estimator}{recipe}".encode()).hexdigest()[:32]]
