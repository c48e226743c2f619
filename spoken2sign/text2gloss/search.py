"""Beam search over a batch. A sentence's result does not depend on the others."""

from dataclasses import dataclass
from typing import Any

import torch
from jaxtyping import Bool
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from spoken2sign.errors import InputError
from spoken2sign.text2gloss.lexicon import END, START, Source
from spoken2sign.text2gloss.network import GlossNetwork, Memory


@dataclass(frozen=True)
class Search:
    """How glosses are decoded.

    Args:
        beams: How many hypotheses are kept.
        length_penalty: A hypothesis's log probability is divided by its length to this power.
        longest: The most glosses of one sentence.
    """

    beams: int = 5
    length_penalty: float = 1.0
    longest: int = 100

    def __post_init__(self) -> None:
        if not (1 <= self.beams <= 100 and 1 <= self.longest <= 1000):
            raise InputError("A search needs 1 to 100 `beams`, and a `longest` of 1 to 1000. Correct them.")


@torch.no_grad()
def beam_search(
    network: GlossNetwork, source: Source, search: Search, allowed: Bool[Tensor, "glosses"] | None = None
) -> list[list[int]]:
    """The gloss ids for each sentence, of which there is at least one."""
    glosses, beams = network.gloss_embeddings(), search.beams
    device, count = glosses.device, len(source.lengths)
    memory = Memory(*(part.repeat_interleave(beams, 0) for part in network.encode(source, glosses)))
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    barred = torch.arange(len(glosses), device=device) <= END
    barred = barred if allowed is None else barred | ~allowed.to(device)
    # Long enough for any real sentence, and it stops an untrained model early.
    limits = (2 * source.lengths + 8).clamp(max=search.longest)

    sentences = torch.arange(count, device=device)  # those still searched
    signed = torch.full((count * beams, 1), START, device=device)
    scores = torch.full((count, beams), -torch.inf, device=device).index_fill(1, sentences[:1], 0)
    best_scores, best = torch.full((count,), -torch.inf, device=device), [list[int]() for _ in range(count)]
    for length in range(search.longest + 1):
        totals = scores.view(-1, 1) + network.decode(memory, glosses, signed, cache)[:, 0]
        firsts = torch.arange(len(sentences), device=device) * beams
        penalty = (length + 1) ** search.length_penalty
        if length:
            ended, beam = (totals[:, END].view(-1, beams) / penalty).max(1)
            better = ended > best_scores
            best_scores = torch.where(better, ended, best_scores)
            found = signed[(firsts + beam)[better], 1:]
            for sentence, ids in zip(sentences[better].tolist(), found.tolist(), strict=True):
                best[sentence] = ids
        scores, chosen = totals.masked_fill(barred, -torch.inf).view(len(sentences), -1).topk(beams)
        # A sentence is done once its best beam would lose even if it ended for free at the next step.
        going = (scores[:, 0] / (length + 2) ** search.length_penalty > best_scores) & (length < limits)
        if not going.any():
            break
        rows: Any = (firsts[:, None] + chosen // len(glosses))[going].flatten()
        signed = torch.cat([signed[rows], (chosen % len(glosses))[going].view(-1, 1)], 1)
        cache.self_attention_cache.reorder_cache(rows)
        if not going.all():
            cache.cross_attention_cache.reorder_cache(rows)
            memory = Memory(*(part[rows] for part in memory))
        sentences, scores, best_scores, limits = (
            part[going] for part in (sentences, scores, best_scores, limits)
        )
    return best
