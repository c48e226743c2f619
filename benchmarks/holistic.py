"""Compares our tracking with MediaPipe's own Holistic graph on the same pictures, in place and in CPU time.

python benchmarks/holistic.py VIDEOS --peer PYTHON [--count 30]

PYTHON has mediapipe 0.10.21, the last release with that graph and these models.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.holistic.tracking import Tracker

PARTS = ("body", "left hand", "right hand", "face")
PEER = """
import sys, time
import numpy as np
from mediapipe.python.solutions.holistic import Holistic

pictures, rows = np.load(sys.argv[1]), []
height, width = pictures.shape[1:3]
parts = "pose", "left_hand", "right_hand", "face"
with Holistic(smooth_landmarks=False) as graph:
    for number, picture in enumerate(pictures):
        if number == 1:
            start = time.process_time()
        found = graph.process(picture)
        rows.append([getattr(found, f"{part}_landmarks") for part in parts])
    print(time.process_time() - start)
points = np.full((len(rows), 4, 468), np.nan, complex)
for row, parts in zip(points, rows):
    for line, part in zip(row, parts):
        if part:
            line[: len(part.landmark)] = [complex(p.x * width, p.y * height) for p in part.landmark]
np.save(sys.argv[1], points)
"""


def ours(pictures: np.ndarray) -> tuple[np.ndarray, float]:
    tracker, points, starts = Tracker(), np.full((len(pictures), 4, 468), np.nan, complex), []
    for row, picture in zip(points, pictures, strict=True):
        starts.append(time.process_time())
        tracker.see(picture)
        for line, part in zip(row, (tracker.pose, *tracker.hands, tracker.face), strict=True):
            if part:
                line[: len(part.points)] = part.points
    return points, time.process_time() - starts[1]


def theirs(pictures: np.ndarray, python: str) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "frames.npy"), pictures)
        seconds = subprocess.run([python, "-c", PEER, file], check=True, capture_output=True).stdout
        return np.load(file), float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("videos", type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--count", type=int, default=30)
    options = parser.parse_args()
    videos = sorted(options.videos.iterdir())
    distances, seen, seconds, frames = [], [], np.zeros(2), 0
    for video in videos[:: max(1, len(videos) // options.count)][: options.count]:
        pictures = np.stack(list(Footage.open(video).pictures()))
        (one, our_time), (other, their_time) = ours(pictures), theirs(pictures, options.peer)
        shoulder_width = np.nanmedian(np.abs(other[:, 0, 11] - other[:, 0, 12]))
        distances.append(np.abs(one - other)[..., :21].mean(-1) / shoulder_width)
        seen.append(np.isfinite([one[..., 0], other[..., 0]]).sum(1))
        seconds, frames = seconds + (our_time, their_time), frames + len(pictures) - 1
    for part, apart, counts in zip(PARTS, np.concatenate(distances).T, sum(seen).T, strict=True):
        median, high = np.nanpercentile(100 * apart, [50, 90])
        print(f"{part:11}{median:5.2f}% of a shoulder width apart, 90% within {high:5.2f}%; found {counts}")
    print(f"CPU ms a frame, ours and theirs: {(1000 * seconds / frames).round(1)}")


if __name__ == "__main__":
    main()
