"""A sign looks like the other signs of its gloss, even a gloss that the network never learned.

So once a corpus is cut, each sentence is cut again, with the others' cuts as examples.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from spoken2sign.keypoints.record import Keypoints
from spoken2sign.networks.coordinates import SHAPE_PLACE_AND_TRAVEL, part_features
from spoken2sign.networks.inputs import resampled, sample_times, stack_views
from spoken2sign.segmentation.ctc import Span

FPS = 25.0
DOUBT = 2.0  # a gloss's look counts as if it had this many more examples that show nothing

Looks = Float[np.ndarray, "steps features"]


def looks_of(keypoints: Keypoints) -> Looks:
    """Both hands, at a fixed rate."""
    even = resampled(keypoints, max(1, round(len(keypoints) * FPS / keypoints.fps)))
    hands = part_features(stack_views([[even]]), with_face=False)[1][0, 0]
    return hands[..., :SHAPE_PLACE_AND_TRAVEL].flatten(1).half().numpy()


class Likeness:
    def __init__(self, looks: Sequence[Looks], signers: Sequence[str], frames: Sequence[int]) -> None:
        """Takes out what a signer always does, and evens out features that vary together."""
        self.looks, self.frames = looks, frames
        sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(1))
        counts: Counter[str] = Counter()
        for clip, signer in zip(looks, signers, strict=True):
            sums[signer] = sums[signer] + clip.sum(0, dtype=float)
            counts[signer] += len(clip)
        self.means = [sums[signer] / counts[signer] for signer in signers]
        centred = (clip - mean for clip, mean in zip(looks, self.means, strict=True))
        covariance = sum((clip.T @ clip for clip in centred), np.zeros(1)) / counts.total()
        scales = np.sqrt(covariance.diagonal()) + 0.01
        variances, axes = np.linalg.eigh(covariance / scales / scales[:, None])
        self.whitening = axes / np.sqrt(variances + 1) / scales[:, None]

    def directions(self, clip: int) -> Looks:
        """Of unit length, for each source frame."""
        steps = (self.looks[clip] - self.means[clip]) @ self.whitening
        times = sample_times(len(steps), self.frames[clip])
        before, after = steps[np.floor(times).astype(int)], steps[np.ceil(times).astype(int)]
        frames = before + (after - before) * (times % 1)[:, None]
        return frames / np.linalg.norm(frames, axis=1, keepdims=True).clip(1e-6)

    def evidence(
        self, glosses: Sequence[Sequence[str]], cuts: Sequence[Sequence[Span]]
    ) -> list[Float[np.ndarray, "frames signs"]]:
        """How much more each frame than its sentence resembles each sign's gloss in the other sentences."""
        examples, totals = [], dict[str, np.ndarray]()
        for clip, (names, spans) in enumerate(zip(glosses, cuts, strict=True)):
            directions = self.directions(clip)
            examples.append(np.stack([directions[start:end].mean(0) for start, end in spans]))
            for name, example in zip(names, examples[-1], strict=True):
                totals[name] = totals.get(name, 0) + example
        counts, found = Counter(name for names in glosses for name in names), []
        for clip, (names, own) in enumerate(zip(glosses, examples, strict=True)):
            same = np.equal.outer(names, names)
            others = np.stack([totals[name] for name in names]) - same @ own
            scores = (
                self.directions(clip) @ others.T / ([counts[name] for name in names] - same.sum(1) + DOUBT)
            )
            found.append(scores - scores.mean(0))
        return found
