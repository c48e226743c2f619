"""Chooses among each sign's takes, for the best confidence and the shortest ways between them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from spoken2sign.body.layout import JOINTS, SIDES
from spoken2sign.dictionary.store import Take
from spoken2sign.dictionary.vocabulary import Vocabulary
from spoken2sign.motion import Motion
from spoken2sign.signing import PlannedSentence

MOST_TAKES = 8
LEAST_SHARE = 0.5  # of the best take's confidence; no join makes up for less
METRES_PER_NAT = 0.5  # so a take with 10% less confidence must save the hands 5 cm
HAND_JOINTS = [
    [JOINTS[f"{side}_{part}"] for part in ("wrist", "thumb3", "index3", "pinky3")] for side in SIDES
]
FRAMES_AT_ONCE = 2048

Ends = Float[np.ndarray, "takes first_last hands joints 3"]


def smoothest_takes(sentences: Sequence[PlannedSentence], vocabulary: Vocabulary) -> list[PlannedSentence]:
    """The same plan, with each sign's `take` set. Fingerspelling keeps the best take of each letter."""
    glosses = {sign.parts[0] for sentence in sentences for sign in sentence.signs if sign.kind == "sign"}
    costs = {gloss: take_costs(vocabulary.takes(gloss, MOST_TAKES)) for gloss in sorted(glosses)}
    if all(len(cost) == 1 for cost in costs.values()):
        return list(sentences)
    ends = _hand_ends({gloss: len(cost) for gloss, cost in costs.items()}, vocabulary)
    chosen = []
    for sentence in sentences:
        signs = list(sentence.signs)
        signed = [at for at, sign in enumerate(signs) if sign.parts]
        names = [signs[at].parts[0] if signs[at].kind == "sign" else None for at in signed]
        own = [costs[name] if name else np.zeros(1) for name in names]
        joins = [
            join_metres(ends[before], ends[after]) / METRES_PER_NAT if before and after else np.zeros((1, 1))
            for before, after in zip(names, names[1:], strict=False)
        ]
        for at, take in zip(signed, cheapest_path(own, joins), strict=True):
            signs[at] = replace(signs[at], take=take)
        chosen.append(replace(sentence, signs=tuple(signs)))
    return chosen


def take_costs(takes: Sequence[Take]) -> Float[np.ndarray, " candidates"]:
    """Of the first takes, which come best first. A pin or a lower priority leaves no choice."""
    best = takes[0]
    merits = [take.quality if best.confidence is None else take.confidence or 0 for take in takes]
    shares = [merit / merits[0] if merits[0] > 0 else 1.0 for merit in merits]
    costs = [0.0]
    for take, share in zip(takes[1:], shares[1:], strict=True):
        if best.choice == "pin" or take.priority != best.priority or share < LEAST_SHARE:
            break
        costs.append(-math.log(share))
    return np.array(costs)


def join_metres(before: Ends, after: Ends) -> Float[np.ndarray, "before after"]:
    """How far the two hands have to go, together."""
    return np.linalg.norm(before[:, None, 1] - after[None, :, 0], axis=-1).mean(-1).sum(-1)


def cheapest_path(own: Sequence[np.ndarray], joins: Sequence[np.ndarray]) -> list[int]:
    """Viterbi. `joins[i][a, b]` is the cost of choice a at step i followed by choice b; it may broadcast."""
    if not own:
        return []
    totals, origins = own[0], []
    for cost, join in zip(own[1:], joins, strict=True):
        through = totals[:, None] + join + cost
        totals = through.min(0)
        origins.append(through.argmin(0))
    path = [int(totals.argmin())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]


def _hand_ends(counts: dict[str, int], vocabulary: Vocabulary) -> dict[str, Ends]:
    takes = (vocabulary.motion(gloss, take) for gloss, count in counts.items() for take in range(count))
    frames = Motion.concatenate([motion[[0, -1]] for motion in takes])
    parts = (frames[start : start + FRAMES_AT_ONCE] for start in range(0, len(frames), FRAMES_AT_ONCE))
    hands = np.concatenate([vocabulary.body.joints(part).numpy()[:, HAND_JOINTS] for part in parts])
    ends = hands.reshape(-1, 2, *hands.shape[1:])
    return dict(zip(counts, np.split(ends, np.cumsum(list(counts.values()))[:-1]), strict=True))
