"""What a recogniser learns from: a sentence's glosses, and where a corpus has them, its signs' boundaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn import functional as F

from spoken2sign.networks.inputs import within
from spoken2sign.segmentation.ctc import BLANK
from spoken2sign.segmentation.network import Logs, Outputs

EDGE_BLUR = 0.8  # steps
IN_SIGN = 0.3  # the share of a step that a sign must cover to label it
SMOOTHING = 0.1
REST, WANDER = 0.4, 0.12  # in signs: the time at either end, and the variance that each sign adds
FARTHEST = -20.0


class Targets(NamedTuple):
    labels: Int[Tensor, " glosses"]  # of all the batch's clips, one after another
    counts: Int[Tensor, " batch"]
    edges: Float[Tensor, "steps 3"] | None = None  # of all the clips' own steps, one after another
    step_labels: Int[Tensor, " steps"] | None = None


def step_targets(
    spans: Float[np.ndarray, "signs 2"], labels: Sequence[int], steps: int
) -> tuple[Tensor, Tensor]:
    """From spans in steps, unrounded: how far each step is in a sign and at its edges, and its label."""
    starts = np.arange(steps)[:, None]
    cover = (np.minimum(starts + 1, spans[:, 1]) - np.maximum(starts, spans[:, 0])).clip(0)
    nearness = np.exp(-((np.abs(starts[..., None] + 0.5 - spans).min(1) / EDGE_BLUR) ** 2) / 2)
    step_labels = np.where(cover.max(1) < IN_SIGN, BLANK, np.array(labels)[cover.argmax(1)])
    return torch.from_numpy(np.c_[cover.sum(1).clip(max=1), nearness]).float(), torch.from_numpy(step_labels)


def turns(targets: Targets, lengths: Tensor, steps: int, classes: int) -> Logs:
    """For each step and gloss, the log of a bell round where that gloss would be at an even pace."""
    clips = torch.arange(len(lengths), device=lengths.device).repeat_interleave(targets.counts)
    counts, firsts = targets.counts[clips], (targets.counts.cumsum(0) - targets.counts)[clips]
    places = torch.arange(len(clips), device=lengths.device) - firsts + 0.5 + REST
    times = (torch.arange(steps, device=lengths.device) + 0.5) * ((counts + 2 * REST) / lengths[clips])[
        :, None
    ]
    # The pace wanders, most in the middle of a long sentence.
    variances = WANDER * places * (1 - places / (counts + 2 * REST))
    bells = (-((times - places[:, None]) ** 2) / variances[:, None] / 2).clamp(min=FARTHEST)
    scores = bells.new_full((len(lengths) * classes, steps), FARTHEST)
    scores.scatter_reduce_(0, (clips * classes + targets.labels)[:, None].expand_as(bells), bells, "amax")
    scores[BLANK::classes] = 0
    return scores.unflatten(0, (-1, classes)).transpose(1, 2)


@dataclass(frozen=True)
class Losses:
    """The weight of each. They are summed over a sentence.

    Args:
        ctc: For each head.
        label_priors: From 0 to 1. CTC divides by each class's share to this power, which keeps the blank
            from taking over, so that a gloss covers its sign.
        guidance: CTC prefers each gloss near its turn in an evenly paced sentence. Without it, a small
            corpus lets a network say glosses before they are signed.
        auxiliary: CTC on the pyramid's levels, for each stream.
        distillation: Each head learns the mean of all of them, step by step.
        boundaries: The signs' frames and edges. It needs a corpus that has them.
        step_glosses: The gloss of each step, which also needs boundaries.
    """

    ctc: float = 1.0
    label_priors: float = 0.0
    guidance: float = 0.0
    auxiliary: tuple[float, ...] = ()
    distillation: float = 0.0
    boundaries: float = 0.0
    step_glosses: float = 0.0

    @property
    def need_boundaries(self) -> bool:
        return bool(self.boundaries or self.step_glosses)

    def __call__(self, outputs: Outputs, targets: Targets) -> dict[str, Tensor]:
        mask, losses = within(outputs.lengths, outputs.edges.shape[1]), {}

        if self.ctc:
            losses["ctc"] = self.ctc * self._ctc(outputs.heads, outputs.lengths, targets)
        for stream, (weight, levels) in enumerate(zip(self.auxiliary, outputs.auxiliary, strict=True)):
            losses[f"auxiliary_{stream}"] = weight * self._ctc(levels, 2 * outputs.lengths, targets)
        if self.distillation:
            mean, heads = outputs.mean()[mask].detach(), torch.stack([logs[mask] for logs in outputs.heads])
            losses["distillation"] = self.distillation * (mean.exp() * (mean - heads)).sum()
        if self.boundaries:
            assert targets.edges is not None
            edges = F.binary_cross_entropy_with_logits(outputs.edges[mask], targets.edges, reduction="sum")
            losses["boundaries"] = self.boundaries * edges
        if self.step_glosses:
            assert targets.step_labels is not None
            logs = torch.cat([logs[mask] for logs in outputs.heads])
            labels = targets.step_labels.repeat(len(outputs.heads))
            # Smoothing stays among the glosses, or the gaps would teach that rare ones are likely there.
            in_signs, signed = logs[labels != BLANK, BLANK + 1 :].log_softmax(-1), labels[labels != BLANK] - 1
            smoothing = -in_signs.mean(-1).sum() - F.nll_loss(in_signs, signed, reduction="sum")
            plain = F.nll_loss(logs, labels, reduction="sum")
            losses["step_glosses"] = self.step_glosses * (plain + SMOOTHING * smoothing)
        return {name: loss / len(targets.counts) for name, loss in losses.items()}

    def _ctc(self, heads: Sequence[Logs], lengths: Tensor, targets: Targets) -> Tensor:
        mask, losses = within(lengths, heads[0].shape[1]), []
        for logs in heads:
            # torch's gradient is right only for steps that sum to 1, so what the priors add is taken apart.
            scores = logs - self.label_priors * logs.detach()[mask].exp().mean(0).clamp(min=1e-4).log()
            scores = (
                scores + self.guidance * turns(targets, lengths, *logs.shape[1:]) if self.guidance else scores
            )
            added = scores.logsumexp(-1)
            steps = (scores - added[..., None]).transpose(0, 1)
            each = F.ctc_loss(
                steps, targets.labels, lengths, targets.counts, BLANK, "none", zero_infinity=True
            )
            losses.append((each - ((added - added.detach()) * mask).sum(1) * (each > 0)).sum())
        return torch.stack(losses).sum()
