"""Starts a network from a pretrained encoder-decoder, pruned to the training text's sub-words."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from spoken2sign.errors import InputError
from spoken2sign.text2gloss.lexicon import END, PAD, START, UNKNOWN_PIECE, Lexicon
from spoken2sign.text2gloss.network import Architecture, GlossNetwork, Noise


def load_pretrained(name: str, overrides: dict[str, Any], language_tag: str | None) -> tuple[Any, Any, str]:
    """The model, its tokenizer, and that tokenizer as JSON."""
    try:
        tag = {"src_lang": language_tag} if language_tag else {}
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **tag)
        model = AutoModelForSeq2SeqLM.from_pretrained(
            name, trust_remote_code=False, dtype=torch.float32, **overrides
        )
        subwords = tokenizer.backend_tokenizer.to_str()
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"The encoder-decoder {name} cannot be loaded: {str(error).splitlines()[0].rstrip('.')}. "
            "Download it from Hugging Face with its tokenizer, and give its folder as --model.pretrained."
        ) from error
    if language_tag and language_tag not in tokenizer.get_vocab():
        raise InputError(f"{name} has no language {language_tag}. Correct --model.language_tag.")
    return model, tokenizer, subwords


def pruned_network(
    name: str,
    overrides: dict[str, Any],
    language_tag: str | None,
    language: str,
    texts: Sequence[str],
    glosses: Sequence[str],
    noise: Noise,
) -> GlossNetwork:
    model, tokenizer, subwords = load_pretrained(name, overrides, language_tag)
    lexicon = Lexicon.learn(language, texts, glosses, subwords)
    encoder, decoder = model.get_encoder(), model.get_decoder()
    inputs, outputs = decoder.embed_tokens.weight.detach(), model.get_output_embeddings().weight.detach()
    architecture = Architecture(
        model.config.to_dict(),
        float(getattr(encoder, "embed_scale", getattr(encoder.embed_tokens, "embed_scale", 1.0))),
        inputs.shape[1] ** -0.5 if getattr(model.config, "scale_decoder_outputs", False) else 1.0,
        tied=torch.equal(inputs, outputs),
    )
    network = GlossNetwork(lexicon, architecture, noise)
    for ours, theirs in ((network.encoder, encoder), (network.decoder, decoder)):
        weights = theirs.state_dict()
        ours.load_state_dict({key: weights[key] for key in ours.state_dict()})

    # A gloss starts as the mean of its sub-words, and the first one as the language's tag.
    unknown = tokenizer.unk_token_id or 0
    parts = tokenizer([gloss.lower() for gloss in lexicon.glosses], add_special_tokens=False)["input_ids"]
    start = tokenizer.get_vocab()[language_tag] if language_tag else model.config.decoder_start_token_id
    parts[PAD], parts[END] = [tokenizer.pad_token_id], [tokenizer.eos_token_id]
    parts[START] = [tokenizer.eos_token_id if start is None else start]
    kept = {row: int(piece) for row, piece in enumerate(lexicon.pieces) if piece.isdecimal()}
    kept[UNKNOWN_PIECE] = unknown
    with torch.no_grad():
        network.embeddings[list(kept)] = encoder.embed_tokens.weight[list(kept.values())]
        network.embeddings[network.gloss_pieces[:, 0]] = means(inputs, parts, unknown)
        if network.outputs is not None:
            network.outputs.copy_(means(outputs, parts, unknown))
    return network


def means(table: torch.Tensor, parts: list[list[int]], unknown: int) -> torch.Tensor:
    return torch.stack([table[ids or [unknown]].mean(0) for ids in parts])
