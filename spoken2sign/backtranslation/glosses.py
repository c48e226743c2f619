"""Pretrains back-translation's decoder to write a sentence from its glosses. It needs no recording."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from spoken2sign.backtranslation.writer import Tokens, Writer, text_tokenisation
from spoken2sign.errors import InputError
from spoken2sign.metrics.sequences import sentence_scores
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.component import Component
from spoken2sign.networks.optimisation import Optimisation
from spoken2sign.networks.samples import Batch, Sample
from spoken2sign.networks.stored import load_network, require_same_network, store, stored
from spoken2sign.text2gloss.search import Search

COMPONENT = "gloss-to-text model"


class GlossToText(Component):
    needs, labels = ("text", "glosses"), ("text",)
    network: Writer

    def __init__(
        self,
        pretrained: str | None = None,
        backbone: dict[str, Any] | None = None,
        language_tag: str | None = None,
        label_smoothing: float = 0.1,
        optimisation: Optimisation = Optimisation(),  # noqa: B008
        search: Search = Search(),  # noqa: B008
    ) -> None:
        """
        Args:
            pretrained: An mBART's folder or its name on Hugging Face, whose embeddings stay frozen.
            backbone: A `transformers` config with its `model_type`, or what to change in the pretrained one.
            language_tag: The text's language as mBART names it, such as de_DE.
            label_smoothing: The share of the target that is spread over all tokens.
        """
        super().__init__()
        self.pretrained, self.backbone, self.language_tag = pretrained, backbone or {}, language_tag
        self.label_smoothing, self.optimisation, self.search = label_smoothing, optimisation, search
        if not pretrained and "model_type" not in self.backbone:
            raise InputError("There is no network. Give --model.pretrained or --model.backbone.model_type.")

    def configure_model(self) -> None:
        """The vocabulary comes from the training split alone. Other verbs take it from the checkpoint."""
        if hasattr(self, "network"):
            return
        self.scores = sentence_scores(text_tokenisation(self.corpus.language))
        if self.trainer.state.fn != "fit" and not self.trainer.fast_dev_run:  # type: ignore[attr-defined]
            return
        samples = self.corpus.samples("train", self.needs)
        glosses = [gloss for sample in samples for gloss in sample.glosses]
        corpus = self.corpus.language, [sample.text for sample in samples], glosses
        if self.pretrained:
            self.network = Writer.pretrained(self.pretrained, self.backbone, self.language_tag, *corpus)
            self.network.freeze_embeddings()
        else:
            self.network = Writer(Tokens.learn(*corpus), self.backbone)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        store(checkpoint, COMPONENT, **self.network.describe())

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        with stored(checkpoint, COMPONENT, self.trainer.ckpt_path) as saved:
            if self.trainer.state.fn != "fit":
                self.network = Writer.described(saved)
        require_same_network(self, checkpoint, self.trainer.ckpt_path)

    def configure_optimizers(self) -> Any:
        return self.optimisation.configure(self)

    def collate(self, samples: list[Sample]) -> tuple[Tensor, Tensor, Tensor]:
        tokens = self.network.tokens
        for sample in samples:
            self.network.require_room(sample.name, max(len(sample.glosses), len(tokens.split(sample.text))))
        glosses = [tokens.gloss_ids(sample.glosses) for sample in samples]
        texts = tokens.text_ids([sample.text for sample in samples])
        return pad_sequence(glosses, batch_first=True), torch.tensor(list(map(len, glosses))), texts

    def training_step(self, batch: Batch) -> Tensor:
        glosses, lengths, texts = batch.inputs
        vectors = F.embedding(glosses, self.network.glosses)
        loss = self.network.loss(vectors, lengths, texts, self.label_smoothing)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.samples))
        return loss

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        glosses, lengths, _ = batch.inputs
        texts = self.network.write(F.embedding(glosses, self.network.glosses), lengths, self.search)
        return [
            {"reference": sample.text, "text": text}
            for sample, text in zip(batch.samples, texts, strict=True)
        ]

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        self.scores.update([row["text"] for row in rows], [row["reference"] for row in rows])


def load_writer(path: str | Path) -> Writer:
    checkpoint = read_checkpoint(path)
    with stored(checkpoint, COMPONENT, path) as saved:
        load_network(writer := Writer.described(saved), checkpoint)
    return writer
