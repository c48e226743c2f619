"""Fits real videos, and measures what can be measured without 3D truth.

python benchmarks/fitting_real.py DATA [--first N] [--last N]

DATA is the folder that holds wlasl. The first 400 rows of its labels served for tuning, and are left out.
Penetration and contact are measured on the dressed avatar's mesh, as a dictionary stores the sign.
"""

import argparse
import csv
import sys
from pathlib import Path

import numpy as np
import torch

from spoken2sign.fitting.collisions import hand_gaps
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.picture_terms import HAND_POINTS
from spoken2sign.fitting.retarget import retarget
from spoken2sign.fitting.settings import Weights
from spoken2sign.keypoints.clips import analyse, find_clips
from spoken2sign.keypoints.people import shoulder_width

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from skin_contact import limb_gaps, surfaces

# Model-labelled, from knowledge of ASL.
HANDS_TOUCH = """
again book cheese chair church dollar excuse friend hammer help house knife machine marry meet money
month more name nice paper plus pray ready school shoes sit soap stand stop train week with word
work
"""
FINGERSPELLED = "apartment asl back bar bus dog fix gum ok october"


def fitted(data: Path, rows: list[dict[str, str]], **weights: float):
    clips = find_clips([data / "wlasl" / "videos" / row["file"] for row in rows])
    analyse(clips)
    return Fitter(weights=Weights(**weights))([clip.keypoints() for clip in clips])


def jitter_mm(body, fits) -> float:
    """Median acceleration of a seen hand's points in 3D, per frame squared."""
    found = []
    for fit in fits:
        bends = body.keypoints(fit.motion)[:, HAND_POINTS].diff(n=2, dim=0).norm(dim=-1).mean(-1)
        found.append(bends[fit.hands_seen[2:] & fit.hands_seen[1:-1] & fit.hands_seen[:-2]])
    return 1000 * float(torch.cat(found).median())


def travel_kept(body, fits, fingers: bool) -> float:
    """Fitted over detected path length, in steps of two frames: of the hands, or the tips from the wrist."""
    lengths = np.zeros(2)
    for fit in fits:
        seen = (fit.hands_seen[2:] & fit.hands_seen[:-2]).numpy()
        for number, xy in enumerate(
            (fit.camera.project(body.keypoints(fit.motion)).numpy(), fit.keypoints.xy)
        ):
            hands = xy[:, HAND_POINTS]
            hands = hands[:, :, 4::4] - hands[:, :, :1] if fingers else hands.mean(2, keepdims=True)
            lengths[number] += np.linalg.norm(hands[2:] - hands[:-2], axis=-1)[seen].mean(-1).sum()
    return 100 * lengths[0] / lengths[1]


def deep_share(body, fits) -> float:
    gaps = [
        limb_gaps(body, surface)
        for motion in retarget([fit.motion for fit in fits], body)
        for surface in surfaces(body, motion[::4])
    ]
    return 100 * np.mean([min(gap["right to body"], gap["left to body"]) < -10 for gap in gaps])


def contact_gaps_mm(body, fits) -> np.ndarray:
    """For each sign, the median gap over the frames in which the detected hands meet."""
    found = []
    for fit, motion in zip(fits, retarget([fit.motion for fit in fits], body), strict=True):
        metres = 0.34 / shoulder_width(fit.keypoints.xy, fit.keypoints.confidence)
        apart = hand_gaps(torch.from_numpy(fit.keypoints.xy[:, HAND_POINTS] * np.float32(metres))).amin(
            (1, 2)
        )
        if len(frames := ((apart < 0) & fit.hands_seen.all(1)).nonzero()[::2, 0]):
            found.append(
                np.median([limb_gaps(body, s)["hand to hand"] for s in surfaces(body, motion[frames])])
            )
    return np.array(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--first", type=int, default=400)
    parser.add_argument("--last", type=int, default=1200)
    parser.add_argument("--clips", type=int, default=80)
    options = parser.parse_args()
    with (options.data / "wlasl" / "labels.csv").open() as file:
        everything = list(csv.DictReader(file))
    rows, body = everything[options.first : options.last], Fitter().body
    sample = rows[:: len(rows) // options.clips]
    fits = fitted(options.data, sample)
    errors = 100 * np.array([fit.error for fit in fits])
    print(f"{len(fits)} clips, {sum(len(fit.motion) for fit in fits)} frames")
    print(
        f"re-projection, % of shoulder width: median clip {np.median(errors):.2f}, worst {errors.max():.2f}"
    )
    rough = fitted(options.data, sample, smooth=0)
    print(f"jitter: {jitter_mm(body, fits):.1f} mm; frame by frame {jitter_mm(body, rough):.1f}")
    spelled = fitted(
        options.data, [row for row in everything[: options.last] if row["gloss"] in FINGERSPELLED.split()]
    )
    for name, some in (("all", fits), (f"{len(spelled)} fingerspelled signs", spelled)):
        hands, tips = (travel_kept(body, some, fingers) for fingers in (False, True))
        print(f"travel kept, {name}: hands {hands:.1f}%, fingertips {tips:.1f}%")
    print(f"frames with a hand over 1 cm inside the body: {deep_share(body, fits):.2f}%")
    gaps = contact_gaps_mm(
        body, fitted(options.data, [row for row in rows if row["gloss"] in HANDS_TOUCH.split()])
    )
    print(f"touching: {(gaps < 20).sum()} of {len(gaps)} signs within 2 cm; median {np.median(gaps):.0f} mm")


if __name__ == "__main__":
    main()
