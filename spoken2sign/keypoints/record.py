"""The 133 COCO-WholeBody points over time. Plain numpy, so that estimator processes need no torch."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Float

POINT_COUNT = 133
# Pairs are the signer's left, then right.
NOSE, EYES, EARS = 0, (1, 2), (3, 4)
SHOULDERS, ELBOWS, WRISTS, HIPS = (5, 6), (7, 8), (9, 10), (11, 12)
FACE = slice(23, 91)
HANDS = (slice(91, 112), slice(112, 133))


@dataclass(frozen=True)
class Keypoints:
    xy: Float[np.ndarray, "frames 133 2"]  # pixels of the upright picture, y down; never NaN
    confidence: Float[np.ndarray, "frames 133"]  # 0 to 1, and 0 means unseen
    size: tuple[int, int]  # width, height
    fps: float
    # On the scale of x, growing away from the camera. The body, the face and each hand have their own origin.
    depth: Float[np.ndarray, "frames 133"] | None = None

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        depth = None if self.depth is None else self.depth[frames]
        return replace(self, xy=self.xy[frames], confidence=self.confidence[frames], depth=depth)
