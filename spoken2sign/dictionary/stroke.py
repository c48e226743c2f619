"""Finds the stroke of a recorded sign: its frames without the raise from rest and the drop back.

Lengths are in shoulder widths from between the shoulders, with y up. Pairs are left, then right.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np
from jaxtyping import Bool, Float
from numpy.lib.stride_tricks import sliding_window_view

WRIST, KNUCKLE, TIPS_AND_WRIST = 0, 9, slice(0, 21, 4)
# Heights of the knuckles: under which a hand hangs, of a level forearm, and up to which a hand may rest.
HANGING, LEVEL, RESTING = -1.05, -0.85, -0.7
RISING, RISING_FAST = 0.5, 1.2  # a second
TOUCHING = 0.2
STILL, STILL_LETTER, MOVING = 0.06, 0.15, 0.3  # how far a fingertip strays
# Seconds.
SMOOTHING = 0.04
BRIEFEST_RAISE = 0.12
SETTLING = 0.2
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

    def __getitem__(self, frames: slice) -> Arms:
        return Arms(self.hands[frames], self.elbows[frames], self.in_view[frames], self.fps)

    def frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.fps))

    @property
    def heights(self) -> Float[np.ndarray, "frames 2"]:
        return self.hands[:, :, KNUCKLE, 1]

    def tips(self, side: int) -> Float[np.ndarray, "some 6 3"]:
        return self.hands[self.in_view[:, side], side, TIPS_AND_WRIST]

    def smoothed(self) -> Arms:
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
    sides = [side for side in (0, 1) if _takes_part(arms, frames, side)] or raised
    kept = _without_holds(arms, frames, sides, is_letter)
    return Stroke(slice(frames.start + kept.start, frames.start + kept.stop), tuple(sides))


def strokes_in_sentence(arms: Arms, spans: Sequence[tuple[int, int]]) -> list[Stroke]:
    """Their frames are given, so only the hands that sign are found."""
    if (last := max(end for _, end in spans)) > len(arms.hands):
        raise NoSignError(
            f"it has {len(arms.hands)} frames, and a sign ends at {last}. Give boundaries in frames."
        )
    arms, strokes = arms.smoothed(), []
    for frames in starmap(slice, spans):
        sides = [side for side in (0, 1) if _takes_part(arms, frames, side)]
        strokes.append(Stroke(frames, tuple(sides) or (0, 1)))
    return strokes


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


def _takes_part(arms: Arms, frames: slice, side: int) -> bool:
    """A low hand does if it moves, was lifted to where it is, or is the base that the other hand touches."""
    stroke = arms[frames]
    if _is_raised(stroke, side, RESTING):
        return True
    if stroke.in_view[:, side].mean() < 0.5:
        return False
    was_lifted = np.median(stroke.heights[:, side]) > arms.heights[[0, -1], side].max() + 2 * MOVING
    # Where the other hand is never down, the clip shows no rest, and a level forearm is held there.
    if (arms.heights[[0, -1], 1 - side] > RESTING).all() and _is_raised(stroke, side, LEVEL):
        return True
    if _is_raised(stroke, side) and (was_lifted or _spread(stroke.tips(side)) > MOVING):
        return True
    # As the camera sees it, since a fit may leave a gap in depth where there was none.
    hand, other = stroke.hands[:, side, :, :2], stroke.hands[:, 1 - side, :, :2]
    forearm = np.linspace(hand[:, WRIST], stroke.elbows[:, side, :2], 5, axis=1)
    gaps = np.linalg.norm(np.concatenate([hand, forearm], 1)[:, :, None] - other[:, None], axis=-1)
    return bool(((gaps.min((1, 2)) < TOUCHING) & stroke.in_view.all(1)).mean() > 0.15)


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
    # A clip may be cut so tightly that it starts within the raise, but then it also ends within the drop.
    is_rising = rise[0] > RISING_FAST and (height[0] < RESTING or rise[-1] < -RISING)
    if frame == 0 and not is_rising:
        return 0
    fastest = rise[max(0, frame - arms.frames(0.1)) : frame + 1].max()
    while frame + 1 < len(height) and rise[frame] > max(RISING, 0.2 * fastest):
        if rise[frame] < 0.4 * fastest and rise[frame + 1] > rise[frame]:  # the sign itself goes up
            break
        fastest, frame = max(fastest, rise[frame]), frame + 1
    return frame if height[frame] > height[0] + MOVING or not arms.in_view[0, side] else 0


def _at_least(start: int, stop: int, arms: Arms) -> slice:
    count = min(max(stop - start, arms.frames(SHORTEST_STROKE)), len(arms.hands))
    start = int(np.clip((start + stop - count) // 2, 0, len(arms.hands) - count))
    return slice(start, start + int(count))


def _without_holds(arms: Arms, frames: slice, sides: list[int], is_letter: bool) -> slice:
    """Signers hold still before and after a sign for the camera, which they would not in a sentence."""
    stroke, count = arms[frames], frames.stop - frames.start
    points = stroke.hands[:, sides, TIPS_AND_WRIST].reshape(count, -1, 3)
    if is_letter and _spread(points[count // 5 : count - count // 5]) < STILL_LETTER:
        return _stillest(points, stroke.frames(LETTER_HOLD))
    if _spread(points) < STILL:
        return _stillest(points, stroke.frames(LONGEST_POSE))
    tolerance = min(STILL, _spread(points) / 4)
    first, last = (
        _end_of_hold(run, tolerance, stroke.frames(SETTLING) if was_raised else 0)
        for run, was_raised in ((points, frames.start > 0), (points[::-1], frames.stop < len(arms.hands)))
    )
    if _spread(points[first : count - last]) < 3 * STILL:  # a small or quick sign was taken for settling
        first, last = _end_of_hold(points, tolerance, 0), _end_of_hold(points[::-1], tolerance, 0)
    start, stop = first - stroke.frames(FIRST_HOLD), count - last + stroke.frames(LAST_HOLD)
    return _at_least(max(start, 0), min(stop, count), stroke)


def _end_of_hold(points: Float[np.ndarray, "frames points 3"], tolerance: float, settling: int) -> int:
    """The hold may start up to `settling` frames late, since a raised hand still takes shape."""
    ends = []
    for start in range(min(settling + 1, len(points))):
        has_left = _length(points[start:] - points[start]).max(1) > tolerance
        length = int(has_left.argmax()) if has_left.any() else len(has_left)
        if start == 0 or length > settling:
            ends.append(start + length)
    return max(ends)


def _stillest(points: Float[np.ndarray, "frames points 3"], count: int) -> slice:
    """The frames that stay closest to the usual pose."""
    count, strays = min(count, len(points)), _length(points - np.median(points, axis=0)).mean(1)
    start = int(sliding_window_view(strays, count).sum(1).argmin())
    return slice(start, start + count)
