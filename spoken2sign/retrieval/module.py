"""Trains and scores the recognition of single signs."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchmetrics import MetricCollection

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.metrics.accuracy import TOPS, Accuracy
from spoken2sign.networks.component import Component
from spoken2sign.networks.encoder import Encoder
from spoken2sign.networks.inputs import Inputs, stack_views
from spoken2sign.networks.jitter import Jitter, random_for
from spoken2sign.networks.optimisation import Optimisation
from spoken2sign.networks.samples import Batch, Sample, Split
from spoken2sign.networks.stored import require_same_network, store, stored
from spoken2sign.networks.views import Points, Views, motion_points, project
from spoken2sign.retrieval.clipping import Clipping
from spoken2sign.retrieval.language import (
    VECTOR_SIZE,
    InterModalityMixup,
    fading,
    gloss_vectors,
    guide,
    soft_labels,
)
from spoken2sign.retrieval.network import SignNetwork
from spoken2sign.retrieval.summary import summary
from spoken2sign.retrieval.trained import CHECKPOINT_KEY

MOST_KEPT_FRAMES = 600_000  # of posed motion; about 1 GB
MOST_PASSES, ENOUGH_SUMMARIES = 4, 4000

Random = np.random.Generator | None  # given in training


class SignRecognition(Component):
    network: SignNetwork
    vectors: Tensor

    def __init__(
        self,
        encoder: Encoder,
        views: Views = Views(),  # noqa: B008
        clipping: Clipping = Clipping(),  # noqa: B008
        jitter: Jitter = Jitter(),  # noqa: B008
        detectors: int = 0,
        dropout: float = 0.0,
        summary_weight: float = 0.0,
        label_smoothing: float = 0.2,
        word_vectors: str | None = None,
        inter_modality_mixup: bool = False,
        optimisation: Optimisation = Optimisation(),  # noqa: B008
    ) -> None:
        """
        Args:
            detectors: How many features are pooled by their strongest response. 0 pools by the mean.
            dropout: Before the classifier.
            summary_weight: Of a linear discriminant on the whole sign's statistics, beside the network.
            label_smoothing: The share of the target that goes to the other glosses.
            word_vectors: fastText's cc.LANGUAGE.300.vec.gz, from https://fasttext.cc/docs/en/crawl-vectors.html.
                With it, that share goes mostly to glosses of like meaning.
            inter_modality_mixup: NLA-SLR's second classifier, on features mixed with those vectors.
        """
        super().__init__()
        if encoder.video or encoder.views != len(views.angles):
            raise InputError(
                f"The encoder must read no video, and one view for each of {len(views.angles)} angles. "
                "Set its views or streams."
            )
        if inter_modality_mixup and not word_vectors:
            raise InputError(
                "Inter-modality mixup needs vectors. Give --model.word_vectors cc.en.300.vec.gz."
            )
        self.unbuilt = [encoder]  # in a list, so that its weights are saved once, with the network's
        self.views, self.clipping, self.jitter = views, clipping, jitter
        self.detectors, self.dropout, self.label_smoothing = detectors, dropout, label_smoothing
        self.word_vectors, self.inter_modality_mixup = word_vectors, inter_modality_mixup
        self.summary_weight, self.optimisation = summary_weight, optimisation
        self.needs = ("glosses", *views.needs)
        self.posed: dict[str, Points] = {}
        self.posed_frames = 0

    def build(self, glosses: list[str]) -> None:
        self.network = SignNetwork(
            self.unbuilt[0], glosses, self.detectors, self.dropout, self.summary_weight
        )
        self.numbers = {gloss: number for number, gloss in enumerate(glosses)}
        widths = self.network.widths if self.inter_modality_mixup else []
        self.mixups = nn.ModuleList(InterModalityMixup(width, len(glosses)) for width in widths)
        self.register_buffer("vectors", torch.zeros(len(glosses), VECTOR_SIZE if self.word_vectors else 1))

    def configure_model(self) -> None:
        """The glosses come from the training split alone. Other verbs take them from the checkpoint."""
        is_fitting = self.trainer.state.fn == "fit" or self.trainer.fast_dev_run  # type: ignore[attr-defined]
        if hasattr(self, "network") or not is_fitting:
            return
        if len(glosses := sorted(set(self.glosses_in("train")))) < 2:
            raise InputError(f"{self.corpus.root} has one gloss to train on. Give a corpus with two or more.")
        self.build(glosses)
        if self.word_vectors:
            self.vectors.copy_(gloss_vectors(self.word_vectors, glosses))
        self.network.encoder.load_pretrained()

    def glosses_in(self, split: Split) -> list[str]:
        samples = self.corpus.samples(split, self.needs)
        if sentence := next((sample for sample in samples if len(sample.glosses) > 1), None):
            raise InputError(
                f"{sentence.name} has {len(sentence.glosses)} glosses; a retriever learns single signs. "
                "Cut it with `spoken2sign dictionary build`, and use a retrieval/dictionary config."
            )
        return [sample.glosses[0] for sample in samples]

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        network = {"encoder": self.network.encoder.blueprint, "detectors": self.detectors}
        network["summary_weight"] = self.summary_weight
        seeing = {"angles": list(self.views.angles), "clipping": asdict(self.clipping)}
        store(checkpoint, CHECKPOINT_KEY, glosses=self.network.glosses, **network, **seeing)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        path = self.trainer.ckpt_path
        with stored(checkpoint, CHECKPOINT_KEY, path) as saved:
            if self.trainer.state.fn != "fit":
                self.build(saved["glosses"])
            elif saved["glosses"] != self.network.glosses:
                raise InputError(
                    f"{path} was trained on other glosses. Give another --trainer.default_root_dir."
                )
            require_same_network(self, checkpoint, path)

    def configure_optimizers(self) -> Any:
        return self.optimisation.configure(self)

    def on_train_start(self) -> None:
        """The discriminant has a closed form. A small corpus is read several times, cropped and turned."""
        if self.global_step or not self.network.discriminant:
            return
        samples, recordings = self.corpus.samples("train", self.needs), self.corpus.recordings(self.needs)
        passes = min(MOST_PASSES, -(-ENOUGH_SUMMARIES // len(samples)))
        summaries = [
            self.summary(sample, random_for(sample.name, number) if number else None)
            for sample in map(recordings.load, samples)
            for number in range(passes)
        ]
        labels = torch.tensor([self.numbers[sample.glosses[0]] for sample in samples])
        self.network.discriminant.learn(torch.stack(summaries), labels.repeat_interleave(passes))

    def on_validation_start(self) -> None:
        # A gloss that was never trained on still counts, as a miss.
        accuracy = Accuracy(self.glosses_in("test" if self.trainer.testing else "val"))
        self.scores = MetricCollection([accuracy]).to(self.device)

    on_test_start = on_validation_start

    def collate(self, samples: list[Sample]) -> tuple[Inputs, Tensor | None]:
        training = self.trainer.training
        inputs = stack_views([self.seen(sample, training) for sample in samples])
        if training or not self.network.discriminant:
            return inputs, None
        return inputs, torch.stack([self.summary(sample) for sample in samples])

    def seen(self, sample: Sample, training: bool) -> list[Keypoints]:
        random = random_for(sample.name, self.current_epoch) if training else None
        views = self.frames(sample, self.clipping.choose, random)
        return views if random is None else self.jitter(views, self.clipping.frames, random)[0]

    def summary(self, sample: Sample, random: Random = None) -> Tensor:
        return summary(self.frames(sample, self.clipping.all, random), self.views.angles)

    def frames(self, sample: Sample, choose: Callable[[int, Random], Any], random: Random) -> list[Keypoints]:
        if self.views.source == "keypoints":
            [keypoints] = self.views(sample)
            keypoints = keypoints[self.clipping.part(keypoints)]
            return [keypoints[choose(len(keypoints), random)]]
        assert sample.motion is not None
        points = self.points(sample)
        return self.views.look(points[choose(len(points), random)], sample.motion.fps, random)

    def points(self, sample: Sample) -> Points:
        """Posing the body costs more than a small network does, so each clip is posed once."""
        if (points := self.posed.get(sample.name)) is None:
            assert sample.motion is not None
            points = motion_points(sample.motion, Body.load(self.views.body))
            points = points[self.clipping.part(project(points, sample.motion.fps))].copy()
            if self.posed_frames < MOST_KEPT_FRAMES:
                self.posed[sample.name] = points
                self.posed_frames += len(points)
        return points

    @property
    def progress(self) -> float:
        return self.current_epoch / max(self.trainer.max_epochs or 1, self.current_epoch + 1)

    def training_step(self, batch: Batch) -> Tensor:
        labels = torch.tensor(
            [self.numbers[sample.glosses[0]] for sample in batch.samples], device=self.device
        )
        features = self.network.features(batch.inputs[0])
        targets = soft_labels(labels, self.vectors, self.label_smoothing)
        heads = zip(self.network.classifiers, features, strict=True)
        loss = torch.stack([F.cross_entropy(classify(own), targets) for classify, own in heads]).sum()
        for mixup, own in zip(self.mixups, features, strict=False):
            loss = loss + fading(self.progress) * mixup(own, labels, self.vectors)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(labels))
        return loss

    def optimizer_step(self, *arguments: Any, **options: Any) -> None:
        super().optimizer_step(*arguments, **options)
        for mixup, classifier in zip(self.mixups, self.network.classifiers, strict=False):
            guide(classifier, mixup, self.progress)

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        glosses = self.network.glosses
        best = self.network(*batch.inputs).topk(min(max(TOPS), len(glosses)))
        return [
            {
                "reference": " ".join(sample.glosses),
                "glosses": [glosses[number] for number in numbers],
                "confidences": np.round(shares, 4).tolist(),
            }
            for sample, shares, numbers in zip(batch.samples, *(part.tolist() for part in best), strict=True)
        ]

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        self.scores.update([row["glosses"] for row in rows], [row["reference"] for row in rows])
