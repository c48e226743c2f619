"""The error of transition lengths in frames at 25 fps, with each recording held out in turn.

python benchmarks/connector.py DGS_CORPUS [--seeds 0 1 2] [--configs dgs dgs_mlp ...] [--motion DIR]

DIR holds fits of the sentences, from `spoken2sign estimate`. With it, the connectors are also scored as
`translate` runs them: on motion, and with the untrained one beside them.
"""

import argparse
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from spoken2sign.datamodules import Folder
from training_runs import experiment, over_seeds

from spoken2sign import Body, Motion
from spoken2sign.connector.distance import DistanceConnector
from spoken2sign.connector.interface import Pair
from spoken2sign.connector.joins import FPS
from spoken2sign.connector.learned import LearnedConnector

LONGEST_GAP = 9


class Unrounded(DistanceConnector):
    """Keeps the lengths that it would round."""

    def lengths(self, pairs: list) -> torch.Tensor:
        self.found: list[torch.Tensor] = []
        self.connect_all(pairs)
        return torch.cat(self.found)

    def frames_between(self, pairs: Sequence[Pair], metres: torch.Tensor) -> torch.Tensor:
        self.found.append(super().frames_between(pairs, metres))
        return self.found[-1]


def fitted_pairs(corpus: Folder, motion: Path) -> dict[str, tuple[list, torch.Tensor]]:
    """For each recording, the neighbouring signs at 25 fps, and the gaps between them."""
    found: dict[str, list] = {}
    for sample in (sample for split in corpus.splits.values() for sample in split):
        if (path := motion / f"{sample.name}.npz").exists():
            clip = Motion.load(path)
            for before, after in pairwise(sample.segments):
                if 0 <= (gap := (after[0] - before[1]) * FPS / clip.fps) <= LONGEST_GAP:
                    pair = tuple(clip[start:stop].resampled(FPS) for start, stop in (before, after))
                    found.setdefault(sample.signer, []).append((pair, gap))
    return {
        name: ([pair for pair, _ in own], torch.tensor([gap for _, gap in own]))
        for name, own in found.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--configs", nargs="*", default=["dgs", "dgs_mlp", "dgs_fixed"])
    parser.add_argument("--motion", type=Path)
    options, overrides = parser.parse_known_args()
    corpus, body = Folder(root=options.root), Body.load()
    recordings = sorted({sample.signer for split in corpus.splits.values() for sample in split})
    fitted = fitted_pairs(corpus, options.motion) if options.motion else {}
    if fitted:
        gaps = torch.cat([gaps for _, gaps in fitted.values()])
        untrained = Unrounded(body).lengths([pair for pairs, _ in fitted.values() for pair in pairs])
        errors = (float((lengths - gaps).abs().mean()) for lengths in (4, untrained))
        print("on motion, {} pairs: always 4 frames {:.3f}, untrained {:.3f}".format(len(gaps), *errors))
    prepared: dict = {}
    for config in options.configs:
        on_keypoints, on_motion = [], []
        for seed in options.seeds:
            total, count, motion_errors = 0.0, 0.0, []
            for recording in recordings:
                data = (f"--data.root={options.root}", f"--data.held_out={recording}")
                with experiment(f"connector/{config}", seed, *data, *overrides) as run:
                    run.model.found = prepared
                    last = run.execute()
                total, count = total + last["val/l1"] * last["val/pairs"], count + last["val/pairs"]
                if recording in fitted:
                    connector = LearnedConnector(run.model.network, body, True, LONGEST_GAP)
                    motion_errors.append(connector.lengths(fitted[recording][0]) - fitted[recording][1])
            on_keypoints.append(total / count)
            on_motion += [float(torch.cat(motion_errors).abs().mean())] if fitted else []
        beside = f"; on motion {over_seeds(on_motion, 3)}" if fitted else ""
        print(f"{config:17} {over_seeds(on_keypoints, 3)} over {count:.0f} pairs{beside}", flush=True)


if __name__ == "__main__":
    main()
