"""Accuracy with and without 3D augmentation and the side view, on frontal clips and on turned ones.

python benchmarks/retrieval.py WLASL_MOTION [--epochs 30 --seeds 0 1 2] [any override of the config]
"""

import argparse
import time
from dataclasses import replace

from training_runs import experiment, over_seeds

SETTINGS = {"front": ([0], 0), "front+3d": ([0], 20), "both": ([0, 60], 0), "both+3d": ([0, 60], 20)}
TURNS = (20, 40)


def scores(root: str, setting: str, seed: int, options: list[str], posed: dict) -> dict[str, float]:
    """Of the last epoch. A turned score is the mean of the turns to the left and to the right."""
    angles, max_turn = SETTINGS[setting]
    views = (f"--model.views.angles={angles}", f"--model.encoder.views={len(angles)}")
    options = [f"--data.root={root}", *views, f"--model.views.max_turn={max_turn}", *options]
    with experiment("retrieval/wlasl_small", seed, *options) as run:
        run.model.posed, start = posed, time.process_time()
        found = {name.removeprefix("val/"): value for name, value in run.execute().items() if "val/" in name}
        found["CPU seconds"] = time.process_time() - start

        def turned(degrees: float) -> float:
            run.model.views = replace(run.model.views, angles=tuple(angle + degrees for angle in angles))
            return run.trainer.validate(run.model, datamodule=run.datamodule, verbose=False)[0]["val/top1"]

        return found | {f"top1 at {turn}°": (turned(turn) + turned(-turn)) / 2 for turn in TURNS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    options, overrides = parser.parse_known_args()
    overrides += [f"--trainer.{name}={options.epochs}" for name in ("max_epochs", "check_val_every_n_epoch")]
    posed: dict = {}
    for setting in options.settings:
        runs = [scores(options.root, setting, seed, overrides, posed) for seed in options.seeds]
        cells = (f"{name} {over_seeds([run[name] for run in runs], 1)}" for name in runs[0])
        print(f"{setting:9}", ", ".join(cells), flush=True)


if __name__ == "__main__":
    main()
