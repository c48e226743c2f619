"""Projects real signing motion through unknown cameras, fits it, and compares in 3D. Then the ablations.

python benchmarks/fitting_accuracy.py DATA [--device cuda] [--every N]

DATA is the folder that holds wlasl-motion. The learned prior sees its train split, and all scores are on val.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import torch
from projected_motion import corpus_motions, errors_mm, shoot

from spoken2sign.body.model import Body
from spoken2sign.cli.configs import config_layers, find_config
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.prior import PARTS, Prior
from spoken2sign.fitting.prior_learning import learn_prior
from spoken2sign.fitting.settings import Settings, Weights
from spoken2sign.keypoints.record import HANDS, WRISTS

CONDITIONS = {
    "clean": {"shape_spread": 0},
    "a fifth of the hands dropped": {"shape_spread": 0, "dropped": 0.2},
    "5% outliers": {"shape_spread": 0, "outliers": 0.05},
    "random bodies": {"shape_spread": 1},
}
PICTURE_BOTTOM = 340  # just above a hanging hand's wrist, as in most signing video


def cropped(shot):
    """What falls below the picture is not detected."""
    confidence = shot.keypoints.confidence * (shot.keypoints.xy[..., 1] < PICTURE_BOTTOM)
    return replace(shot, keypoints=replace(shot.keypoints, confidence=confidence))


def jitter_mm(points: list[torch.Tensor]) -> float:
    """Mean acceleration of the hands' points, per frame squared."""
    return 1000 * float(
        torch.cat([clip[:, HANDS[0].start :].diff(n=2, dim=0).norm(dim=-1) for clip in points]).mean()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--every", type=int, default=1, help="score every Nth clip")
    options = parser.parse_args()
    body, motions = Body.load(), corpus_motions(options.data, "val")[:: options.every]
    train = torch.cat([motion.pose_rotvecs for motion in corpus_motions(options.data, "train")])
    priors = {"anatomical": Prior.load(), "learned": learn_prior(dict.fromkeys(PARTS, train), body)}

    def fit(shots, **choices):
        fits = Fitter(device=options.device, **choices)([shot.keypoints for shot in shots])
        return fits, [body.keypoints(fit.motion) for fit in fits]

    print(f"{len(motions)} clips, {sum(map(len, motions))} frames. Arms / fingers, in mm.\n")
    print("| condition | anatomical prior | learned prior |\n|---|---|---|")
    shots = {}
    for name, condition in CONDITIONS.items():
        shots[name] = [shoot(motion, body, seed, **condition) for seed, motion in enumerate(motions)]
        errors = (errors_mm(fit(shots[name], prior=prior)[1], shots[name]) for prior in priors.values())
        print(f"| {name} |", " | ".join("{:.1f} / {:.1f}".format(*pair) for pair in errors), "|", flush=True)

    plain = config_layers(find_config("fitting/smplify_x"))[-1]["model"]["init_args"]
    ablations = {
        "SMPLSign-X": {},
        "SMPLify-X's terms": {"weights": Weights(**plain["weights"]), "settings": Settings(search=False)},
        **{f"no {term}": {"weights": Weights(**{term: 0})} for term in ("unseen", "upright", "smooth")},
        "no search": {"settings": Settings(search=False)},
    }
    hard = [cropped(shot) for shot in shots["a fifth of the hands dropped"]]
    print(
        "\n| fit | seen arms | fingers | jitter | unseen wrists | lean (degrees) |\n|---|---|---|---|---|---|"
    )
    hidden = torch.cat([torch.from_numpy(shot.keypoints.confidence[:, WRISTS] == 0) for shot in hard])
    for name, choices in ablations.items():
        fits, points = fit(hard, **choices)
        error = torch.cat(points) - torch.cat([shot.truth for shot in hard])
        unseen = 1000 * (error[:, WRISTS] - error[:, 5:7].mean(1, keepdim=True)).norm(dim=-1)[hidden].mean()
        spine = torch.cat([clip[:, 5:7].mean(1) - clip[:, 11:13].mean(1) for clip in points])
        true_spine = torch.cat([shot.truth[:, 5:7].mean(1) - shot.truth[:, 11:13].mean(1) for shot in hard])
        lean = torch.cosine_similarity(spine, true_spine).clamp(max=1).acos().rad2deg().mean()
        cells = (*errors_mm(points, hard, ~hidden), jitter_mm(points), unseen, lean)
        print(f"| {name} |", " | ".join(f"{cell:.1f}" for cell in cells), "|", flush=True)
    print(f"The true motion's jitter is {jitter_mm([shot.truth for shot in hard]):.1f}.")

    clips = [shot.keypoints for shot in shots["clean"]]
    together = fit(shots["clean"])[1]
    alone = [body.keypoints(Fitter()([clip])[0].motion) for clip in clips[:20]]
    apart = torch.stack([(a - b).norm(dim=-1).max() for a, b in zip(alone, together, strict=False)]) * 1000
    print(f"\nAlone on the CPU against batched on {options.device}, the farthest point of each of 20 clips:")
    print(f"median {apart.median():.3f} mm, most {apart.max():.3f} mm")
    if options.device.type == "cuda":
        fitter = Fitter(device=options.device)
        for many in (clips, clips * 10):
            fitter(many)
            frames, start = sum(map(len, many)), time.perf_counter()
            fitter(many)
            rate, memory = frames / (time.perf_counter() - start), torch.cuda.max_memory_allocated() / 1e9
            print(f"{torch.cuda.get_device_name()}, {frames:,} frames: {rate:,.0f} a second, {memory:.1f} GB")


if __name__ == "__main__":
    main()
