"""From Holistic's landmarks to `Keypoints`, mending a hand that it found twice or took for the other."""

import numpy as np
from jaxtyping import Float

from spoken2sign.keypoints.record import ELBOWS, FACE, HANDS, POINT_COUNT, SHOULDERS, WRISTS, Keypoints

# Holistic's pose landmarks at the 23 body and foot points. It has one toe, which serves as the big one.
POSE_23 = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28, 31, 31, 29, 32, 32, 30]
SMALL_TOES = [18, 21]
# The face mesh's vertices at the usual 68 landmarks: jaw, brows, nose, eyes, outer and inner lips.
FACE_68 = [
    *(127, 234, 93, 132, 58, 172, 150, 176, 152, 400, 379, 397, 288, 361, 323, 454, 356),
    *(70, 63, 105, 66, 107, 336, 296, 334, 293, 300),
    *(168, 197, 5, 4, 98, 97, 2, 326, 327),
    *(33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380),
    *(61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181),
    *(78, 82, 13, 312, 308, 317, 14, 87),
]
ARM_DEPTH = 0.6
BAR_LIGHT = 3.0  # of 255; a dark backdrop is lighter than this
# In shoulder widths.
SAME_HAND = 0.09  # mean distance under which two detections are one hand
OFF_THE_ARM = 0.6  # from the arm's wrist
WRONG_LOOK = 0.3  # what it counts against a side that the hand looks like the other one
SWAP_MARGIN = 0.25


def to_keypoints(detected: dict[str, np.ndarray]) -> Keypoints:
    width, height = len(detected["column_light"]), len(detected["row_light"])
    points = np.full((len(detected["pose"]), POINT_COUNT, 3), np.nan, np.float32)
    confidence = np.zeros(points.shape[:2], np.float32)

    points[:, :23, :2] = detected["pose"][:, POSE_23]
    points[:, :23, 2] = _metric_depth(
        points[:, 5:11], detected["pose_world"][:, 11:17], detected["pose_world"][:, POSE_23]
    )
    # The model holds a signer's arms too far out.
    shoulder_depth = points[:, SHOULDERS * 2, 2]
    points[:, ELBOWS + WRISTS, 2] = shoulder_depth + ARM_DEPTH * (
        points[:, ELBOWS + WRISTS, 2] - shoulder_depth
    )
    confidence[:, :23] = detected["visibility"][:, POSE_23]
    confidence[:, SMALL_TOES] = 0
    points[:, FACE], confidence[:, FACE] = np.dstack([detected["face"], detected["face_depth"]]), 1

    depth = _metric_depth(detected["hands"], detected["hands_world"], detected["hands_world"])
    hands = np.concatenate([detected["hands"], (depth - depth[..., :1])[..., None]], -1)
    shoulder_width = np.linalg.norm(points[:, SHOULDERS[0], :2] - points[:, SHOULDERS[1], :2], axis=-1)
    scale = max(1.0, np.nanmedian(shoulder_width)) if np.isfinite(shoulder_width).any() else 1.0
    hands, scores = _sort_hands(
        hands, detected["hand_score"], detected["looks_right"], points[:, WRISTS, :2], scale
    )

    rows, columns = (np.flatnonzero(detected[name] > BAR_LIGHT) for name in ("row_light", "column_light"))
    lit = (
        np.array([columns[[0, -1]], rows[[0, -1]]]) + [0, 1]
        if len(rows) and len(columns)
        else np.zeros((2, 2))
    )
    for side, hand in enumerate(HANDS):
        points[:, hand], confidence[:, hand] = hands[:, side], scores[:, side, None]
    # Points beyond the picture are guesses, and so is a hand that is mostly there.
    confidence *= ((points[..., :2] >= lit[:, 0]) & (points[..., :2] <= lit[:, 1])).all(-1)
    for hand in HANDS:
        confidence[(confidence[:, hand] > 0).mean(1) < 0.5, hand] = 0
    points = np.nan_to_num(points)
    return Keypoints(points[..., :2], confidence, (width, height), float(detected["fps"]), points[..., 2])


def _metric_depth(
    seen: Float[np.ndarray, "*batch some axes"],
    metric: Float[np.ndarray, "*batch some 3"],
    wanted: Float[np.ndarray, "*batch points 3"],
) -> Float[np.ndarray, "*batch points"]:
    """The depth of `wanted` in pixels, at the scale that makes `metric` as large as `seen`."""
    seen_size, metric_size = (np.sqrt(points[..., :2].var(-2).sum(-1)) for points in (seen, metric))
    return wanted[..., 2] * (seen_size / np.maximum(metric_size, 1e-4))[..., None]


def _sort_hands(
    hands: Float[np.ndarray, "frames 2 21 3"],
    scores: Float[np.ndarray, "frames 2"],
    looks_right: Float[np.ndarray, "frames 2"],
    wrists: Float[np.ndarray, "frames 2 2"],
    shoulder_width: float,
) -> tuple[Float[np.ndarray, "frames 2 21 3"], Float[np.ndarray, "frames 2"]]:
    """Gives each detection to the arm that it belongs to, once."""
    found = np.isfinite(hands[:, :, 0, 0])
    # By frame, detection and arm.
    distance = np.linalg.norm(hands[:, :, None, 0, :2] - wrists[:, None], axis=-1) / shoulder_width
    cost = np.nan_to_num(distance + WRONG_LOOK * np.stack([looks_right, 1 - looks_right], -1))
    as_found, as_swapped = cost[:, [0, 1], [0, 1]], cost[:, [0, 1], [1, 0]]

    twice = (
        np.linalg.norm(hands[:, 0, :, :2] - hands[:, 1, :, :2], axis=-1).mean(-1) < SAME_HAND * shoulder_width
    )
    found[twice, as_found[twice].argmax(1)] = False
    swap = ~twice & ((as_found - as_swapped).sum(1) > SWAP_MARGIN * found.sum(1))
    frames, order = np.arange(len(hands))[:, None], np.where(swap[:, None], [1, 0], [0, 1])
    found = found[frames, order] & (distance[frames, order, [0, 1]] < OFF_THE_ARM)
    hands, looks_right = hands[frames, order], looks_right[frames, order]

    # Taken for the other hand, a hand keeps its outline and is turned inside out in depth.
    palm = np.cross(hands[:, :, 5] - hands[:, :, 0], hands[:, :, 17] - hands[:, :, 0])
    curl = ((hands[:, :, 4::4] - hands[:, :, :1]) * palm[:, :, None]).sum((-1, -2))
    hands[(curl * [-1, 1] < 0) & (np.abs(looks_right - [0, 1]) > 0.5), :, 2] *= -1
    return np.where(found[..., None, None], hands, np.nan), scores[frames, order] * found
