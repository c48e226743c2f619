"""What the keypoints of a batch of clips say, in the solver's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from spoken2sign.errors import InputError
from spoken2sign.fitting import state
from spoken2sign.fitting.settings import Settings
from spoken2sign.fitting.timeline import Timeline
from spoken2sign.keypoints.people import shoulder_width
from spoken2sign.keypoints.record import ELBOWS, FACE, HANDS, NOSE, SHOULDERS, WRISTS, Keypoints

HAND_CONFIDENCE = 0.2  # on average over its points; under this, a hand is a guess
NOSE_AHEAD = 0.14  # metres in front of the shoulders
FARTHEST = 50.0  # metres from the picture's centre; only a broken coordinate is beyond


@dataclass(frozen=True)
class Evidence:
    timeline: Timeline
    shoulder_width: float  # the mean body's, which sets the metre
    px_per_metre: list[float]  # of each clip, at its shoulders
    # Metres from the picture's centre with y up, and the estimator's depth towards the camera.
    points: Float[Tensor, "frames 133 3"]
    confidence: Float[Tensor, "frames 133"]
    has_depth: Float[Tensor, "frames"]
    turn: Float[Tensor, "frames"]  # a first guess at how far the clip's signer is turned from the camera
    hands_seen: Bool[Tensor, "frames 2"]
    unseen: Float[Tensor, "frames hinges"]  # from 0, to 1 once a limb has long been out of sight

    @classmethod
    def gather(
        cls, clips: Sequence[Keypoints], shoulders_m: float, settings: Settings, device: torch.device
    ) -> Self:
        scales = [shoulder_width(clip.xy, clip.confidence) / shoulders_m for clip in clips]
        if not all(scales):
            raise InputError("No signer was found in the keypoints. Both shoulders must be in view.")
        arrays = zip(
            *(_read(clip, scale, settings) for clip, scale in zip(clips, scales, strict=True)), strict=True
        )
        timeline = Timeline(tuple(map(len, clips)), tuple(float(clip.fps) for clip in clips), device)
        return cls(
            timeline,
            shoulders_m,
            scales,
            *(torch.from_numpy(np.concatenate(parts)).to(device) for parts in arrays),
        )


def _read(clip: Keypoints, px_per_metre: float, settings: Settings) -> tuple[np.ndarray, ...]:
    points = np.zeros((*clip.confidence.shape, 3), np.float32)
    points[..., 0], points[..., 1] = clip.xy[..., 0] - clip.size[0] / 2, clip.size[1] / 2 - clip.xy[..., 1]
    if clip.depth is not None:
        points[..., 2] = -clip.depth
    points = np.nan_to_num(points / np.float32(px_per_metre), copy=False).clip(-FARTHEST, FARTHEST)
    confidence = np.nan_to_num(clip.confidence.astype(np.float32)).clip(0, 1)
    confidence *= np.isfinite(clip.xy[..., 0] + clip.xy[..., 1])
    hands_seen = np.stack([confidence[:, hand].mean(1) > HAND_CONFIDENCE for hand in HANDS], axis=1)
    unseen = np.zeros((len(clip), len(state.ANGLES)), np.float32)
    for side, (hand, wrist, elbow) in enumerate(zip(HANDS, WRISTS, ELBOWS, strict=True)):
        # Estimators guess at what has left the picture, some with full confidence.
        xy = clip.xy[:, [wrist, elbow]]
        confidence[:, [wrist, elbow]] *= ((xy >= 0) & (xy <= clip.size)).all(-1) | hands_seen[:, side, None]
        wrist_seen = hands_seen[:, side] | (confidence[:, wrist] > settings.seen_confidence)
        confidence[~hands_seen[:, side], hand] = 0
        confidence[~wrist_seen, wrist] = 0
        # A hand's own detection places its wrist better than the body's does.
        confidence[:, wrist] *= 1 - 0.6 * confidence[:, hand.start]
        unseen[:, state.ARMS[side]] = _absence(wrist_seen, clip.fps, settings.gap_seconds)[:, None]
        hand_absence = _absence(hands_seen[:, side], clip.fps, settings.gap_seconds)
        unseen[:, [*state.WRISTS[side], *state.FINGERS[side]]] = hand_absence[:, None]
    # Likewise, the face's landmarks are finer than the body's nose, eyes and ears.
    confidence[:, :5] *= 1 - 0.5 * confidence[:, FACE].mean(1, keepdims=True)
    has_depth = clip.depth is not None
    whole_clip = (
        np.full(len(clip), value, np.float32) for value in (has_depth, _turn(points, confidence, has_depth))
    )
    return points, confidence, *whole_clip, hands_seen, unseen


def _turn(points: np.ndarray, confidence: np.ndarray, has_depth: bool) -> float:
    """From the shoulders' depth, or else the nose's place over them. Zero unless it is clearly more."""
    seen = points[(confidence[:, [NOSE, *SHOULDERS]] > 0).all(1)]
    if not len(seen):
        return 0.0
    left, right = seen[:, SHOULDERS].swapaxes(0, 1)
    if has_depth:
        turn, unsure = np.median(np.arctan2(right[:, 2] - left[:, 2], np.abs(left[:, 0] - right[:, 0]))), 0.2
    else:
        turn, unsure = np.arctan(np.median(seen[:, NOSE, 0] - (left + right)[:, 0] / 2) / NOSE_AHEAD), 0.3
    return float(np.clip(turn * np.clip(2 * abs(turn) / unsure - 2, 0, 1), -1.1, 1.1))


def _absence(seen: Bool[np.ndarray, "frames"], fps: float, gap_seconds: float) -> Float[np.ndarray, "frames"]:
    """Zero in a short gap. In a long one, it grows with the time to the nearest sighting."""
    seconds = np.arange(len(seen)) / fps
    since = seconds - np.maximum.accumulate(np.where(seen, seconds, -np.inf))
    until = np.minimum.accumulate(np.where(seen, seconds, np.inf)[::-1])[::-1] - seconds
    growing = ((np.minimum(since, until) - 0.08) / 0.3).clip(0, 1) ** 2
    return np.where(since + until <= gap_seconds + 1 / fps, 0, growing)
