"""SMPLSign-X as a LightningModule. Nothing is trained: fitting is its prediction step."""

import hashlib
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from typing import Literal

from lightning.pytorch import LightningModule

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.prior import Prior
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.settings import Settings, Weights
from spoken2sign.keypoints.clips import Clip, file_digest
from spoken2sign.keypoints.record import Keypoints

Batch = list[tuple[Clip, Keypoints | InputError]]
Outcomes = list[tuple[Clip, Fit | InputError]]


class SMPLSignX(LightningModule):
    def __init__(
        self,
        body: str | None = None,
        prior: str | None = None,
        solver: Literal["gauss_newton", "lbfgs"] = "gauss_newton",
        weights: Weights = Weights(),  # noqa: B008
        settings: Settings = Settings(),  # noqa: B008
    ) -> None:
        """Fits a body to the keypoints of each clip.

        Args:
            body: A licensed SMPL-X file or its folder. The default is the open body.
            prior: A file from `spoken2sign prior`. The default is the anatomical prior.
            solver: Gauss-Newton over whole clips, or the paper's staged L-BFGS, frame by frame.
            weights: A factor on each term.
            settings: How detections are read.
        """
        super().__init__()
        self.fitter = Fitter(Body.load(body), Prior.load(prior), weights, settings, solver)

    @cached_property
    def recipe(self) -> str:
        """Changes when the same keypoints would give another fit."""
        fitter = self.fitter
        choices = (
            version("spoken2sign"),
            file_digest(fitter.body.path),
            fitter.weights,
            fitter.settings,
            fitter.solver,
        )
        prior = b"".join(array.tobytes() for array in fitter.prior.to_arrays().values())
        return hashlib.sha256(repr(choices).encode() + prior).hexdigest()[:32]

    def on_predict_start(self) -> None:
        if self.fitter.device != self.device:
            self.fitter = replace(self.fitter, device=self.device)

    def predict_step(self, batch: Batch, batch_idx: int) -> Outcomes:
        fits = iter(self.fitter([found for _, found in batch if isinstance(found, Keypoints)]))
        return [(clip, next(fits) if isinstance(found, Keypoints) else found) for clip, found in batch]
