"""Which of a sign's frames the recogniser sees."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Int

from spoken2sign.errors import InputError
from spoken2sign.keypoints.people import SEEN, shoulder_centre, shoulder_width
from spoken2sign.keypoints.record import HANDS, Keypoints

KNUCKLES = [hand.start + 9 for hand in HANDS]
# In shoulder widths: a hand is raised when it is this near to the shoulders' height, or to its highest.
RAISED = 0.45


def raised_frames(keypoints: Keypoints) -> slice:
    """From the first frame with a hand raised to the last."""
    xy, confidence = keypoints.xy, keypoints.confidence
    if not (width := shoulder_width(xy, confidence)):
        return slice(0, len(keypoints))
    heights = (shoulder_centre(xy, confidence)[1] - xy[:, KNUCKLES, 1]) / width
    heights = np.where(confidence[:, KNUCKLES] > SEEN, heights, -np.inf).max(1)
    raised = np.flatnonzero(heights >= min(heights.max(), 0) - RAISED)
    return slice(raised[0], raised[-1] + 1)


@dataclass(frozen=True)
class Clipping:
    """
    Args:
        frames: How many it sees.
        window: NLA-SLR's way: a run of the clip's own frames, padded if it is short. Otherwise the frames
            are spread over the part in which a hand is raised.
        crop: Training leaves out up to this share of that part at each end.
    """

    frames: int = 16
    window: bool = False
    crop: float = 0.0

    def __post_init__(self) -> None:
        if self.frames < 1 or not 0 <= self.crop < 0.5:
            raise InputError("The clipping needs 1 frame or more, and a crop from 0 to under 0.5.")

    def part(self, front: Keypoints) -> slice:
        return slice(0, len(front)) if self.window else raised_frames(front)

    def all(self, length: int, random: np.random.Generator | None = None) -> slice:
        """Every frame of that part; with `random`, less a crop."""
        first, last = (0, 0) if random is None else (random.uniform(0, self.crop, 2) * length).astype(int)
        return slice(first, length - last)

    def choose(self, length: int, random: np.random.Generator | None = None) -> Int[np.ndarray, " frames"]:
        """Among the frames of that part; with `random`, for training."""
        steps = np.arange(self.frames)
        if self.window:
            spare = length - self.frames
            start = spare // 2 if random is None else random.integers(min(spare, 0), max(spare, 0) + 1)
            return (start + steps).clip(0, length - 1)
        first, last = (0, 0) if random is None else random.uniform(0, self.crop, 2)
        shares = (steps + (0.5 if random is None else random.random())) / self.frames
        return ((first + (1 - first - last) * shares) * length).astype(int).clip(0, length - 1)
