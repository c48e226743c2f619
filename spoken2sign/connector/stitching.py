"""Joins signs into one motion that starts and ends at rest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from torch import Tensor

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.model import Body
from spoken2sign.connector.face import Span, with_asl_grammar, with_blinks
from spoken2sign.connector.interface import Connector
from spoken2sign.connector.spelling import held, spell
from spoken2sign.motion import Motion
from spoken2sign.signing import PlannedSentence, PlannedSign, Signing, TimedSentence, TimedSign

FPS = 25.0
SHORTEST_SIGN_SECONDS = 0.28
CLAUSE_HOLD_SECONDS, QUESTION_HOLD_SECONDS = 0.12, 0.32  # of a clause's last sign
REST_SECONDS, PAUSE_SECONDS = 0.16, 0.24  # at the two ends, and between sentences


def stitch(
    sentences: Sequence[PlannedSentence],
    take_of: Callable[[str, int], Motion],
    connector: Connector,
    body: Body,
    speed: float = 1.0,
    asl_grammar: bool = False,
) -> Signing:
    # Frames are made at the rate that gives `speed` when they are played at FPS, so slow motion stays smooth.
    fps = FPS / speed
    signed = [[sign for sign in sentence.signs if sign.parts] for sentence in sentences]
    motions = _motions([sign for signs in signed for sign in signs], take_of, fps, body)
    rest = Motion.from_pose(_rest_pose(body)[None], fps)
    ends, pause = held(rest, REST_SECONDS), held(rest, PAUSE_SECONDS)
    pieces = [ends]
    for signs in filter(None, signed):
        pieces += [motions[sign] for sign in signs] + [pause]
    pieces[-1] = ends

    # A long text repeats itself, and each join is made once.
    pairs = {(id(before), id(after)): (before, after) for before, after in pairwise(pieces)}
    betweens = dict(zip(pairs, connector.connect_all(list(pairs.values())), strict=True))
    track = [pieces[0]]
    for before, after in pairwise(pieces):
        track += [betweens[id(before), id(after)], after]
    motion = Motion.concatenate(track)

    bounds = iter(list(pairwise(accumulate(map(len, track), initial=0)))[2::2])
    spans: list[list[Span]] = []
    for signs in signed:
        spans.append([(sign, *next(bounds)) for sign in signs])
        if signs:
            next(bounds)  # the pause
    if asl_grammar:
        motion = with_asl_grammar(motion, spans, body)
    if body.has_named_expressions:
        motion = with_blinks(motion, spans)
    return Signing(replace(motion, fps=FPS), *_times(sentences, spans))


@cache
def _rest_pose(body: Body) -> Tensor:
    return Anatomy(body).rest_pose()


def _motions(
    signs: list[PlannedSign], take_of: Callable[[str, int], Motion], fps: float, body: Body
) -> dict[PlannedSign, Motion]:
    used = {(part, sign.take) for sign in signs for part in sign.parts}
    takes = {key: take_of(*key).resampled(fps) for key in used}
    words = list(dict.fromkeys(sign.parts for sign in signs if sign.kind == "spelled"))
    letters = {name: takes[name, 0] for word in words for name in word}
    spelled = dict(zip(words, spell(words, letters, body), strict=True))
    motions = {}
    for sign in dict.fromkeys(signs):
        motion = spelled[sign.parts] if sign.kind == "spelled" else takes[sign.parts[0], sign.take]
        hold = max(0.0, SHORTEST_SIGN_SECONDS - motion.seconds)
        if sign.ends_clause:
            hold += QUESTION_HOLD_SECONDS if sign.question else CLAUSE_HOLD_SECONDS
        motions[sign] = Motion.concatenate([motion, held(motion[-1:], hold)]) if hold else motion
    return motions


def _times(
    sentences: Sequence[PlannedSentence], spans: list[list[Span]]
) -> tuple[tuple[TimedSign, ...], tuple[TimedSentence, ...]]:
    timed_signs, timed_sentences, end = [], [], 0.0
    for sentence, sentence_spans in zip(sentences, spans, strict=True):
        times = ((start / FPS, stop / FPS) for _, start, stop in sentence_spans)
        first = end = sentence_spans[0][1] / FPS if sentence_spans else end
        for sign in sentence.signs:
            start, end = next(times) if sign.parts else (end, end)
            timed_signs.append(TimedSign(sign.gloss, sign.kind, start, end))
        timed_sentences.append(TimedSentence(sentence.text, first, end))
    return tuple(timed_signs), tuple(timed_sentences)
