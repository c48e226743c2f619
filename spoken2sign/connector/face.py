"""What the face and head add to a stitched motion: ASL's questions and negation, and blinks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.body.model import Body
from spoken2sign.connector.distance import eased
from spoken2sign.connector.solids import solids_of
from spoken2sign.motion import Motion
from spoken2sign.rotations import roma
from spoken2sign.signing import PlannedSign

Span = tuple[PlannedSign, int, int]  # its first frame, and the one after its last

ONSET_SECONDS = 0.2
SHAKES_PER_SECOND, SHAKE_DEGREES = 2.5, 13
# Expression values, and the head's turn in degrees: down, to the left, and over to the right.
MARKINGS = {
    "negation": ({"brows_down": 0.45, "corners_down": 0.5, "smile": 0.0}, (0, 0, 0)),
    "yes/no": ({"brows_up": 1.0, "eyes_wide": 0.5, "brows_down": 0.0}, (7, 0, 0)),
    "wh": ({"brows_down": 1.0, "brows_up": 0.0}, (4, 0, 6)),
}
NEAR_FACE_METRES, NEAR_FACE_SHARE = 0.08, 0.35
BLINK = ((0, 0.06, 0.1, 0.22), (0, 1, 1, 0))  # seconds, and how far the lids are shut
SHORTEST_STARE, USUAL_STARE, LONGEST_STARE = 0.9, 2.8, 5.0  # seconds between blinks
CHUNK_FRAMES = 2048


def with_asl_grammar(motion: Motion, sentences: Sequence[Sequence[Span]], body: Body) -> Motion:
    """Raised brows for a yes/no question, lowered ones for a wh-question, and a headshake for a negation."""
    expression, degrees = motion.expression.clone(), torch.zeros(len(motion), 3)
    for marking, start, stop in (scope for spans in sentences for scope in _scopes(spans)):
        onset = max(1, round(ONSET_SECONDS * motion.fps))
        frames = torch.arange(max(start - onset, 1), min(stop + onset, len(motion) - 1))
        strength = eased(
            (torch.minimum(frames - frames[0], frames[-1] - frames) + 1).div(onset + 1).clamp(max=1)
        )
        values, turn = MARKINGS[marking]
        degrees[frames] += strength[:, None] * torch.tensor(turn)
        if marking == "negation":
            phase = 2 * math.pi * SHAKES_PER_SECOND * (frames - start).clamp(min=0) / motion.fps
            degrees[frames, 1] += strength * SHAKE_DEGREES * phase.sin()
        for name, value in values.items() if body.has_named_expressions else ():
            column = EXPRESSION_NAMES.index(name)
            expression[frames, column] += strength * (value - expression[frames, column])
    return replace(motion, pose_rotvecs=_with_head_turned(motion, degrees, body), expression=expression)


def with_blinks(motion: Motion, sentences: Sequence[Sequence[Span]]) -> Motion:
    """Signers blink between sentences, and else between signs every few seconds."""
    blinks, last = [], -SHORTEST_STARE
    for spans in sentences:
        for number, (_, _, stop) in enumerate(spans, start=1):
            time = stop / motion.fps
            while time - last > LONGEST_STARE:
                blinks.append(last := max(last, 0) + USUAL_STARE)
            if time - last >= (SHORTEST_STARE if number == len(spans) else USUAL_STARE):
                blinks.append(last := time)
    times = np.arange(math.ceil(BLINK[0][-1] * motion.fps) + 1) / motion.fps
    shape = torch.from_numpy(np.interp(times, *BLINK)).float()
    expression = motion.expression.clone()
    for start in (round(time * motion.fps) for time in blinks):
        for name, value in (("lids_closed", 1.0), ("eyes_wide", 0.0)):
            values = expression[
                start : min(start + len(shape), len(motion) - 1), EXPRESSION_NAMES.index(name)
            ]
            values += shape[: len(values)] * (value - values)
    return replace(motion, expression=expression)


def _scopes(spans: Sequence[Span]) -> list[tuple[str, int, int]]:
    """Questions come last, so that their brows win in a negative question."""
    scopes = []
    for marking_of in (lambda span: span[0].negated and "negation", lambda span: span[0].question):
        for marking, group in groupby(spans, marking_of):
            run = list(group)
            scopes += [(marking, run[0][1], run[-1][2])] if marking else []
    return scopes


def _with_head_turned(motion: Motion, degrees: Float[Tensor, "frames 3"], body: Body) -> Tensor:
    """The head moves less while a hand is at it, so that a sign on the chin stays on the chin."""
    rotvecs, solids, head = motion.pose_rotvecs.clone(), solids_of(body), JOINTS["head"]
    moving = degrees.any(1).nonzero()[:, 0]
    for frames in moving.split(CHUNK_FRAMES) if len(moving) else ():
        posed = solids.pose(motion[frames])
        balls = (posed.hands.flatten(1, 2) - posed.part_origins[:, 1:]) @ posed.part_rotmats[:, 1]
        distance = eased((-solids.stacks[1].depth(balls).amax(1) / NEAR_FACE_METRES).clamp(0, 1))
        turn = degrees[frames].deg2rad() * (NEAR_FACE_SHARE + (1 - NEAR_FACE_SHARE) * distance)[:, None]
        rotvecs[frames, head] = roma.rotvec_composition([rotvecs[frames, head], turn])
    return rotvecs
