"""A made-up corpus of continuous signing, from the built-in signs. It checks the pipeline, and is no ASL."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.connector.distance import DistanceConnector
from spoken2sign.dictionary.builtin import built_in_dictionary
from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.keypoints.record import HANDS, SHOULDERS
from spoken2sign.motion import SHAPE_COUNT, Motion
from spoken2sign.tables import write_table

FPS, PICTURE = 25.0, (512, 512)
NOTICE_NAME = "SYNTHETIC.txt"
NOTICE = (
    "This corpus is synthetic: spoken2sign generated it from its built-in signs. No person signed it.\n"
    f"The keypoints are at {FPS:g} frames a second, in a picture of {PICTURE[0]}x{PICTURE[1]}.\n"
)
SWAYING_JOINTS = [JOINTS[name] for name in JOINTS if name.endswith(("spine2", "neck", "shoulder", "elbow"))]
LEGS = slice(11, 23)

Phrase = tuple[str, str]  # its English, and its glosses
TIMES = [("today", "TODAY"), ("tomorrow", "TOMORROW"), ("now", "NOW")]
PEOPLE = [("i", "ME"), ("you", "YOU"), ("we", "WE")]
VERBS = [("want", "WANT"), ("need", "NEED"), ("love", "LOVE"), ("have", "HAVE"), ("see", "SEE")]
THINGS = [
    ("water", "WATER"),
    ("the house", "HOUSE"),
    ("the school", "SCHOOL"),
    ("coffee", "COFFEE"),
    ("help", "HELP"),
    ("work", "WORK"),
]


@dataclass(frozen=True)
class Signer:
    betas: torch.Tensor
    pace: float  # a factor on every length of time
    habit: torch.Tensor  # added to the rotations of the spine, neck and arms


def generate_corpus(folder: str | Path, sentences: int = 240, signers: int = 8, seed: int = 0) -> Path:
    """Writes sentences.csv, segments.csv and keypoints.npz. No sentence is in two splits, or there twice."""
    folder, random, body = Path(folder), np.random.default_rng(seed), Body.load()
    if folder.is_file() or (any(folder.glob("[!.]*")) and not (folder / NOTICE_NAME).exists()):
        raise InputError(f"{folder} exists and is not a synthetic corpus. Name a new or empty folder.")
    script = all_sentences()
    if not 10 <= sentences <= len(script) or signers < 1:
        raise InputError(f"A synthetic corpus has 10 to {len(script):,} sentences, and a signer or more.")
    cast = [random_signer(random) for _ in range(signers)]
    chosen = [script[number] for number in random.permutation(len(script))[:sentences]]
    performers = [int(number) for number in random.integers(signers, size=sentences)]
    performed = perform(
        [glosses.split() for _, glosses in chosen], [cast[n] for n in performers], body, random
    )
    rows, segments, keypoints = [], [], {}
    for number, ((text, glosses), (motion, spans)) in enumerate(zip(chosen, performed, strict=True)):
        name, split = f"synthetic_{number:04}", {8: "val", 9: "test"}.get(number % 10, "train")
        rows.append((name, f"signer_{performers[number]}", glosses, text, split))
        segments += [(name, gloss, *span) for gloss, span in zip(glosses.split(), spans, strict=True)]
        keypoints[name] = film(motion, body, random)

    with whole_file(folder / NOTICE_NAME) as partial:
        partial.write_text(NOTICE)
    # The table of sentences goes first and comes back last, so a corpus that has one is whole.
    (folder / "sentences.csv").unlink(missing_ok=True)
    with whole_file(folder / "keypoints.npz") as partial:
        np.savez(partial, **keypoints)  # type: ignore[arg-type, unused-ignore]
    write_table(folder / "segments.csv", ("name", "gloss", "start", "end"), segments)
    write_table(folder / "sentences.csv", ("name", "signer", "gloss", "text", "split"), rows)
    return folder


def random_signer(random: np.random.Generator) -> Signer:
    betas, pace = normal(random, 1.0, SHAPE_COUNT), random.uniform(0.7, 1.1)
    return Signer(betas, pace, normal(random, 0.03, len(SWAYING_JOINTS), 3))


def all_sentences() -> list[Phrase]:
    """Time comes first in the glosses and last in the English, and some words have no sign of their own."""
    sentences = []
    for when, when_gloss in [("", ""), *TIMES]:
        for who, who_gloss in PEOPLE:
            for verb, verb_gloss in VERBS:
                for thing, thing_gloss in THINGS:
                    for negation, negation_gloss in (("", ""), ("do not", "NOT")):
                        text = f"{who} {negation} {verb} {thing} {when} ."
                        glosses = f"{when_gloss} {who_gloss} {negation_gloss} {verb_gloss} {thing_gloss}"
                        sentences.append((" ".join(text.split()), " ".join(glosses.split())))
    return sentences


def perform(
    sentences: Sequence[Sequence[str]], signers: Sequence[Signer], body: Body, random: np.random.Generator
) -> list[tuple[Motion, list[tuple[int, int]]]]:
    """Each sentence from rest to rest, and the frames of its signs."""
    dictionary, rest = built_in_dictionary(body), Motion.from_pose(Anatomy(body).rest_pose()[None], FPS)
    glosses = sorted({gloss for sentence in sentences for gloss in sentence})
    signs = {gloss: dictionary.motion(dictionary.takes(gloss)[0]) for gloss in glosses} | {"": rest}
    pairs = sorted({pair for sentence in sentences for pair in pairwise(["", *sentence, ""])})
    joins = DistanceConnector(body).connect_all([(signs[before], signs[after]) for before, after in pairs])
    between, performed = dict(zip(pairs, joins, strict=True)), []
    for sentence, signer in zip(sentences, signers, strict=True):
        pieces = [rest]
        for before, after in pairwise(["", *sentence, ""]):
            pieces += [between[before, after], signs[after]]
        # Every piece has its own pace, and the rests their own length.
        counts = [
            max(1, round(len(piece) * signer.pace * math.exp(random.normal(0, 0.15)))) for piece in pieces
        ]
        counts[0], counts[-1] = random.integers(1, 6, 2).tolist()
        edges = list(accumulate(counts, initial=0))
        times = (
            np.interp(np.arange(edges[-1]) + 0.5, edges, list(accumulate(map(len, pieces), initial=0))) - 0.5
        )
        motion = Motion.concatenate(pieces).at(torch.from_numpy(times))
        sway = torch.sin(
            torch.arange(len(motion))[:, None, None] / FPS * 3 + normal(random, 3, *signer.habit.shape)
        )
        motion.pose_rotvecs[:, SWAYING_JOINTS] += signer.habit + 0.02 * sway
        performed.append((replace(motion, betas=signer.betas), list(pairwise(edges))[2:-1:2]))
    return performed


def film(motion: Motion, body: Body, random: np.random.Generator) -> np.ndarray:
    """As an estimator would give it: noisy, without legs, and now and then without a hand."""
    motion.pose_rotvecs[:, 0, 1] = math.radians(random.uniform(-12, 12))
    points, distance = body.keypoints(motion), random.uniform(2, 5)
    position = points[:, SHOULDERS].mean((0, 1)).numpy() + [
        *random.uniform(-0.08, 0.08, 2) - [0, 0.12],
        distance,
    ]
    camera = Camera(tuple(position.tolist()), random.uniform(330, 430) * distance, PICTURE)
    xy = camera.project(points).numpy() + random.normal(0, random.uniform(0.5, 1.5), (*points.shape[:2], 2))
    seen = ((xy > 0) & (xy < PICTURE)).all(-1)
    seen[:, LEGS] = False
    for hand in HANDS:
        for start in np.flatnonzero(random.random(len(seen)) < 0.01):
            seen[start : start + random.integers(1, 4), hand] = False
    return np.concatenate([xy * seen[..., None], seen[..., None]], axis=-1).astype(np.float32)


def normal(random: np.random.Generator, spread: float, *shape: int) -> torch.Tensor:
    return torch.from_numpy(random.normal(0, spread, shape)).float()
