"""Fluent fingerspelling, from letters that were authored or filmed one at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.connector.distance import DistanceConnector
from spoken2sign.connector.reach import move_hands
from spoken2sign.connector.solids import solids_of
from spoken2sign.motion import Motion

HOLD_SECONDS = 0.12  # with the change of handshape after it, a quarter of a second
FIRST_HOLD_SECONDS, LAST_HOLD_SECONDS = (
    0.16,
    0.2,
)  # a word's ends are held longer, which parts it from the next
LONGEST_MOVING_SECONDS = 0.48
STILL_METRES = 0.05  # a letter whose fingertips stay within this is a handshape, not a movement
PLACE_METRES = 0.04  # how far a letter may be from the others
HANGING_METRES = 0.38  # a wrist this far below its shoulder is at rest
# A doubled letter slides outwards in a one-handed alphabet, and is tapped again in a two-handed one.
SLIDE, LIFT = torch.tensor([-0.06, 0.0, 0.0]), torch.tensor([-0.025, 0.035, 0.0])
RIGHT_ARM = [index for name, index in JOINTS.items() if name.startswith("right_")]


class LetterConnector(DistanceConnector):
    def seconds(self, metres: Float[Tensor, "pairs"]) -> Float[Tensor, "pairs"]:
        return super().seconds(metres).clamp(max=0.16) + 0.2 * (metres - 0.3).relu()


def held(frame: Motion, seconds: float) -> Motion:
    return frame[[0] * max(1, round(seconds * frame.fps))]


def spell(words: Sequence[tuple[str, ...]], takes: Mapping[str, Motion], body: Body) -> list[Motion]:
    """Each word is the glosses of its letters. The takes have one frame rate."""
    if not words:
        return []
    names = list(dict.fromkeys(name for word in words for name in word))
    cores, one_handed = _letters([takes[name] for name in names], body)
    forms = {(name, False): core for name, core in zip(names, cores, strict=True)}
    shifts = {name: SLIDE if alone else LIFT for name, alone in zip(names, one_handed, strict=True)}
    doubled = list(dict.fromkeys(name for word in words for before, name in pairwise(word) if before == name))
    moved = _moved([forms[name, False] for name in doubled], [shifts[name] for name in doubled], body)
    forms |= {(name, True): form for name, form in zip(doubled, moved, strict=True)}

    # A step is a letter, whether it is shifted, and how long it is held.
    steps = [_steps(word, {name for name in word if shifts[name] is LIFT}) for word in words]
    gaps = list(dict.fromkeys((a[:2], b[:2]) for word in steps for a, b in pairwise(word)))
    joined = LetterConnector(body).connect_all([(forms[before], forms[after]) for before, after in gaps])
    betweens = dict(zip(gaps, joined, strict=True))
    spelled = []
    for word in steps:
        pieces = []
        for number, (name, shifted, seconds) in enumerate(word):
            form = forms[name, shifted]
            pieces += [betweens[word[number - 1][:2], (name, shifted)]] if number else []
            pieces += [held(form, seconds) if len(form) == 1 else form] if seconds else []
        spelled.append(Motion.concatenate(pieces))
    return spelled


def _steps(word: tuple[str, ...], two_handed: set[str]) -> list[tuple[str, bool, float]]:
    steps: list[tuple[str, bool, float]] = []
    for number, name in enumerate(word):
        seconds = (
            LAST_HOLD_SECONDS if number == len(word) - 1 else HOLD_SECONDS if number else FIRST_HOLD_SECONDS
        )
        repeats = number > 0 and word[number - 1] == name
        if repeats and name in two_handed:
            steps.append((name, True, 0))
        steps.append((name, repeats and name not in two_handed and not steps[-1][1], seconds))
    return steps


def _letters(takes: list[Motion], body: Body) -> tuple[list[Motion], list[bool]]:
    """Each take's stillest frame or its quickened movement, and whether it is one-handed."""
    posed, lengths = solids_of(body).pose(Motion.concatenate(takes)), [len(take) for take in takes]
    drops = (posed.shoulders[:, 0, 1] - posed.hands[:, 0, 0, 1]).split(lengths)
    one_handed = [bool(drop.median() > HANGING_METRES) for drop in drops]
    cores = [_core(take, hands) for take, hands in zip(takes, posed.hands.split(lengths), strict=True)]
    if alone := [number for number in range(len(takes)) if one_handed[number]]:
        for number, core in zip(alone, _in_one_place([cores[number] for number in alone], body), strict=True):
            cores[number] = core
    return cores, one_handed


def _core(take: Motion, hands: Float[Tensor, "frames 2 balls 3"]) -> Motion:
    edge = len(take) // 5  # a filmed letter is still being formed, or already let go, at its ends
    middle = hands[edge : len(take) - edge].flatten(1, 2)
    from_median = (middle - middle.median(0).values).norm(dim=-1).amax(1)
    if from_median.quantile(0.8) < STILL_METRES / 2:
        return take[[edge + int(from_median.argmin())]]
    most = max(2, round(LONGEST_MOVING_SECONDS * take.fps))
    return take if len(take) <= most else take.at(torch.linspace(0, len(take) - 1, most))


def _in_one_place(letters: list[Motion], body: Body) -> list[Motion]:
    """Letters from different films get one stance and one place, so that only the handshape changes."""
    stance = Motion.concatenate([letter[:1] for letter in letters])
    rotvecs, expression = stance.pose_rotvecs.median(0).values, stance.expression.median(0).values
    standing = []
    for letter in letters:
        pose = rotvecs.repeat(len(letter), 1, 1)
        pose[:, RIGHT_ARM] = letter.pose_rotvecs[:, RIGHT_ARM]
        standing.append(replace(letter, pose_rotvecs=pose, expression=expression.expand(len(letter), -1)))
    hands = solids_of(body).pose(Motion.concatenate([letter[:1] for letter in standing])).hands
    places = hands[:, 1, 3:].mean(1)
    away = places.median(0).values - places
    return _moved(standing, list(away * (1 - PLACE_METRES / away.norm(dim=1, keepdim=True)).relu()), body)


def _moved(letters: list[Motion], shifts: list[Tensor], body: Body) -> list[Motion]:
    if not letters:
        return []
    lengths = torch.tensor([len(letter) for letter in letters])
    offsets = torch.zeros(int(lengths.sum()), 2, 3)
    offsets[:, 1] = torch.stack(shifts).repeat_interleave(lengths, dim=0)
    moved = move_hands(Motion.concatenate(letters), offsets, body)
    return [moved[start:stop] for start, stop in pairwise([0, *lengths.cumsum(0).tolist()])]
