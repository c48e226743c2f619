"""Trains and scores the segmentor."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import MeanMetric, MetricCollection

from spoken2sign.errors import InputError
from spoken2sign.metrics.sequences import WordErrorRate
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.component import Component
from spoken2sign.networks.encoder import Encoder
from spoken2sign.networks.inputs import Inputs
from spoken2sign.networks.jitter import Jitter, random_for
from spoken2sign.networks.optimisation import Optimisation
from spoken2sign.networks.samples import Batch, Sample
from spoken2sign.networks.stored import require_same_network, store
from spoken2sign.networks.views import Views
from spoken2sign.segmentation.ctc import beam_search, greedy_search
from spoken2sign.segmentation.cutting import Cutting
from spoken2sign.segmentation.lattice import overlap
from spoken2sign.segmentation.losses import Losses, Targets, step_targets
from spoken2sign.segmentation.network import Recogniser
from spoken2sign.segmentation.segmentor import COMPONENT, Segmentor, extent, recording_needs
from spoken2sign.segmentation.timing import Timed, Timing


class Segmentation(Component):
    labels = ("glosses", "segments")
    network: Recogniser

    def __init__(
        self,
        encoder: Encoder,
        head_width: int | None = None,
        dropout: float = 0.1,
        least_count: int = 1,
        start_from: tuple[str, ...] = (),
        losses: Losses = Losses(),  # noqa: B008
        views: Views = Views(),  # noqa: B008
        jitter: Jitter = Jitter(),  # noqa: B008
        most_frames: int | None = None,
        optimisation: Optimisation = Optimisation(),  # noqa: B008
        beams: int = 5,
        cutting: Cutting = Cutting(),  # noqa: B008
    ) -> None:
        """
        Args:
            encoder: A subclass of spoken2sign.networks.encoder.Encoder.
            head_width: Of TwoStream-SLR's heads. Without it, classifiers read the encoder directly.
            dropout: In the heads.
            least_count: Glosses that are rarer in the train split share one class.
            start_from: For each stream, the checkpoint in which it was trained alone.
            most_frames: In training, longer clips are sped up to this length.
            beams: For recognition. 1 is greedy.
        """
        super().__init__()
        # In a tuple, so that the checkpoint holds its weights once, as part of the network.
        self.given, self.head_width, self.dropout = (encoder,), head_width, dropout
        self.least_count, self.start_from, self.losses, self.views = least_count, start_from, losses, views
        self.jitter, self.most_frames, self.optimisation = jitter, most_frames, optimisation
        self.beams, self.cutting = beams, cutting
        self.timing: Timing | None = None
        self.needs = (*recording_needs(encoder, views), *self.labels[: 1 + losses.need_boundaries])
        streams = len(encoder.widths)
        if encoder.views and encoder.views != len(views.angles):
            raise InputError(f"The encoder reads {encoder.views} views. Give as many model.views.angles.")
        if len(losses.auxiliary) != (streams if encoder.pyramid_widths else 0):
            raise InputError("model.losses.auxiliary needs a weight for each stream that has a pyramid.")
        if len(start_from) not in (0, streams):
            raise InputError(
                f"The encoder has {streams} streams. Give model.start_from one checkpoint for each."
            )
        if beams < 1:
            raise InputError(f"The search has {beams} beams. Give model.beams 1 or more.")

    @property
    def segmentor(self) -> Segmentor:
        return Segmentor(self.network, self.views, self.cutting, self.timing)

    def configure_model(self) -> None:
        """Glosses and timing come from the train split alone. Other verbs take them from the checkpoint."""
        if hasattr(self, "network"):
            return
        metrics: dict[str, Any] = {"wer": WordErrorRate(self.corpus.gloss_tokens), "iou": MeanMetric()}
        self.scores = MetricCollection(metrics, compute_groups=False)
        if self.trainer.state.fn != "fit" and not self.trainer.fast_dev_run:  # type: ignore[attr-defined]
            return
        samples = self.corpus.samples("train", self.needs)
        counts = Counter(gloss for sample in samples for gloss in sample.glosses)
        glosses = sorted(gloss for gloss, count in counts.items() if count >= self.least_count)
        self.network = Recogniser(self.given[0], glosses, self.head_width, self.dropout)
        for sample in samples:
            lengths = [end - start for start, end in sample.segments] if self.losses.need_boundaries else None
            shares = torch.tensor(lengths or [1] * len(sample.glosses), dtype=torch.float32)
            self.network.shares.index_add_(0, torch.tensor(self.network.labels(sample.glosses)), shares)
        self.network.shares /= self.network.shares.sum()
        if self.losses.boundaries:
            recordings = self.corpus.recordings(self.needs)
            self.timing = Timing.learn([timed(recordings.load(sample)) for sample in samples])

    def on_train_start(self) -> None:
        if self.global_step:
            return
        self.network.encoder.load_pretrained()
        for stream, path in enumerate(self.start_from):
            self.network.take_stream(Segmentor.described(read_checkpoint(path), path).network, stream, path)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        store(checkpoint, COMPONENT, **self.segmentor.describe())

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        path = self.trainer.ckpt_path
        saved = Segmentor.described(checkpoint, path)
        if recording_needs(saved.network.encoder, saved.views) != recording_needs(self.given[0], self.views):
            raise InputError(
                f"{path} reads {' and '.join(saved.needs)}. Give the config that it was trained with."
            )
        if self.trainer.state.fn != "fit":
            self.network, self.timing = saved.network, saved.timing
        elif saved.network.glosses != self.network.glosses:
            raise InputError(
                f"{path} was trained on other glosses. Start anew with another --trainer.default_root_dir."
            )
        require_same_network(self, checkpoint, path)

    def configure_optimizers(self) -> Any:
        return self.optimisation.configure(self)

    def collate(self, samples: list[Sample]) -> tuple[Inputs, Targets] | list[Inputs]:
        segmentor, epoch, stride = self.segmentor, self.current_epoch, self.network.encoder.stride
        if not self.trainer.training:
            # With the cuts already made, one reading is left to do, for the glosses.
            plain = replace(segmentor, cutting=Cutting()) if self.cutting.compares else segmentor
            return plain.variants(samples)
        counts = [
            self.jitter.length(segmentor.frames_read(sample), random_for(f"length {sample.name}", epoch))
            for sample in samples
        ]
        counts = [min(count, self.most_frames or count) for count in counts]
        labels = [self.network.labels(sample.glosses) for sample in samples]
        targets = Targets(torch.tensor(sum(labels, [])), torch.tensor(list(map(len, labels))))
        if self.losses.need_boundaries:
            steps = [
                step_targets(
                    np.array(sample.segments) * count / stride / timed(sample).frames,
                    own,
                    -(-count // stride),
                )
                for sample, own, count in zip(samples, labels, counts, strict=True)
            ]
            targets = Targets(*targets[:2], *map(torch.cat, zip(*steps, strict=True)))  # type: ignore[call-arg]
        return segmentor.inputs(samples, self.jitter, counts, epoch), targets

    def training_step(self, batch: Batch) -> Tensor:
        inputs, targets = batch.inputs
        loss = torch.stack(list(self.losses(self.network(inputs), targets).values())).sum()
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.samples))
        return loss

    def on_validation_start(self) -> None:
        """Sentences help each other, so every process cuts the split as a whole."""
        if self.cutting.compares:
            trainer, corpus = self.trainer, self.corpus
            split = corpus.predict_split if trainer.predicting else "test" if trainer.testing else "val"
            samples = corpus.samples(split, corpus.needs)
            cuts = self.segmentor.cut(map(corpus.recordings(corpus.needs).load, samples))
            self.cuts = {sample.name: own for sample, own in zip(samples, cuts, strict=True)}

    on_test_start = on_predict_start = on_validation_start

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        readings, rows = self.segmentor.read(batch.inputs), []
        if self.cutting.compares:
            all_cuts = [self.cuts[sample.name] for sample in batch.samples]
        else:
            drafts = self.segmentor.drafts(batch.samples, readings)
            all_cuts = [draft if isinstance(draft, InputError) else draft.cuts for draft in drafts]
        for sample, (plain, *_), cuts in zip(batch.samples, readings, all_cuts, strict=True):
            found = beam_search(plain.logs, self.beams) if self.beams > 1 else greedy_search(plain.logs)
            rows.append(
                {
                    "reference": " ".join(sample.glosses),
                    "glosses": " ".join(self.network.names[label] for label in found),
                    "cuts": [] if isinstance(cuts, InputError) else cuts,
                    "problem": str(cuts) if isinstance(cuts, InputError) else "",
                }
            )
        return rows

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        self.scores["wer"].update([row["glosses"] for row in rows], [row["reference"] for row in rows])
        for sample, row in zip(samples, rows, strict=True):
            if truth := sample.segments:
                ious = (
                    overlap(np.array(row["cuts"]), np.array(truth)) if row["cuts"] else np.zeros(len(truth))
                )
                self.scores["iou"].update(torch.tensor(ious, dtype=torch.float32, device=self.device))

    def log_scores(self, split: str) -> None:
        """A corpus without boundaries has no IoU."""
        scores = {f"{split}/{name}": value for name, value in self.scores.compute().items()}
        if not any(sample.segments for sample in self.corpus.samples(split, self.needs)):
            del scores[f"{split}/iou"]
        self.log_dict(scores, sync_dist=True, reduce_fx="max")
        self.scores.reset()


def timed(sample: Sample) -> Timed:
    frames, fps = extent(sample)
    if (end := max(end for _, end in sample.segments)) > frames:
        raise InputError(
            f"A sign of {sample.name} ends at frame {end}, but it has {frames}. Correct its boundaries."
        )
    return Timed(sample.glosses, sample.segments, frames, fps)
