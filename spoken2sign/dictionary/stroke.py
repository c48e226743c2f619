"""Finds the stroke of a recorded sign: its frames without the raise from rest and the drop back.

Lengths are in shoulder widths from between the shoulders, with y up. Pairs are left, then right.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy.lib.stride_tricks import sliding_window_view

WRIST, KNUCKLE, TIPS_AND_WRIST = 0, 9, slice(0, 21, 4)
# Heights of the knuckles. Hands hang below the first, and may rest on the belly or a table below the second.
HANGING, RESTING = -1.05, -0.7
RISING, RISING_FAST = 0.5, 1.2  # a second
TOUCHING = 0.2
STILL, STILL_LETTER, MOVING = 0.06, 0.15, 0.3  # how far a fingertip strays
# Seconds.
SMOOTHING = 0.04
BRIEFEST_RAISE = 0.12
TOGETHER = 0.3  # hands that arrive this close in time were raised as a pair
FIRST_HOLD, LAST_HOLD = 0.12, 0.2  # what is kept of a longer one
SHORTEST_STROKE, LONGEST_POSE, LETTER_HOLD = 0.28, 0.6, 0.2


class NoSignError(Exception):
    """Says what a recording lacks."""


@dataclass(frozen=True)
class Arms:
    hands: Float[np.ndarray, "frames 2 21 3"]
    elbows: Float[np.ndarray, "frames 2 3"]
    in_view: Bool[np.ndarray, "frames 2"]  # elsewhere the hand's place is a guess
    fps: float

    def __getitem__(self, frames: slice) -> "Arms":
        return Arms(self.hands[frames], self.elbows[frames], self.in_view[frames], self.fps)

    def frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.fps))

    @property
    def heights(self) -> Float[np.ndarray, "frames 2"]:
        return self.hands[:, :, KNUCKLE, 1]

    def tips(self, side: int) -> Float[np.ndarray, "some 6 3"]:
        return self.hands[self.in_view[:, side], side, TIPS_AND_WRIST]

    def smoothed(self) -> "Arms":
        reach = self.frames(2 * SMOOTHING)
        weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (SMOOTHING * self.fps)) ** 2)
        padded = np.pad(self.hands, [(reach, reach), (0, 0), (0, 0), (0, 0)], "reflect", reflect_type="odd")
        hands = sliding_window_view(padded, len(weights), axis=0) @ (weights / weights.sum())
        return Arms(hands, self.elbows, self.in_view, self.fps)


@dataclass(frozen=True)
class Stroke:
    frames: slice
    sides: tuple[int, ...]  # the hands that sign


def find_stroke(arms: Arms, is_letter: bool = False) -> Stroke:
    arms = arms.smoothed()
    raised = [side for side in (0, 1) if _is_raised(arms, side) and not _lies_still(arms, side)]
    if raised:
        start, stop = _arrival(arms, raised), len(arms.hands) - _arrival(arms[::-1], raised)
    else:  # a sign at the hip or the thigh
        raised = [side for side in (0, 1) if _spread(arms.tips(side)) > MOVING]
        if not raised:
            raise NoSignError("no hand is raised or moves. Film it again with the hands in view.")
        start, last = np.flatnonzero(arms.in_view[:, raised].any(1))[[0, -1]]
        stop = last + 1
    frames = _at_least(start, stop, arms)
    sides = [side for side in (0, 1) if _takes_part(arms[frames], side)] or raised
    kept = _without_holds(arms[frames], sides, is_letter)
    return Stroke(slice(frames.start + kept.start, frames.start + kept.stop), tuple(sides))


def _spread(points: Float[np.ndarray, "frames points 3"]) -> float:
    """The range of the point that moves most. Depth is the least certain, so it counts half."""
    if not len(points):
        return 0.0
    low, high = np.percentile(points, [3, 97], axis=0)
    return float(_length(high - low).max())


def _length(offsets: Float[np.ndarray, "*batch 3"]) -> Float[np.ndarray, "*batch"]:
    return np.linalg.norm(offsets * [1, 1, 0.5], axis=-1)


def _is_raised(arms: Arms, side: int, above: float = HANGING) -> bool:
    count = (arms.in_view[:, side] & (arms.heights[:, side] > above)).sum()
    return bool(count >= min(arms.frames(BRIEFEST_RAISE), len(arms.hands)))


def _lies_still(arms: Arms, side: int) -> bool:
    return not _is_raised(arms, side, RESTING) and _spread(arms.tips(side)) < MOVING / 2


def _takes_part(stroke: Arms, side: int) -> bool:
    """A low hand does if it moves as the other does, or is the base that the other touches."""
    if _is_raised(stroke, side, RESTING):
        return True
    if stroke.in_view[:, side].mean() < 0.5:
        return False
    if _is_raised(stroke, side) and _spread(stroke.tips(side)) > MOVING:
        return True
    both = stroke.in_view.all(1)
    hand, other = stroke.hands[both, side], stroke.hands[both, 1 - side]
    forearm = np.linspace(hand[:, WRIST], stroke.elbows[both, side], 5, axis=1)
    gaps = _length(np.concatenate([hand, forearm], 1)[:, :, None] - other[:, None])
    return bool((gaps.min((1, 2), initial=np.inf) < TOUCHING).mean() > 0.15) if both.any() else False


def _arrival(arms: Arms, sides: list[int]) -> int:
    """Where the raise ends. Played backwards, the drop is a raise too."""
    first, *later = sorted(_hand_arrival(arms, side) for side in sides)
    return later[0] if later and first > 0 and later[0] - first <= arms.frames(TOGETHER) else first


def _hand_arrival(arms: Arms, side: int) -> int:
    height = arms.heights[:, side]
    if len(height) < 3:
        return 0
    rise, floor = np.gradient(height) * arms.fps, HANGING
    # Hands that start and end low in the same place, and are higher in between, rest there.
    ends = arms.heights[[0, -1]]
    if (ends < RESTING).all() and abs(height[0] - height[-1]) < 0.15 and height.max() > height[0] + MOVING:
        floor = max(floor, height[0] + 0.12)
    frame = int((arms.in_view[:, side] & (height > floor)).argmax())
    if frame == 0 and rise[0] < RISING_FAST:  # the clip starts within the sign
        return 0
    fastest = rise[max(0, frame - arms.frames(0.1)) : frame + 1].max()
    while frame + 1 < len(height) and rise[frame] > max(RISING, 0.2 * fastest):
        if rise[frame] < 0.4 * fastest and rise[frame + 1] > rise[frame]:  # the sign itself goes up
            break
        fastest, frame = max(fastest, rise[frame]), frame + 1
    return frame


def _at_least(start: int, stop: int, arms: Arms) -> slice:
    count = min(max(stop - start, arms.frames(SHORTEST_STROKE)), len(arms.hands))
    start = int(np.clip((start + stop - count) // 2, 0, len(arms.hands) - count))
    return slice(start, start + int(count))


def _without_holds(stroke: Arms, sides: list[int], is_letter: bool) -> slice:
    """Signers hold still before and after a sign for the camera, which they would not in a sentence."""
    points, count = (
        stroke.hands[:, sides, TIPS_AND_WRIST].reshape(len(stroke.hands), -1, 3),
        len(stroke.hands),
    )
    if is_letter and _spread(points[count // 5 : count - count // 5]) < STILL_LETTER:
        return _stillest(points, stroke.frames(LETTER_HOLD))
    if _spread(points) < STILL:
        return _stillest(points, stroke.frames(LONGEST_POSE))
    tolerance = min(STILL, _spread(points) / 4)
    first, last = ((_length(run - run[0]).max(1) > tolerance).argmax() for run in (points, points[::-1]))
    start, stop = first - stroke.frames(FIRST_HOLD), count - last + stroke.frames(LAST_HOLD)
    return _at_least(max(start, 0), min(stop, count), stroke)


def _stillest(points: Float[np.ndarray, "frames points 3"], count: int) -> slice:
    """The frames that stay closest to the usual pose."""
    count, strays = min(count, len(points)), _length(points - np.median(points, axis=0)).mean(1)
    start = int(sliding_window_view(strays, count).sum(1).argmin())
    return slice(start, start + count)
