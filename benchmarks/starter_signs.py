"""Checks the built-in ASL signs against real signers.

python benchmarks/starter_signs.py ../shared/data

The first run analyses the 1,200 videos, which takes about 45 minutes of one core. Later runs read the cache.
"""

import argparse
import csv
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from projected_motion import corpus_motions
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.keypoints.clips import analyse, find_clips
from spoken2sign.keypoints.record import HANDS, NOSE, SHOULDERS, WRISTS, Keypoints
from spoken2sign.motion import Motion
from spoken2sign.notation import NotatedSign, starter_signs

TOP_SHARE = 0.02
OTHER_CLIPS = {"HE-SHE-IT": "her"}
CAMERA = Camera((0, 0.1, 2.4), 600, (256, 256))
TIPS = [4, 8, 12, 16, 20]
# The distance between two frames of one hand. These were chosen with --control, never on the built-in signs.
WEIGHTS = {
    "place": 0.7,
    "travel": 0.25,
    "pose": 1.0,
    "curl": 0.5,
    "unseen": 1.0,
    "unpaired": 2.5,
    "cover": 0.5,
}
FLATTENING = 0.6  # MediaPipe sees about this share of a hand's depth
MAX_STEP = 3  # a clip may be this many times slower than the sign


class Hands(NamedTuple):
    """Frame by frame, the left hand and the right."""

    raised: Tensor  # 0 at rest to 1
    seen: Tensor
    place: Tensor  # shoulder widths from the point between the nose and the shoulders
    travel: Tensor  # velocity, levelling off at length 1
    pose: Tensor  # the 21 points about their centre, in palm lengths, so with the hand's orientation
    curl: Tensor  # palm lengths from the fingertips to the wrist and to each other


def hands_of(keypoints: Keypoints) -> Hands:
    points = torch.from_numpy(np.dstack([keypoints.xy, keypoints.depth])).float()
    shoulders, nose = points[:, SHOULDERS, :2].median(0).values, points[:, NOSE, :2].median(0).values
    width = (shoulders[0] - shoulders[1]).norm()
    hands = torch.stack([points[:, hand] for hand in HANDS], 1)
    seen = torch.from_numpy(np.stack([keypoints.confidence[:, hand].min(1) > 0 for hand in HANDS], 1))
    centres = torch.where(seen[..., None], hands[..., :2].mean(2), points[:, WRISTS, :2])
    place = (centres - (shoulders.mean(0) + nose) / 2) / width
    raised = ((1.2 - place[..., 1]) / 0.25).clamp(0, 1)
    padded = torch.cat([place[:1], place, place[-1:]])
    steady = torch.cat([seen[:1], seen[:-1]]) == torch.cat([seen[1:], seen[-1:]])
    speed = (padded[2:] - padded[:-2]) * keypoints.fps / 2 * steady[..., None]
    palms = (hands[:, :, [5, 9, 13, 17]] - hands[:, :, :1]).norm(dim=-1).mean(-1).clamp(min=1e-6)
    hands = (hands - hands.mean(2, keepdim=True)) / palms[..., None, None]
    curl = (hands[:, :, TIPS + TIPS[:-1]] - hands[:, :, [0] * 5 + TIPS[1:]]).norm(dim=-1)
    travel = speed / (speed.norm(dim=-1, keepdim=True) + 0.5)
    described = Hands(raised, seen.float(), place, travel, hands.flatten(2) / 21**0.5, curl / 3)
    # From the first frame to the last with a hand up.
    up = torch.nonzero(raised.amax(1) >= raised.max())[:, 0]
    return Hands(*(feature[up[0] : up[-1] + 1] for feature in described))


def filmed(motion: Motion, body: Body) -> Keypoints:
    points = body.keypoints(motion)
    depth = -points[..., 2] * FLATTENING * CAMERA.focal_px / CAMERA.position[2]
    confidence = np.ones(points.shape[:2])
    return Keypoints(CAMERA.project(points).numpy(), confidence, CAMERA.size, motion.fps, depth.numpy())


class Gallery:
    """Real clips, ranked by their distance from a motion."""

    def __init__(self, clips: dict[str, Hands]) -> None:
        self.glosses = list(clips)
        self.frames = Hands(*map(torch.cat, zip(*clips.values(), strict=True)))
        numbers = torch.arange(len(self.frames.seen)).split([len(clip.seen) for clip in clips.values()])
        self.numbers = pad_sequence(list(numbers), batch_first=True, padding_value=-1)

    def rank(self, motion: Motion, body: Body, gloss: str) -> int:
        """1 if the clip of this gloss is the nearest. Either hand may lead."""
        distances = torch.minimum(
            *(self._distances(hands_of(filmed(either, body))) for either in (motion, motion.mirrored()))
        )
        return int((distances <= distances[self.glosses.index(gloss)]).sum())

    def _distances(self, sign: Hands) -> Tensor:
        """The sign's best time-warped match in each clip, plus how far the clip's frames lie from it."""
        costs = pad(self._costs(sign, 0) + self._costs(sign, 1), (0, 1), value=torch.inf)
        cover = costs.amin(0)[self.numbers].nan_to_num(posinf=0).sum(1) / (self.numbers >= 0).sum(1)
        paths = torch.zeros(self.numbers.shape)
        for row in costs:
            before = pad(paths, (MAX_STEP, 0), value=torch.inf)[None]
            paths = row[self.numbers] - torch.max_pool1d(-before, MAX_STEP + 1, 1)[0]
        return paths.amin(1) / len(costs) + WEIGHTS["cover"] * cover

    def _costs(self, sign: Hands, side: int) -> Tensor:
        ours, theirs = (Hands(*(feature[:, side] for feature in hands)) for hands in (sign, self.frames))

        def apart(name: str) -> Tensor:
            return WEIGHTS[name] * torch.cdist(getattr(ours, name), getattr(theirs, name))

        shape = torch.where(theirs.seen > 0, apart("pose") + apart("curl"), WEIGHTS["unseen"])
        both = torch.minimum(ours.raised[:, None], theirs.raised)
        unpaired = (ours.raised[:, None] - theirs.raised).abs()
        return both * (apart("place") + apart("travel") + shape) + unpaired * WEIGHTS["unpaired"]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def real_clips(data: Path) -> Gallery:
    glosses = {Path(row["file"]).stem: row["gloss"] for row in read_rows(data / "wlasl" / "labels.csv")}
    clips = find_clips(data / "wlasl" / "videos")
    analyse(clips)
    return Gallery({glosses[clip.name]: hands_of(clip.keypoints()) for clip in clips})


def clip_gloss(sign: NotatedSign) -> str:
    """What the sign's clip is called, if it has one."""
    if sign.gloss in OTHER_CLIPS:
        return OTHER_CLIPS[sign.gloss]
    return sign.words[-1] if sign.gloss.isdigit() else sign.gloss.lower().replace("-", " ")


def nearest_handshapes(data: Path, body: Body) -> dict[str, str]:
    """For each real letter, the letters whose handshape is the nearest, whatever way the hand is turned."""
    letters: dict[tuple, list[NotatedSign]] = {}
    for sign in starter_signs(body):
        if sign.gloss.startswith("fs-"):
            letters.setdefault(sign.sign.right[0].shape, []).append(sign)
    names = ["".join(sign.gloss[-1] for sign in signs) for signs in letters.values()]
    authored = torch.stack([body.keypoints(signs[0].motion[:1])[0, HANDS[1]] for signs in letters.values()])
    nearest = {}
    for path in sorted((data / "asl-alphabet").glob("*.json")):
        seen = [(hands[1] or hands[0])[:21] for _, _, hands in json.loads(path.read_text()) if any(hands)]
        real = torch.tensor(seen)[..., 1:] * torch.tensor([1, 1, 640])  # depth is in picture widths
        distances = torch.cdist(point_distances(real), point_distances(authored))
        nearest[path.stem] = names[distances.median(0).values.argmin()]
    return nearest


def point_distances(hands: Tensor) -> Tensor:
    """Between all pairs of a hand's points, in palm lengths. A mirror does not change them."""
    distances = torch.cdist(hands, hands)
    return distances.flatten(1) / distances[:, 0, [5, 9, 13, 17]].mean(1, keepdim=True)


def other_signers(data: Path, glosses: list[str]) -> list[tuple[str, Motion]]:
    """Another method's 3D fits of the same glosses, two for each, by people who are not in the gallery."""
    in_gallery = {row["signer"] for row in read_rows(data / "wlasl" / "labels.csv")}
    rows = [row for row in read_rows(data / "wlasl-motion" / "labels.csv") if row["split"] == "train"]
    takes: dict[str, list[Motion]] = {}
    for row, motion in zip(rows, corpus_motions(data, "train"), strict=True):
        if row["gloss"] in glosses and row["signer"] not in in_gallery:
            takes.setdefault(row["gloss"], []).append(motion)
    return [(gloss, motion) for gloss, motions in takes.items() for motion in motions[:2]]


def summary(ranks: list[int], limit: int) -> str:
    within = sum(rank <= limit for rank in ranks)
    return f"{within} of {len(ranks)} in the top {limit}, {ranks.count(1)} first, median {np.median(ranks):g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds wlasl/, wlasl-motion/ and asl-alphabet/")
    parser.add_argument("--control", action="store_true", help="rank other real signers instead")
    options, body = parser.parse_args(), Body.load()
    gallery = real_clips(options.data)
    limit = int(TOP_SHARE * len(gallery.glosses))
    if options.control:
        takes = other_signers(options.data, gallery.glosses)
        print("Other signers:", summary([gallery.rank(take, body, gloss) for gloss, take in takes], limit))
        return
    nearest = nearest_handshapes(options.data, body)
    wrong = [f"{letter} as {found}" for letter, found in nearest.items() if letter not in found]
    print(f"Letters: {len(nearest) - len(wrong)} of {len(nearest)} right. Wrong: {', '.join(wrong)}")
    signs = [sign for sign in starter_signs(body) if not sign.gloss.startswith("fs-")]
    checked = [sign for sign in signs if clip_gloss(sign) in gallery.glosses]
    ranks = {sign.gloss: gallery.rank(sign.motion, body, clip_gloss(sign)) for sign in checked}
    print(f"Signs among {len(gallery.glosses)} clips:", summary(list(ranks.values()), limit))
    print("Ranks:", ", ".join(f"{gloss} {rank}" for gloss, rank in ranks.items()))
    print("No clip:", ", ".join(sign.gloss for sign in signs if sign.gloss not in ranks))


if __name__ == "__main__":
    main()
