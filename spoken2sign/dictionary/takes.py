"""From a fitted recording to takes that join on one avatar: trimmed, upright, and led by the right hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from jaxtyping import Bool

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import JOINTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.dictionary.handedness import CLEAR, leftness
from spoken2sign.dictionary.recordings import Label
from spoken2sign.dictionary.store import Take, is_letter
from spoken2sign.dictionary.stroke import (
    RESTING,
    SHORTEST_STROKE,
    Arms,
    NoSignError,
    Stroke,
    find_stroke,
    strokes_in_sentence,
)
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.retarget import retarget
from spoken2sign.keypoints.clips import frames_of
from spoken2sign.keypoints.people import shoulder_centre, shoulder_width
from spoken2sign.keypoints.record import ELBOWS, HANDS, SHOULDERS, WRISTS
from spoken2sign.motion import FILE_JOINTS, Motion

ARM_JOINTS = [
    [JOINTS[f"{side}_{part}"] for part in ("collar", "shoulder", "elbow", "wrist")]
    + list(JOINTS.values())[FILE_JOINTS[f"{side}_hand_pose"]]
    for side in SIDES
]
SURE_WRIST = 0.5
HALF_QUALITY_ERROR = 0.06  # shoulder widths


@dataclass(frozen=True)
class Cut:
    """A take whose motion is the stroke, still as it was filmed."""

    take: Take
    motion: Motion
    sides: tuple[int, ...]  # the hands that sign
    onward: Motion  # within a sentence, the co-articulation up to the next sign; else no frames


def cut_fit(fit: Fit, labels: Sequence[Label], body: Body) -> list[Cut]:
    """The labels are one recording's."""
    hands_seen, keypoints, recording = fit.hands_seen.numpy(), fit.keypoints, labels[0].recording
    clip = recording.clip
    assert clip
    arms = arms_of(fit.motion, body, hands_seen)
    # An estimator leaves the wrist of an arm that is out of the picture at the edge, so a low one is doubted.
    believable = hands_seen.any(0) | ~hands_seen.any() | (arms.heights > RESTING)
    arms = replace(arms, in_view=hands_seen | ((keypoints.confidence[:, WRISTS] > SURE_WRIST) & believable))
    details = {
        "error": round(fit.error, 4),
        # With these the review reads the clip again, and finds the signer in it.
        "file": recording.name,
        "span": clip.span,
        "size": clip.size,
        "fps": clip.fps,
        "centre": shoulder_centre(keypoints.xy, keypoints.confidence).round().tolist(),
        "shoulder_width": round(shoulder_width(keypoints.xy, keypoints.confidence), 1),
    }

    def judge(stroke: Stroke) -> tuple[float, dict[str, Any]]:
        seen = float(hands_seen[stroke.frames][:, stroke.sides].mean())
        return seen / (1 + (fit.error / HALF_QUALITY_ERROR) ** 2), details | {"hands_seen": round(seen, 3)}

    return _cuts(labels, fit.motion, arms, judge)


def cut_motion(motion: Motion, labels: Sequence[Label], body: Body) -> list[Cut]:
    motion = motion[frames_of(labels[0].recording.span, motion.fps)]
    if not len(motion):
        raise NoSignError("it ends before the start that is listed. Give start and end in seconds.")
    return _cuts(labels, motion, arms_of(motion, body, np.ones((len(motion), 2), bool)), lambda _: (1.0, {}))


def normalise(cuts: Sequence[Cut], body: Body) -> list[tuple[Take, Motion]]:
    """Many at once are several times faster than one by one."""
    rest, takes = Anatomy(body).rest_pose(), []
    for cut, motion in zip(cuts, retarget([cut.motion for cut in cuts], body), strict=True):
        for idle in {0, 1} - set(cut.sides):
            motion.pose_rotvecs[:, ARM_JOINTS[idle]] = rest[ARM_JOINTS[idle]]
        takes.append((cut.take, motion.mirrored() if cut.take.details["mirrored"] else motion))
    return takes


def arms_of(motion: Motion, body: Body, in_view: Bool[np.ndarray, "frames 2"]) -> Arms:
    pose_rotvecs = motion.pose_rotvecs.clone()
    pose_rotvecs[:, 0] = 0  # upright and facing front, however the camera stood
    points = (body.keypoints(replace(motion, pose_rotvecs=pose_rotvecs)) - motion.transl[:, None]).numpy()
    left, right = points[:, SHOULDERS].mean(0)
    points = (points - (left + right) / 2) / np.linalg.norm(left - right)
    return Arms(np.stack([points[:, hand] for hand in HANDS], 1), points[:, ELBOWS], in_view, motion.fps)


def _cuts(
    labels: Sequence[Label],
    motion: Motion,
    arms: Arms,
    judge: Callable[[Stroke], tuple[float, dict[str, Any]]],
) -> list[Cut]:
    """`judge` gives a stroke's quality and details."""
    if spans := [label.frames for label in labels if label.frames]:
        strokes = strokes_in_sentence(arms, spans)
        # One hand leads a whole sentence, so that its signs and what lies between them are mirrored together.
        leans = [leftness(arms, Stroke(slice(spans[0][0], spans[-1][1]), (0, 1)))] * len(labels)
    else:
        strokes = [find_stroke(arms, is_letter(label.gloss)) for label in labels]
        leans = [leftness(arms, stroke) for stroke in strokes]
    cuts = []
    for index, (label, stroke, lean) in enumerate(zip(labels, strokes, leans, strict=True)):
        quality, details = judge(stroke)
        details |= {"stroke": [stroke.frames.start, stroke.frames.stop], "hands": len(stroke.sides)}
        if label.mirror is None:
            details |= {
                "mirrored": round(lean, 3) >= CLEAR,
                "leftness": round(lean, 3),
                "signer": label.signer,
            }
        else:
            details |= {"mirrored": label.mirror}
        sign, onward = motion[stroke.frames], motion[:0]
        if spans:
            quality *= min(1, sign.seconds / SHORTEST_STROKE)  # of many takes, a fleeting one is not the best
            details["index"] = index
        if index + 1 < len(spans):
            details["gap"] = spans[index + 1][0] - stroke.frames.stop
            onward = motion[stroke.frames.stop : spans[index + 1][0]]
        source = label.recording.source
        take = Take(
            label.gloss, source, label.words, round(quality, 3), priority=label.priority, details=details
        )
        cuts.append(Cut(take, sign, stroke.sides, onward))
    return cuts
