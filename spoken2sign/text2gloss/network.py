"""Any `transformers` encoder-decoder, between a corpus's own text vocabulary and its glosses."""

import inspect
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoConfig, AutoModel, PretrainedConfig

from spoken2sign.text2gloss.lexicon import END, MATCH_KINDS, PAD, Lexicon, Source


@dataclass(frozen=True)
class Architecture:
    """Plain values, so that a checkpoint holds it."""

    backbone: dict[str, Any]  # a `transformers` config
    input_scale: float | None = None  # of the embeddings; by default the root of their width
    output_scale: float = 1.0
    tied: bool = True  # whether the decoder's input and output share the gloss embeddings


@dataclass(frozen=True)
class Noise:
    """The shares that training hides.

    Args:
        pieces: Of the pieces that a word is the sum of.
        words: Of the words.
        glosses: Of the glosses that the decoder has already signed.
    """

    pieces: float = 0.0
    words: float = 0.0
    glosses: float = 0.0


class Memory(NamedTuple):
    states: Float[Tensor, "batch positions width"]
    mask: Bool[Tensor, "batch positions"]
    match_states: Float[Tensor, "batch matches width"]
    match_glosses: Int[Tensor, "batch matches"]


def backbone_config(settings: dict[str, Any]) -> PretrainedConfig:
    """Only from the model type's own fields, since others can name code to download."""
    fields = backbone_fields(settings["model_type"])
    config = AutoConfig.for_model(
        settings["model_type"], **{key: settings[key] for key in fields & set(settings)}
    )
    # Its own embeddings are dropped, so none are made.
    config.update({"vocab_size": 4, "decoder_vocab_size": 4, "pad_token_id": 1})
    config.update(dict.fromkeys(("bos_token_id", "eos_token_id", "decoder_start_token_id"), 2))
    return config


def backbone_fields(model_type: str) -> set[str]:
    general = set(PretrainedConfig().to_dict())
    return {key for key in AutoConfig.for_model(model_type).to_dict() if key[0] != "_"} - general


class GlossNetwork(nn.Module):
    """One token per gloss. Where the lexicon finds glosses spelled in the text, it can copy them."""

    gloss_pieces: Tensor

    def __init__(self, lexicon: Lexicon, architecture: Architecture, noise: Noise | None = None) -> None:
        super().__init__()
        self.lexicon, self.architecture, self.noise = lexicon, architecture, noise or Noise()
        config = backbone_config(architecture.backbone)
        backbone, width, gloss_count = AutoModel.from_config(config), config.hidden_size, len(lexicon.glosses)
        self.encoder, self.decoder = backbone.get_encoder(), backbone.get_decoder()
        self.encoder.embed_tokens = self.decoder.embed_tokens = None
        # Newer versions of transformers have renamed it.
        is_renamed = "cache" in inspect.signature(self.decoder.forward).parameters
        self.cache_argument = "cache" if is_renamed else "past_key_values"
        self.scale = architecture.input_scale or width**0.5
        self.embeddings = nn.Parameter(torch.randn(len(lexicon.pieces), width) * 0.5 / width**0.5)
        self.outputs = None if architecture.tied else nn.Parameter(torch.zeros(gloss_count, width))
        self.bias = nn.Parameter(torch.zeros(gloss_count))
        self.copier = None if lexicon.tokenizer else Copier(width)
        self.register_buffer("gloss_pieces", lexicon.ids(map(lexicon.gloss_bag, lexicon.glosses)), False)
        self.train()

    def embed(self, bags: Int[Tensor, "*batch bag"], dropped: float = 0.0) -> Float[Tensor, "*batch width"]:
        flat = bags.flatten(0, -2)
        kept = flat != PAD
        if self.training and dropped:
            kept = kept & (torch.rand(flat.shape, device=flat.device) > dropped)
        counts = kept.sum(1)
        sums = F.embedding_bag(flat[kept], self.embeddings, counts.cumsum(0) - counts, mode="sum")
        return (sums * counts.clamp(min=1).rsqrt()[:, None]).unflatten(0, bags.shape[:-1])

    def gloss_embeddings(self) -> Float[Tensor, "glosses width"]:
        return self.embed(self.gloss_pieces)

    def hidden(self, vectors: Tensor, share: float) -> Tensor:
        return vectors * (torch.rand_like(vectors[..., :1]) > share) if self.training and share else vectors

    def encode(self, source: Source, glosses: Float[Tensor, "glosses width"]) -> Memory:
        words = self.embed(source.pieces, self.noise.pieces)
        positions = torch.arange(words.shape[1], device=words.device)
        at, matched, kind = source.matches.unbind(-1)
        places = ((at[..., None] == positions) & (matched != PAD)[..., None]).to(words.dtype)
        spelled = F.embedding(matched, glosses)
        if self.copier:
            spelled = spelled + self.copier.kinds(kind)
            words = words + places.mT @ spelled * places.sum(1).clamp(min=1).rsqrt()[..., None]
        mask = positions < source.lengths[:, None]
        inputs = self.hidden(words, self.noise.words) * self.scale
        states = self.encoder(inputs_embeds=inputs, attention_mask=mask).last_hidden_state
        return Memory(states, mask, places @ states + spelled * self.scale, matched)

    def decode(
        self, memory: Memory, glosses: Tensor, signed: Int[Tensor, "batch steps"], cache: Any = None
    ) -> Float[Tensor, "batch steps glosses"]:
        """Log probabilities of the gloss after each of `signed`; with a cache, after its last alone."""
        new = signed if cache is None else signed[:, -1:]
        inputs = F.embedding(new, glosses) * self.scale
        if self.copier:
            inputs = inputs + self.copier.copied_from(memory, new)
        states = self.decoder(
            inputs_embeds=self.hidden(inputs, self.noise.glosses),
            encoder_hidden_states=memory.states,
            encoder_attention_mask=memory.mask,
            use_cache=cache is not None,
            **{self.cache_argument: cache},
        ).last_hidden_state
        outputs = glosses if self.outputs is None else self.outputs
        logits = F.linear(states * self.architecture.output_scale, outputs, self.bias).float()
        return (self.copier(logits, states, memory, signed) if self.copier else logits).log_softmax(-1)

    def forward(
        self, source: Source, signed: Int[Tensor, "batch steps"]
    ) -> Float[Tensor, "batch steps glosses"]:
        glosses = self.gloss_embeddings()
        return self.decode(self.encode(source, glosses), glosses, signed)


class Copier(nn.Module):
    """Points at the glosses that the text spells, and knows which were signed before."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kinds = nn.Embedding(len(MATCH_KINDS), width)
        self.query, self.read = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.repeat = nn.Linear(width, 1)
        nn.init.zeros_(self.kinds.weight)
        nn.init.zeros_(self.read.weight)

    def copied_from(self, memory: Memory, signed: Int[Tensor, "batch steps"]) -> Tensor:
        """Where in the text each gloss stands, which tells the decoder how far it has come."""
        same = (signed[..., None] == memory.match_glosses[:, None]) & (signed != PAD)[..., None]
        return self.read((same / same.sum(-1, keepdim=True).clamp(min=1)) @ memory.match_states)

    def forward(self, logits: Tensor, states: Tensor, memory: Memory, signed: Tensor) -> Tensor:
        steps, length = states.shape[1], signed.shape[1]
        before = torch.ones(length, length, device=signed.device).tril()[-steps:] * (signed > END)[:, None]
        scores = (self.query(states) @ memory.match_states.mT).float() / states.shape[-1] ** 0.5
        # A gloss that is spelled in several places gains the log of their sum, shared out among them.
        matched = memory.match_glosses
        same = (matched[:, None] == matched[..., None]).float()
        with torch.autocast(states.device.type, enabled=False):
            gains = (scores.clamp(max=30).exp() @ same).log1p() * ((matched != PAD) / same.sum(1))[:, None]
        targets = torch.cat([signed, matched], 1)[:, None].expand(-1, steps, -1)
        return logits.scatter_add(2, targets, torch.cat([self.repeat(states).float() * before, gains], 2))
