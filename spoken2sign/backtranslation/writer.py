"""A `transformers` encoder-decoder that writes text, from glosses or from vectors that stand for them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM
lazy from tokenizers import Tokenizer

from spoken2sign.errors import InputError
from spoken2sign.metrics.tokens import Tokenisation, scored_tokens
from spoken2sign.networks.encoder import Features
from spoken2sign.networks.inputs import within
from spoken2sign.text2gloss.language import load_language
from spoken2sign.text2gloss.network import backbone_config
from spoken2sign.text2gloss.pretrained import load_pretrained, means
from spoken2sign.text2gloss.search import Search

SPECIAL_TOKENS = ["<language>", "<pad>", "<end>", "<unknown>"]
LANGUAGE, PAD, END, UNKNOWN = range(4)
UNKNOWN_GLOSS = 0

Lengths = Int[Tensor, " batch"]


def text_tokenisation(language: str) -> Tokenisation:
    return "characters" if load_language(language).code in ("zh", "ja") else "words"


@dataclass(frozen=True)
class Tokens:
    """Plain values, so that a checkpoint holds them. All come from the training split."""

    language: str
    glosses: list[str]
    pieces: list[str]  # words or characters, or the numbers of a pretrained model's sub-words
    tokenizer: str | None = None  # that model's, as JSON

    @classmethod
    def learn(
        cls, language: str, texts: Sequence[str], glosses: Sequence[str], tokenizer: str | None = None
    ) -> Self:
        draft = cls(language, [], [], tokenizer)
        pieces = sorted({piece for text in texts for piece in draft.split(text)})
        return cls(language, ["<unknown>", *sorted(set(glosses))], SPECIAL_TOKENS + pieces, tokenizer)

    @cached_property
    def subwords(self) -> Tokenizer:
        return Tokenizer.from_str(self.tokenizer or "")

    @cached_property
    def _numbers(self) -> tuple[dict[str, int], ...]:
        return tuple({name: at for at, name in enumerate(names)} for names in (self.pieces, self.glosses))

    def split(self, text: str) -> list[str]:
        if self.tokenizer:
            return [str(piece) for piece in self.subwords.encode(text, add_special_tokens=False).ids]
        return scored_tokens(text, text_tokenisation(self.language))

    def text_ids(self, texts: Sequence[str]) -> Int[Tensor, "batch tokens"]:
        rows = ([self._numbers[0].get(piece, UNKNOWN) for piece in self.split(text)] for text in texts)
        return pad_sequence([torch.tensor([*row, END]) for row in rows], True, PAD)

    def gloss_ids(self, glosses: Sequence[str]) -> Int[Tensor, " glosses"]:
        return torch.tensor([self._numbers[1].get(gloss, UNKNOWN_GLOSS) for gloss in glosses])

    def text(self, ids: Sequence[int]) -> str:
        pieces = [self.pieces[number] for number in ids if number >= len(SPECIAL_TOKENS)]
        if self.tokenizer:
            return self.subwords.decode(list(map(int, pieces))).strip()
        return ("" if text_tokenisation(self.language) == "characters" else " ").join(pieces)


class Writer(nn.Module):
    def __init__(self, tokens: Tokens, backbone: dict[str, Any]) -> None:
        super().__init__()
        self.tokens, self.backbone = tokens, backbone
        config = backbone_config(backbone)
        config.update({"vocab_size": len(tokens.pieces), "decoder_start_token_id": LANGUAGE})
        self.model = AutoModelForSeq2SeqLM.from_config(config)
        self.width = config.hidden_size
        self.positions = getattr(config, "max_position_embeddings", 2**20)
        self.scale = self.width**0.5 if getattr(config, "scale_embedding", False) else 1.0
        spread = float(self.model.get_input_embeddings().weight.detach().std())
        self.glosses = nn.Parameter(torch.randn(len(tokens.glosses), self.width) * spread)
        self.train()

    @classmethod
    def pretrained(
        cls,
        name: str,
        overrides: dict[str, Any],
        language_tag: str | None,
        language: str,
        texts: Sequence[str],
        glosses: Sequence[str],
    ) -> Self:
        """Pruned to the training text's sub-words. A gloss starts as the mean of its own."""
        model, tokenizer, subwords = load_pretrained(name, overrides, language_tag)
        writer = cls(Tokens.learn(language, texts, glosses, subwords), model.config.to_dict())
        tag = tokenizer.get_vocab()[language_tag] if language_tag else tokenizer.eos_token_id
        rows = [tag, tokenizer.pad_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id]
        rows += map(int, writer.tokens.pieces[len(SPECIAL_TOKENS) :])
        table, weights = model.get_input_embeddings().weight.detach(), model.state_dict()
        for key, own in writer.model.state_dict().items():
            theirs = weights[key]
            axes = [axis for axis, size in enumerate(theirs.shape) if size != own.shape[axis]]
            own.copy_(theirs.index_select(axes[0], torch.tensor(rows)) if axes else theirs)
        parts = tokenizer([gloss.lower() for gloss in writer.tokens.glosses], add_special_tokens=False)
        writer.glosses.data.copy_(means(table, parts["input_ids"], tokenizer.unk_token_id))
        return writer

    def describe(self) -> dict[str, Any]:
        return {"tokens": asdict(self.tokens), "backbone": self.backbone}

    @classmethod
    def described(cls, saved: dict[str, Any]) -> Self:
        return cls(Tokens(**saved["tokens"]), saved["backbone"])

    def require_room(self, name: str, count: int) -> None:
        if count + 2 > self.positions:
            raise InputError(
                f"{name} has {count} tokens or steps, and the decoder holds {self.positions - 2}. "
                "Cut it into sentences, or raise the backbone's max_position_embeddings."
            )

    def freeze_embeddings(self) -> None:
        for weights in (self.glosses, self.model.get_input_embeddings().weight):
            weights.requires_grad_(False)

    def loss(self, vectors: Features, lengths: Lengths, targets: Tensor, smoothing: float) -> Tensor:
        """Summed over a sentence."""
        written = F.pad(targets[:, :-1], (1, 0), value=LANGUAGE)
        logits = self.model(
            **self._source(vectors, lengths), decoder_input_ids=written, use_cache=False
        ).logits
        own = targets != PAD
        total = F.cross_entropy(logits[own].float(), targets[own], reduction="sum", label_smoothing=smoothing)
        return total / len(targets)

    @torch.no_grad()
    def write(self, vectors: Features, lengths: Lengths, search: Search) -> list[str]:
        penalty = {"length_penalty": search.length_penalty} if search.beams > 1 else {}
        found = self.model.generate(
            **self._source(vectors, lengths),
            num_beams=search.beams,
            max_length=min(search.longest + 2, self.positions),
            **penalty,
        )
        return [self.tokens.text(ids) for ids in found.tolist()]

    def _source(self, vectors: Float[Tensor, "batch steps width"], lengths: Lengths) -> dict[str, Tensor]:
        """As mBART reads a sentence, each ends with the end and the language's tag."""
        ending = self.model.get_input_embeddings()(lengths.new_tensor([END, LANGUAGE]))
        inputs = F.pad(vectors * self.scale, (0, 0, 0, len(ending)))
        beyond = torch.arange(inputs.shape[1], device=inputs.device) - lengths[:, None]
        inputs = torch.where(beyond[..., None] < 0, inputs, ending[beyond.clamp(0, 1)].to(inputs.dtype))
        return {"inputs_embeds": inputs, "attention_mask": within(lengths + 2, inputs.shape[1]).long()}
