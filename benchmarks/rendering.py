"""Times the built-in renderer beside Blender Workbench, on one scene at 512x512, anti-aliased and encoded.

python benchmarks/rendering.py

Blender is found as for `--renderer blender`. Its start and first frame are left out, as is our first frame.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from spoken2sign import translate
from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.export.formats import blender_frames
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import render_frames
from spoken2sign.rendering.video import write_video

TEXT = "Hello, my name is Anna. Where is your mother? Thank you."
FPS = 25
BLENDER_FRAMES = 16


def time_frames(name: str, frames: Iterator[np.ndarray], count: int, video: Path) -> float:
    """Prints and returns the seconds a frame."""
    next(frames)
    start, cpu_start = time.perf_counter(), time.process_time()
    write_video(frames, video, FPS)
    seconds, cpu = (
        (time.perf_counter() - start) / (count - 1),
        (time.process_time() - cpu_start) / (count - 1),
    )
    print(f"{name:<28}{1000 * seconds:7.1f} ms a frame, {1 / seconds / FPS:5.2f}x real time", end="")
    print(f", {1000 * cpu:.1f} ms of CPU" if name.startswith("built-in") else "")
    return seconds


def command_seconds(output: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "spoken2sign", "translate", "Thank you.", "-o", str(output)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main(video: Path) -> None:
    body, signing = Body.load(), translate(TEXT)
    motion = signing.motion

    ours = time_frames("built-in, 512x512", render_frames(signing, body), len(motion), video)
    peaks = []
    for repeats in (1, 8):
        long = motion[list(range(len(motion))) * repeats]
        write_video(render_frames(long, body), video, motion.fps)
        peaks.append(
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB after {len(long)} frames"
        )
    try:
        some = replace(signing, motion=motion[:: len(motion) // BLENDER_FRAMES])
        frames = blender_frames(some, body, Look(), "BLENDER_WORKBENCH")
        theirs = time_frames("Blender Workbench, 512x512", frames, len(some.motion), video)
        print(f"built-in is {theirs / ours:.1f}x as fast")
    except InputError as error:
        print(error)
    frames = render_frames(motion[:100], body, Look(size=(1920, 1080)))
    time_frames("built-in, 1920x1080", frames, 100, video)
    print("peak memory:", ", ".join(peaks))
    for output in (video.with_suffix(".npz"), video):
        print(f"command line, 'Thank you.' to {output.suffix}: {command_seconds(output):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "video.mp4")
