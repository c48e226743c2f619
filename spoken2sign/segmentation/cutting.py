"""From a network's outputs to each sign's first frame and the one after its last."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from jaxtyping import Float

from spoken2sign.networks.inputs import sample_times
from spoken2sign.segmentation.ctc import Span
from spoken2sign.segmentation.lattice import Scores
from spoken2sign.segmentation.network import END, INSIDE, START

SURE_SHARE = 0.75  # of a gloss's best evidence; frames with less count against being in its sign


@dataclass(frozen=True)
class Cutting:
    """
    Args:
        method: `expected` gives the cuts of best expected IoU. `paper` widens CTC's runs as the paper does.
        inside: The weight of a second's evidence for being in a sign, where boundaries were learned.
        edges: That of the evidence for a start or an end.
        glosses: That of a second's evidence for the sign's own gloss.
        rounds: How often a corpus is cut again, with each gloss's other cuts as examples of its look.
        likeness: The weight of that look, against the network's evidence for the gloss.
        paces: Each clip is also read at these factors on its length, and the evidence is averaged.
        mirror: Whether it is also read mirrored.
    """

    method: Literal["expected", "paper"] = "expected"
    inside: float = 2.5
    edges: float = 0.35
    glosses: float = 5.0
    rounds: int = 2
    likeness: float = 25.0
    paces: tuple[float, ...] = ()
    mirror: bool = False

    @property
    def compares(self) -> bool:
        """Whether a sentence's cuts depend on the others."""
        return self.method == "expected" and self.rounds > 0

    def from_boundaries(
        self, edges: Float[np.ndarray, "frames 3"], own: Float[np.ndarray, "frames signs"], fps: float
    ) -> tuple[Scores, Scores]:
        """`own` holds the log odds of each sign's gloss."""
        sums = running_sums((self.inside * edges[:, INSIDE, None] + self.glosses * own) / fps)
        padded = np.pad(edges, [(1, 1), (0, 0)], "edge")
        between_frames = self.edges * (padded[1:] + padded[:-1]) / 2
        return between_frames[:, START] - sums, between_frames[:, END] + sums

    def from_runs(
        self, runs: Sequence[Span], own: Float[np.ndarray, "frames signs"], fps: float
    ) -> tuple[Scores, Scores]:
        """CTC marks a moment of each sign. A cut covers it, and goes on while its gloss stays as likely."""
        own = own - SURE_SHARE * own.max(0).clip(0)
        sums, frames = running_sums(self.glosses * own / fps), np.arange(len(own) + 1)
        starts, ends = np.array(runs).T[..., None]
        return np.where(frames < ends, -sums, -np.inf), np.where(frames > starts, sums, -np.inf)


def running_sums(evidence: Float[np.ndarray, "frames signs"]) -> Scores:
    return np.pad(evidence.T.cumsum(1, dtype=float), [(0, 0), (1, 0)])


def at_frames(values: Float[np.ndarray, "steps width"], covered: float, frames: int) -> np.ndarray:
    """Interpolates from steps to the source's frames, which last for `covered` steps."""
    times, steps = sample_times(covered, frames), np.arange(len(values))
    return np.stack([np.interp(times, steps, column) for column in values.T], axis=1)


def in_frames(spans: Sequence[Span], covered: float, frames: int) -> list[Span]:
    """From steps. Each span keeps a frame of its own."""
    order = np.arange(len(spans))
    starts, ends = np.round(np.array(spans).T * frames / covered).astype(int)
    starts = np.maximum.accumulate(starts - order).clip(max=frames - len(spans)) + order
    ends = ends.clip(starts + 1, np.r_[starts[1:], frames])
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
