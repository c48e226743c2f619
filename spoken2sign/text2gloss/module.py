"""Trains and scores the translation of text into glosses."""

from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from spoken2sign.dictionary.store import Dictionary
from spoken2sign.errors import InputError
from spoken2sign.metrics.sequences import sentence_scores
from spoken2sign.networks.component import Component
from spoken2sign.networks.optimisation import Optimisation
from spoken2sign.networks.samples import Batch, Sample
from spoken2sign.networks.stored import require_same_network, store
from spoken2sign.text2gloss.lexicon import END, PAD, START, Lexicon, Source, padded, stack
from spoken2sign.text2gloss.network import Architecture, GlossNetwork, Noise, backbone_fields
from spoken2sign.text2gloss.search import Search
from spoken2sign.text2gloss.translator import COMPONENT, Translator, described_network
lazy from spoken2sign.text2gloss.pretrained import pruned_network

MOST_POSITIONS = 250


class Text2Gloss(Component):
    needs = ("text", "glosses")
    network: GlossNetwork

    def __init__(
        self,
        pretrained: str | None = None,
        backbone: dict[str, Any] | None = None,
        language_tag: str | None = None,
        label_smoothing: float = 0.1,
        consistency: float = 0.0,
        noise: Noise = Noise(),  # noqa: B008
        optimisation: Optimisation = Optimisation(),  # noqa: B008
        search: Search = Search(),  # noqa: B008
        dictionary: str | None = None,
    ) -> None:
        """
        Args:
            pretrained: An encoder-decoder's folder or its name on Hugging Face. None trains from nothing.
            backbone: A `transformers` config with its `model_type`, or what to change in the pretrained one.
            language_tag: The text's language as a multilingual model names it, such as de_DE.
            label_smoothing: The share of the target that is spread over all glosses.
            consistency: The weight of R-Drop, which runs each batch twice and makes the two agree.
            dictionary: A dictionary, to whose glosses the search is constrained.
        """
        super().__init__()
        self.pretrained, self.backbone, self.language_tag = pretrained, backbone or {}, language_tag
        self.label_smoothing, self.consistency, self.noise = label_smoothing, consistency, noise
        self.optimisation, self.search, self.dictionary = optimisation, search, dictionary
        self.encoded: dict[str, tuple[Tensor, Tensor]] = {}
        if not pretrained and "model_type" not in self.backbone:
            raise InputError(
                "Text2Gloss has no network. Give --model.pretrained or --model.backbone.model_type."
            )
        if not pretrained and (
            unknown := set(self.backbone) - backbone_fields(self.backbone["model_type"]) - {"model_type"}
        ):
            raise InputError(
                f"{self.backbone['model_type']} has no setting {min(unknown)}. Correct model.backbone."
            )

    def configure_model(self) -> None:
        """The vocabulary comes from the training split alone. Other verbs take it from the checkpoint."""
        if hasattr(self, "network"):
            return
        self.scores = sentence_scores(self.corpus.gloss_tokens)
        if self.trainer.state.fn != "fit" and not self.trainer.fast_dev_run:  # type: ignore[attr-defined]
            return
        samples = self.corpus.samples("train", self.needs)
        texts, glosses = (
            [sample.text for sample in samples],
            [name for sample in samples for name in sample.glosses],
        )
        if self.pretrained:
            self.network = pruned_network(
                self.pretrained,
                self.backbone,
                self.language_tag,
                self.corpus.language,
                texts,
                glosses,
                self.noise,
            )
        else:
            lexicon = Lexicon.learn(self.corpus.language, texts, glosses)
            try:
                self.network = GlossNetwork(lexicon, Architecture(self.backbone), self.noise)
            except Exception as error:  # each model and config has errors of its own
                raise InputError(f"No network can be built: {error} Correct model.backbone.") from error

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        lexicon, architecture = asdict(self.network.lexicon), asdict(self.network.architecture)
        store(checkpoint, COMPONENT, lexicon=lexicon, architecture=architecture, search=asdict(self.search))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        path = self.trainer.ckpt_path
        saved = described_network(checkpoint, path, self.noise)
        if saved.lexicon.language != self.corpus.language:
            raise InputError(
                f"{path} reads {saved.lexicon.language}, and the corpus is in {self.corpus.language}. "
                "Give the config that it was trained with."
            )
        if self.trainer.state.fn != "fit":
            self.network, self.encoded = saved, {}
        elif saved.lexicon.pieces != self.network.lexicon.pieces:
            raise InputError(
                f"{path} was trained on other sentences. Start anew with another --trainer.default_root_dir."
            )
        require_same_network(self, checkpoint, path)

    def on_validation_start(self) -> None:
        self.known = list(Dictionary.load(self.dictionary).glosses()) if self.dictionary else None

    on_test_start = on_predict_start = on_validation_start

    def configure_optimizers(self) -> Any:
        return self.optimisation.configure(self)

    def collate(self, samples: list[Sample]) -> tuple[Source, Tensor]:
        lexicon = self.network.lexicon
        for sample in samples:
            if sample.text not in self.encoded:
                self.encoded[sample.text] = lexicon.encode(lexicon.read(sample.text))
            if max(len(self.encoded[sample.text][0]), len(sample.glosses)) > MOST_POSITIONS:
                raise InputError(f"{sample.name} has over {MOST_POSITIONS} tokens. Cut it into sentences.")
        ids = ([*(lexicon.gloss_ids.get(name, PAD) for name in sample.glosses), END] for sample in samples)
        return stack([self.encoded[sample.text] for sample in samples]), padded(list(map(torch.tensor, ids)))

    def training_step(self, batch: Batch) -> Tensor:
        source, targets = batch.inputs
        if self.consistency:
            source, targets = (
                Source(*(torch.cat([part, part]) for part in source)),
                torch.cat([targets, targets]),
            )
        log_probabilities = self.network(source, F.pad(targets[:, :-1], (1, 0), value=START))[targets != PAD]
        smoothing = self.label_smoothing
        loss = F.nll_loss(log_probabilities, targets[targets != PAD], reduction="sum") * (1 - smoothing)
        loss = loss - log_probabilities.sum() * smoothing / log_probabilities.shape[-1]
        if self.consistency:
            first, second = log_probabilities.chunk(2)
            loss = loss + self.consistency * ((first.exp() - second.exp()) * (first - second)).sum()
        loss = loss / len(targets)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.samples))
        return loss

    def infer(self, batch: Batch) -> list[dict[str, Any]]:
        translator = Translator(self.network, self.search)
        translator = translator if self.known is None else translator.limited_to(self.known)
        return [
            {
                "text": sample.text,
                "reference": " ".join(sample.glosses),
                "glosses": " ".join(glosses),
                "unseen": " ".join(translator.unseen_words(sample.text)),
            }
            for sample, glosses in zip(batch.samples, translator.decode(batch.inputs[0]), strict=True)
        ]

    def score(self, samples: list[Sample], rows: list[dict[str, Any]]) -> None:
        self.scores.update([row["glosses"] for row in rows], [row["reference"] for row in rows])
