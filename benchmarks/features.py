"""Times every feature by the clock, as a cold command and a warm Python call, on a small and a large input.

python benchmarks/features.py DATA [--run DIR] [--only WORD...]

DATA holds wlasl-motion and wlasl-originals; these clips served for no tuning. DIR is a finished
`spoken2sign run --config pipeline/demo`, for the features that need a checkpoint.
"""

import argparse
import contextlib
import csv
import io
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import spoken2sign
from spoken2sign.cli import main as command_line
from spoken2sign.dictionary.review import write_review
from spoken2sign.export import SUFFIXES
from spoken2sign.pipeline.folder import Run

PICTURE = ("--size", "256x256")


class Job(NamedTuple):
    feature: str
    size: str
    arguments: Callable[[Path], list]  # given a fresh folder
    call: Callable[[Path], object] | None = None  # without one, Python calls the command's `main`


def translating(feature: str, words: list[str], count: int, suffix: str, **options: Path) -> Job:
    chosen = random.Random(count).choices(words, k=count)
    text = " ".join(word + "." * (number % 10 == 9) for number, word in enumerate(chosen))
    flags = [f"--{name}={value}" for name, value in options.items()]
    return Job(
        feature,
        f"{count:,} words",
        lambda out: ["translate", text, *flags, "-o", out / f"out{suffix}"],
        lambda out: spoken2sign.translate(text, **options).save(out / f"out{suffix}"),
    )


def with_clips(data: Path, work: Path, count: int) -> Iterator[Job]:
    with (data / "wlasl-motion/labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "val"][-count:]
    clips, made, size = work / f"clips-{count}", work / f"made-{count}", f"{count} clips"
    arrays = np.load(data / "wlasl-motion/keypoints.npz")
    for row in rows:
        (clips / row["gloss"]).mkdir(parents=True, exist_ok=True)
        np.save(clips / row["gloss"] / f"{row['name']}.npy", arrays[row["name"]])

    # Later jobs read what these two commands leave.
    yield Job(
        "`estimate`, keypoints",
        size,
        lambda _: ["estimate", clips, *PICTURE, "-o", made / "fits"],
        lambda _: spoken2sign.estimate(clips, size=(256, 256)),
    )
    yield Job(
        "`dictionary build`, keypoints",
        size,
        lambda _: ["dictionary", "build", clips, *PICTURE, "--sign-language=ase", "-o", made / "asl"],
        lambda out: spoken2sign.build_dictionary(clips, out / "asl", "ase", size=(256, 256)),
    )
    yield Job("`dictionary info`", size, lambda _: ["dictionary", "info", made / "asl"])
    yield Job(
        "`dictionary review`",
        size,
        lambda out: ["dictionary", "review", made / "asl", "-o", out / "page.html"],
        lambda out: write_review(made / "asl", out / "page.html"),
    )
    yield Job("`prior`", size, lambda out: ["prior", made / "fits", "-o", out / "prior.npz"])


def with_videos(videos: list[Path]) -> Job:
    return Job(
        "`estimate`, video",
        f"{len(videos)} video" + "s" * (len(videos) > 1),
        lambda out: ["estimate", *videos, "-o", out / "fits"],
        lambda _: spoken2sign.estimate(videos),
    )


def with_checkpoints(run: Run) -> Iterator[Job]:
    words = "today we need water tomorrow you see the house".split()
    dictionary, corpus = run.required("dictionary"), run.required("corpus")
    for option, stage in (("translator", "text2gloss"), ("connector", "connector")):
        for count in (10, 1000):
            parts = {"dictionary": dictionary, option: run.required(stage)}
            yield translating(f"`translate --{option}`", words, count, ".npz", **parts)
    fits = run.required("fitting")
    yield Job("`evaluate`", "48 sentences", lambda _: ["evaluate", fits, "--run", run.folder])
    training = ["fit", "--config=segmentation/folder_ctc", f"--data.root={corpus}", "--data.size=512x512"]
    yield Job(
        "`fit`, segmentor",
        "1 epoch of 192 sentences",
        lambda out: [*training, "--trainer.max_epochs=1", f"--trainer.default_root_dir={out}"],
    )


def jobs(data: Path, work: Path, run: Path | None) -> Iterator[Job]:
    words = [gloss.lower() for gloss in spoken2sign.Signer().dictionary.glosses() if gloss.isalpha()]
    for suffix in SUFFIXES:
        for count in (10, 100 if suffix in (".mp4", ".gif") else 1000):
            yield translating(f"`translate`, `{suffix}`", words, count, suffix)
    for count in (3, 100):
        yield from with_clips(data, work, count)
    videos = sorted((data / "wlasl-originals/videos").iterdir())
    yield from map(with_videos, (videos[:1], videos))
    yield Job("`body export`", "the open body", lambda out: ["body", "export", "-o", out / "body.npz"])
    yield from with_checkpoints(Run.load(run)) if run else ()


def seconds(work: Path, action: Callable[[Path], object]) -> float:
    """With an empty keypoint cache."""
    with tempfile.TemporaryDirectory(dir=work) as folder, tempfile.TemporaryDirectory(dir=work) as cache:
        os.environ["SPOKEN2SIGN_CACHE"], start = cache, time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            action(Path(folder))
        return time.perf_counter() - start


def measure(job: Job, work: Path, is_first: bool) -> str:
    def cold(out: Path) -> None:
        command = [sys.executable, "-m", "spoken2sign", *job.arguments(out)]
        subprocess.run(command, check=True, capture_output=True)

    def through_main(out: Path) -> None:
        assert command_line(job.arguments(out)) == 0

    command, call = seconds(work, cold), job.call or through_main
    if is_first:
        seconds(work, call)
    return f"{job.size} | {command:.1f} | {seconds(work, call):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--run", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="the features whose names hold these")
    options, table = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as work:
        for job in jobs(options.data, Path(work), options.run):
            if any(word in job.feature for word in options.only):
                cells = table.setdefault(job.feature, [])
                cells.append(measure(job, Path(work), not cells))
                print(job.feature, cells[-1], file=sys.stderr, flush=True)
    print("| Feature | Small | Command | Python | Large | Command | Python |\n" + "|---" * 7 + "|")
    for feature, cells in table.items():
        print(f"| {feature} | {' | '.join([*cells, '| |'][:2])} |")


if __name__ == "__main__":
    main()
