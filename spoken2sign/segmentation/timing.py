"""How long signs and the gaps around them last, given the pace of their sentence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from spoken2sign.segmentation.ctc import Span
from spoken2sign.segmentation.lattice import Lengths

LONGEST_SECONDS = 2.4  # any longer stretch is as likely as this one
# Added before taking the logarithm, in seconds, as a gap may have no length.
OFFSETS = {"sign": 0.02, "gap": 0.08, "lead": 0.08, "tail": 0.08}
GLOSS_DOUBT = 1.5  # a gloss's own length counts as if it had been seen this many more times at the usual one
LEAST_SPREAD = 0.15


class Timed(NamedTuple):
    glosses: Sequence[str]
    spans: Sequence[Span]
    frames: int
    fps: float


@dataclass(frozen=True)
class Timing:
    """Log-normal lengths, whose mean follows the log of the sentence's seconds for each sign.

    A kind of stretch has a constant, a slope, an addition for the last sign, and a spread. The defaults
    give signs about three fifths of the time.
    """

    kinds: dict[str, list[float]] = field(
        default_factory=lambda: {
            "sign": [-0.5, 1.0, 0.0, 0.5],
            "gap": [-1.1, 0.6, 0.0, 0.35],
            "lead": [-0.8, 0.6, 0.0, 0.6],
            "tail": [-0.8, 0.6, 0.0, 0.6],
        }
    )
    glosses: dict[str, float] = field(default_factory=dict)  # added to a sign's mean

    @classmethod
    def learn(cls, sentences: Sequence[Timed]) -> Self:
        seen: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        for _, spans, frames, fps in sentences:
            pace, count = np.log(frames / fps / len(spans)), len(spans)
            kinds = ["lead", *["sign", "gap"] * (count - 1), "sign", "tail"]
            for at, (start, end) in enumerate(pairwise([0, *np.ravel(spans), frames])):
                length = np.log(max(end - start, 0) / fps + OFFSETS[kinds[at]])
                seen[kinds[at]].append((1, pace, at == 2 * count - 1, length))
        learned, residuals = cls().kinds, {}
        for kind, rows in seen.items():
            # A little weight on the defaults keeps a handful of sentences from giving wild slopes.
            table = np.r_[rows, 0.3 * np.c_[np.eye(3), learned[kind][:3]]]
            weights = np.linalg.lstsq(table[:, :3], table[:, 3], rcond=None)[0]
            residuals[kind] = (table[:, 3] - table[:, :3] @ weights)[: len(rows)]
            learned[kind] = [*weights.tolist(), max(float(residuals[kind].std()), LEAST_SPREAD)]
        by_gloss, glosses = defaultdict(list), (gloss for sentence in sentences for gloss in sentence.glosses)
        for gloss, residual in zip(glosses, residuals["sign"].tolist(), strict=True):
            by_gloss[gloss].append(residual)
        return cls(learned, {gloss: sum(own) / (len(own) + GLOSS_DOUBT) for gloss, own in by_gloss.items()})

    def lengths(self, glosses: Sequence[str], frames: int, fps: float) -> tuple[Lengths, Lengths]:
        """The scores of each sign's lengths, and of each gap's, with those at the sentence's two ends."""
        seconds = np.arange(max(2, round(LONGEST_SECONDS * fps))) / fps
        pace, count = np.log(frames / fps / len(glosses)), len(glosses)

        def scores(kind: str, is_last: bool = False, own: float = 0.0) -> np.ndarray:
            constant, slope, last, spread = self.kinds[kind]
            logs = np.log(seconds + OFFSETS[kind])
            return -(((logs - constant - slope * pace - last * is_last - own) / spread) ** 2) / 2 - logs

        signs = np.stack(
            [scores("sign", at == count - 1, self.glosses.get(gloss, 0)) for at, gloss in enumerate(glosses)]
        )
        signs[:, 0] = -np.inf
        return signs, np.stack([scores("lead"), *[scores("gap")] * (count - 1), scores("tail")])
