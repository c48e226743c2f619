"""Trains and scores the length of the transition between two signs."""

from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F
from torchmetrics import MeanMetric, MetricCollection, SumMetric

from spoken2sign.body.model import Body
from spoken2sign.connector.joins import FPS, Joins
from spoken2sign.connector.learned import CHECKPOINT_KEY
from spoken2sign.connector.lengths import LengthNetwork
from spoken2sign.errors import InputError
from spoken2sign.keypoints.people import shoulder_centre, shoulder_width
from spoken2sign.networks.component import Component
from spoken2sign.networks.optimisation import Optimisation
from spoken2sign.networks.samples import Batch, Sample
from spoken2sign.networks.stored import require_same_network, store, stored


class Gaps(NamedTuple):
    joins: Joins
    frames: Float[Tensor, " pairs"]  # at 25 fps


class Transitions(Component):
    labels = ()

    def __init__(
        self,
        network: LengthNetwork,
        source: Literal["keypoints", "motion"] = "keypoints",
        gaps: tuple[float, float] = (0.0, 9.0),
        smoothing: float = 0.0,
        steered: bool = True,
        body: str | None = None,
        optimisation: Optimisation = Optimisation(),  # noqa: B008
    ) -> None:
        """
        Args:
            source: The corpus's 2D keypoints, or its fitted motion in 3D.
            gaps: The shortest and the longest that count, in frames at 25 fps. Longer ones are pauses.
            smoothing: The error in frames under which the L1 loss is quadratic.
            steered: In `translate`, eased paths that avoid the body, or else the paper's even blend.
            body: Licensed SMPL-X files, in place of the open body.
        """
        super().__init__()
        if not 0 <= gaps[0] <= gaps[1]:
            raise InputError(f"The gaps are {list(gaps)}. Give the shortest, from 0, and then the longest.")
        self.network, self.source, self.gaps, self.smoothing = network, source, gaps, smoothing
        self.steered, self.body, self.optimisation = steered, body, optimisation
        self.found: dict[str, Gaps | None] = {}
        self.needs = ("segments", source)
        self.scores = MetricCollection({"l1": MeanMetric(), "pairs": SumMetric()}, compute_groups=False)

    def configure_optimizers(self) -> Any:
        return self.optimisation.configure(self)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        settings = {"flat": self.source == "keypoints", "longest_gap": self.gaps[1], "steered": self.steered}
        store(checkpoint, CHECKPOINT_KEY, network=self.network.blueprint, **settings)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        with stored(checkpoint, CHECKPOINT_KEY, self.trainer.ckpt_path):
            require_same_network(self, checkpoint, self.trainer.ckpt_path)

    def gaps_in(self, sample: Sample) -> Gaps | None:
        clip = sample.keypoints if self.source == "keypoints" else sample.motion
        assert clip is not None
        if (end := max(stop for _, stop in sample.segments)) > len(clip):
            raise InputError(
                f"A sign of {sample.name} ends at frame {end}, and the clip has {len(clip)}. "
                "Give boundaries in the clip's own frames."
            )
        frames = [(start - stop) * FPS / clip.fps for (_, stop), (start, _) in pairwise(sample.segments)]
        if not (kept := [at for at, gap in enumerate(frames) if self.gaps[0] <= gap <= self.gaps[1]]):
            return None
        signs: list[Any] = [clip[start:stop] for start, stop in sample.segments]
        pairs = [(signs[at], signs[at + 1]) for at in kept]
        if self.source == "motion":
            return Gaps(Joins.of_motion(pairs, Body.load(self.body)), torch.tensor(frames)[kept])
        shown = (
            np.concatenate([sign.xy for sign in signs]),
            np.concatenate([sign.confidence for sign in signs]),
        )
        if not (width := shoulder_width(*shown)):
            return None
        return Gaps(Joins.of_keypoints(pairs, shoulder_centre(*shown), width), torch.tensor(frames)[kept])

    def collate(self, samples: list[Sample]) -> tuple[Gaps | None, list[int]]:
        """With each sample's number of pairs."""
        self.found |= {
            sample.name: self.gaps_in(sample) for sample in samples if sample.name not in self.found
        }
        own = [self.found[sample.name] for sample in samples]
        counts = [len(gaps.frames) if gaps else 0 for gaps in own]
        if not any(counts):
            return None, counts
        joins, frames = zip(*filter(None, own), strict=True)
        return Gaps(Joins.concatenate(joins), torch.cat(frames)), counts

    def on_train_start(self) -> None:
        if self.global_step:
            return
        joins = [batch.inputs[0].joins for batch in self.trainer.train_dataloader or () if batch.inputs[0]]
        if not joins:
            raise InputError(
                f"No two neighbouring signs in {self.corpus.root} are {self.gaps[0]:g} to {self.gaps[1]:g} "
                "frames apart at 25 fps. Check --data.fps and --model.gaps, or use a corpus of sentences."
            )
        self.network.calibrate(Joins(*(part.to(self.device) for part in Joins.concatenate(joins))))

    def training_step(self, batch: Batch) -> Tensor:
        gaps, _ = batch.inputs
        if gaps is None:  # a step of zero keeps the processes together
            return torch.stack([weights.sum() * 0 for weights in self.parameters()]).sum()
        loss = F.smooth_l1_loss(self.network(gaps.joins), gaps.frames, beta=self.smoothing)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(gaps.frames))
        return loss

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        gaps, counts = batch.inputs
        wanted = gaps.frames if gaps else torch.zeros(0)
        found = self.network(gaps.joins).clamp(0, self.gaps[1]) if gaps else wanted
        return [
            {"reference": reference.tolist(), "frames": frames.tolist()}
            for reference, frames in zip(wanted.split(counts), found.split(counts), strict=True)
        ]

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        found, wanted = ([gap for row in rows for gap in row[key]] for key in ("frames", "reference"))
        self.scores["l1"].update(torch.tensor(np.subtract(found, wanted), device=self.device).abs())
        self.scores["pairs"].update(len(wanted))
