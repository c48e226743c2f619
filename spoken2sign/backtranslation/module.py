"""Trains the pretrained recogniser and decoder together, to write a sentence from its keypoints."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from spoken2sign.backtranslation.glosses import load_writer
from spoken2sign.backtranslation.network import COMPONENT, Judge, Mapping
from spoken2sign.backtranslation.writer import text_tokenisation
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.metrics.sequences import sentence_scores
from spoken2sign.networks.component import Component
from spoken2sign.networks.inputs import Inputs
from spoken2sign.networks.jitter import Jitter, random_for
from spoken2sign.networks.optimisation import Optimisation
from spoken2sign.networks.samples import Batch, Sample
from spoken2sign.networks.stored import require_same_network, store
from spoken2sign.networks.views import Views
from spoken2sign.segmentation.losses import Losses, Targets
from spoken2sign.segmentation.segmentor import load_segmentor
from spoken2sign.text2gloss.search import Search


@dataclass(frozen=True)
class Rates:
    """Each part's factor on the learning rate. 0 freezes it."""

    encoder: float = 1.0
    head: float = 1.0
    mapper: float = 1.0
    decoder: float = 1.0


class BackTranslation(Component):
    labels = ("text", "glosses")
    network: Judge

    def __init__(
        self,
        recogniser: str | None = None,
        decoder: str | None = None,
        mapping: Mapping = Mapping(),  # noqa: B008
        views: Views = Views(),  # noqa: B008
        filmed: float = 0.0,
        jitter: Jitter = Jitter(),  # noqa: B008
        losses: Losses = Losses(),  # noqa: B008
        label_smoothing: float = 0.1,
        rates: Rates = Rates(),  # noqa: B008
        optimisation: Optimisation = Optimisation(),  # noqa: B008
        search: Search = Search(),  # noqa: B008
    ) -> None:
        """
        Args:
            recogniser: The checkpoint of a segmentor that learned from keypoints with CTC.
            decoder: The checkpoint of a GlossToText.
            filmed: The share of training clips that are filmed keypoints, and not projected motion.
            losses: The recogniser's, which are added to the translation's. Only CTC applies.
            label_smoothing: The share of the target that is spread over all tokens.
        """
        super().__init__()
        self.starts, self.mapping, self.views, self.filmed = (recogniser, decoder), mapping, views, filmed
        self.jitter, self.losses, self.label_smoothing = jitter, losses, label_smoothing
        self.rates, self.optimisation, self.search = rates, optimisation, search
        self.needs = (*self.labels, *dict.fromkeys([*views.needs, *(("keypoints",) if filmed else ())]))
        if losses.need_boundaries or losses.auxiliary or losses.distillation:
            raise InputError("Back-translation trains its recogniser with CTC alone. Correct model.losses.")
        if not 0 <= filmed <= 1 or (filmed and tuple(views.angles) != (0,)):
            raise InputError("model.filmed runs from 0 to 1, and is 0 for any view but the front alone.")

    def configure_model(self) -> None:
        """Other verbs than `fit` need only this model's own checkpoint."""
        if hasattr(self, "network"):
            return
        self.scores = sentence_scores(text_tokenisation(self.corpus.language))
        if self.trainer.state.fn != "fit" and not self.trainer.fast_dev_run:  # type: ignore[attr-defined]
            return
        encoder, decoder = self.starts
        if not encoder or not decoder:
            raise InputError(
                "Back-translation starts from two pretrained parts. Give their checkpoints as "
                "--model.recogniser and --model.decoder, or let `spoken2sign run` train all three."
            )
        recogniser = load_segmentor(encoder).network
        if recogniser.encoder.video or recogniser.encoder.views != len(self.views.angles):
            raise InputError(
                f"{encoder} must read keypoints alone, from as many views as model.views.angles."
            )
        judge = Judge(recogniser, load_writer(decoder), self.mapping, self.views.angles, self.search)
        self.network = judge.train()
        # What no loss reaches is frozen too, since DDP waits for every gradient.
        unused = [recogniser.auxiliary, recogniser.edges, *getattr(recogniser.encoder, "pyramids", [])]
        frozen = [*unused, *(part for part, rate in self.parts if not rate)]
        for part in frozen:
            part.requires_grad_(False).eval()

    @property
    def parts(self) -> list[tuple[torch.nn.Module, float]]:
        judge, rates = self.network, self.rates
        return [
            (judge.recogniser.encoder, rates.encoder),
            (judge.recogniser.heads, rates.head),
            (judge.mapper, rates.mapper),
            (judge.writer, rates.decoder),
        ]

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        store(checkpoint, COMPONENT, **self.network.describe())

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        path = self.trainer.ckpt_path
        if self.trainer.state.fn != "fit":
            self.network = Judge.described(checkpoint, path)
            self.network.search = self.search
        if self.network.angles != tuple(self.views.angles):
            raise InputError(f"{path} reads other views. Give the config that it was trained with.")
        require_same_network(self, checkpoint, path)

    def configure_optimizers(self) -> Any:
        lr = self.optimisation.lr
        groups = [{"params": part.parameters(), "lr": lr * rate} for part, rate in self.parts if rate]
        return self.optimisation.configure(self, groups)

    def collate(self, samples: list[Sample]) -> Inputs | tuple[Inputs, Targets, Tensor]:
        judge = self.network
        if not self.trainer.training:
            return judge.inputs([self.views(sample) for sample in samples])
        randoms = [random_for(sample.name, self.current_epoch) for sample in samples]
        clips = [self.training_views(*pair) for pair in zip(samples, randoms, strict=True)]
        labels = [judge.recogniser.labels(sample.glosses) for sample in samples]
        return (
            judge.inputs(clips, self.jitter, randoms),
            Targets(torch.tensor(sum(labels, [])), torch.tensor(list(map(len, labels)))),
            judge.writer.tokens.text_ids([sample.text for sample in samples]),
        )

    def training_views(self, sample: Sample, random: np.random.Generator) -> list[Keypoints]:
        if sample.keypoints is not None and random.random() < self.filmed:
            return [sample.keypoints]
        return self.views(sample, random)

    def training_step(self, batch: Batch) -> Tensor:
        inputs, targets, texts = batch.inputs
        outputs, vectors, lengths = self.network(inputs)
        translation = self.network.writer.loss(vectors, lengths, texts, self.label_smoothing)
        recognition = self.losses(outputs._replace(auxiliary=[]), targets).get("ctc", 0.0)
        loss = translation + recognition
        parts = {"train/loss": loss, "train/translation": translation, "train/ctc": recognition}
        self.log_dict(parts, prog_bar=True, batch_size=len(batch.samples))
        return loss

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        texts = self.network.translate(batch.inputs)
        return [
            {"reference": sample.text, "text": text}
            for sample, text in zip(batch.samples, texts, strict=True)
        ]

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        self.scores.update([row["text"] for row in rows], [row["reference"] for row in rows])
