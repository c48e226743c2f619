"""Following one signer where several people appear."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from spoken2sign.keypoints.record import HANDS, POINT_COUNT, SHOULDERS, WRISTS

UPPER_BODY = slice(0, 9)  # head, shoulders and elbows, which stay put while the hands move
SEEN = 0.2
SAME_PERSON = 0.7  # how far, in shoulder widths, a person's upper body may be from where it last was
MAX_PEOPLE = 50


def shoulder_width(
    xy: Float[np.ndarray, "frames 133 2"], confidence: Float[np.ndarray, "frames 133"]
) -> float:
    """The median over the frames that show both shoulders; 0 if none does."""
    left, right = xy[(confidence[:, SHOULDERS] > 0).all(1)][:, SHOULDERS].swapaxes(0, 1)
    return float(np.median(np.linalg.norm(left - right, axis=-1))) if len(left) else 0.0


def shoulder_centre(
    xy: Float[np.ndarray, "frames 133 2"], confidence: Float[np.ndarray, "frames 133"]
) -> Float[np.ndarray, "2"]:
    return np.median(xy[(confidence[:, SHOULDERS] > 0).all(1)][:, SHOULDERS].mean(1), axis=0)


def signing_activity(
    xy: Float[np.ndarray, "frames 133 2"], confidence: Float[np.ndarray, "frames 133"], fps: float
) -> float:
    """About how many shoulder widths the hands travel. A still, raised hand and presence count a little."""
    if not (width := shoulder_width(xy, confidence)):
        return 0.0
    present = (confidence[:, SHOULDERS] > 0).all(1)
    knuckles = [hand.start + 9 for hand in HANDS]
    has_fingers = confidence[:, knuckles].any()
    hands = knuckles if has_fingers else list(WRISTS)
    places = (xy[:, hands] - xy[:, SHOULDERS].mean(1, keepdims=True)) / width
    seen = (confidence[:, hands] > SEEN) & present[:, None]
    # Steps of a fifth of a second, less a floor, so that the jitter of a small person adds up to nothing.
    step = max(1, round(fps / 5))
    travel = (np.linalg.norm(places[step:] - places[:-step], axis=-1) - 0.06).clip(0, 1)
    raised = seen & (places[..., 1] < 0.5)
    return float(
        (travel * seen[step:] * seen[:-step]).sum() / step + (0.3 * raised.sum() + 0.01 * present.sum()) / fps
    )


def follow_signer(
    frames: Sequence[Sequence[Float[np.ndarray, "133 3"]]], fps: float
) -> Float[np.ndarray, "frames 133 3"]:
    """From everybody's (x, y, confidence) in each frame, in any order, to the one who signs most."""
    tracks: list[dict[int, np.ndarray]] = []
    latest: list[np.ndarray] = []  # where each point of each track was last seen
    alone = all(len(people) <= 1 for people in frames)
    for number, people in enumerate(frames):
        people = [person for person in people if (person[UPPER_BODY, 2] > 0).sum() >= 2]
        pairs = [
            (0.0 if alone else _distance(person, last), p, t)
            for p, person in enumerate(people)
            for t, last in enumerate(latest)
        ]
        waiting = set(range(len(people)))
        for distance, p, t in sorted(pairs):
            if distance < SAME_PERSON and p in waiting and number not in tracks[t]:
                waiting.remove(p)
                tracks[t][number] = people[p]
                latest[t] = np.where(people[p][:, 2:] > 0, people[p], latest[t])
        for p in sorted(waiting):
            tracks.append({number: people[p]})
            latest.append(people[p])
        while len(tracks) > MAX_PEOPLE:
            briefest = min(range(len(tracks)), key=lambda t: len(tracks[t]))
            del tracks[briefest], latest[briefest]

    def filled(track: dict[int, np.ndarray]) -> np.ndarray:
        points = np.zeros((len(frames), POINT_COUNT, 3), np.float32)
        for number, person in track.items():
            points[number] = person
        return points

    return max(
        map(filled, tracks or [{}]), key=lambda points: signing_activity(points[..., :2], points[..., 2], fps)
    )


def _distance(person: np.ndarray, last: np.ndarray) -> float:
    """In about shoulder widths. It grows where few points are shared, so a stray part loses to the whole."""
    person, last = person[UPPER_BODY], last[UPPER_BODY]
    shared = (person[:, 2] > 0) & (last[:, 2] > 0)
    if not shared.any():
        return np.inf
    size = np.ptp(last[last[:, 2] > 0, :2], axis=0).max() / 1.4
    moved = np.median(np.linalg.norm(person[shared, :2] - last[shared, :2], axis=-1))
    return float(moved / max(size, 1e-6) + 0.4 * (1 - shared.mean()))
