"""Times `dictionary build` against keypoint detection alone, each as a command with an empty cache.

python benchmarks/building.py [--count 36] [--data ../shared/data/wlasl]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DETECT = "import sys; from spoken2sign.keypoints.clips import *; assert not analyse(find_clips(sys.argv[1:]))"


def measure(name: str, arguments: list, cache: Path) -> tuple[float, float]:
    """Seconds on the clock and of CPU, the workers' included."""
    environment, started = os.environ | {"SPOKEN2SIGN_CACHE": str(cache)}, time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    clock, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{name:28}{clock:8.1f} s{cpu:8.1f} CPU-s{usage.ru_maxrss / 1024:7.0f} MB in the largest process")
    return clock, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data/wlasl"), help="has videos/, labels.csv"
    )
    parser.add_argument("--count", type=int, default=36, help="videos, spread evenly over the table")
    options = parser.parse_args()
    header, *rows = (options.data / "labels.csv").read_text().splitlines()
    rows = rows[:: max(1, len(rows) // options.count)][: options.count]
    videos = [options.data / "videos" / row.split(",")[0] for row in rows]

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "labels.csv").write_text("\n".join([header, *rows]))
        build = [
            "-m",
            "spoken2sign",
            "dictionary",
            "build",
            options.data / "videos",
            "--sign-language",
            "ase",
        ]
        build += ["--labels", scratch / "labels.csv", "-o"]
        alone = measure(f"detection of {len(rows)} videos", ["-c", DETECT, *videos], scratch / "first cache")
        whole = measure("build", [*build, scratch / "asl"], scratch / "cache")
        measure("build with nothing changed", [*build, scratch / "asl"], scratch / "cache")
    print(f"build / detection: {whole[0] / alone[0]:.2f} on the clock, {whole[1] / alone[1]:.2f} in CPU")


if __name__ == "__main__":
    main()
