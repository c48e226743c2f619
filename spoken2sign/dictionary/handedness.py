"""Tells which hand leads a sign, so that every take can be stored with the right one leading."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from spoken2sign.dictionary.store import Dictionary, Take
from spoken2sign.dictionary.stroke import TIPS_AND_WRIST, Arms, Stroke

CLEAR = 0.6  # of `leftness`; below it, a take follows its signer's habit
FEWEST_VOTES, MAJORITY = 2, 0.75


def leftness(arms: Arms, stroke: Stroke) -> float:
    """From -1, the right hand alone, to 1. The leading hand moves more, shows longer and is higher."""
    if len(stroke.sides) == 1:
        return 1.0 if stroke.sides == (0,) else -1.0
    arms = arms.smoothed()[stroke.frames]
    step = min(arms.frames(0.12), max(len(arms.hands) - 1, 1))
    tips = arms.hands[:, :, TIPS_AND_WRIST, :2]
    moved = (np.linalg.norm(tips[step:] - tips[:-step], axis=-1).mean(-1) - 0.02).clip(0)
    # A base hand that joins in late travels far, but only to get there.
    both = arms.in_view.all(1)
    left, right = moved[both[step:] & both[:-step]].sum(0) / step
    higher = np.tanh(2 * (arms.heights[:, 0] - arms.heights[:, 1]).mean())
    present = arms.in_view[:, 0].mean() - arms.in_view[:, 1].mean()
    return float(np.clip((left - right) / (left + right + 0.2) + 0.5 * higher + present, -0.95, 0.95))


def follow_each_signers_habit(dictionary: Dictionary) -> None:
    """Where both hands do much the same, the signer's other takes decide whether one is mirrored."""
    by_signer: dict[str, list[Take]] = defaultdict(list)
    for take in dictionary.takes():
        if "leftness" in take.details:
            by_signer[take.details["signer"]].append(take)
    wanted = {}
    for takes in by_signer.values():
        votes = [take.details["leftness"] > 0 for take in takes if abs(take.details["leftness"]) >= CLEAR]
        is_left_handed = len(votes) >= FEWEST_VOTES and sum(votes) >= MAJORITY * len(votes)
        for take in takes:
            if abs(take.details["leftness"]) < CLEAR and take.details["mirrored"] != is_left_handed:
                wanted[take.id] = take.source
    fingerprints, problems = dictionary.fingerprints(), dictionary.problems()
    for source in set(wanted.values()):
        stored = []
        for take in dictionary.takes_from(source):
            motion = dictionary.motion(take)
            if take.id in wanted:
                take = replace(take, details={**take.details, "mirrored": not take.details["mirrored"]})
                motion = motion.mirrored()
            stored.append((take, motion))
        dictionary.put(source, fingerprints[source], stored, problems.get(source))
