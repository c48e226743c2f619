"""Times the fitter beside two other ways of solving, on the same clips, and over clips of growing length.

python benchmarks/fitting_speed.py DATA [--threads N]

DATA is the folder that holds wlasl-motion. Both baselines pose the whole mesh with the `smplx` package,
start from the usual pose, and get our priors, limits and smoothness. They have no face or collision term.
"""

import argparse
import contextlib
import multiprocessing
import re
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import roma
import smplx
import torch
from projected_motion import Shot, corpus_motions, errors_mm, shoot

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.export import export_body
from spoken2sign.body.layout import COCO_IN_SMPLX
from spoken2sign.fitting import pose_terms
from spoken2sign.fitting.costs import geman_mcclure, total_energy
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.picture_terms import ALL_POINTS, SPREAD, project
from spoken2sign.fitting.state import ANGLES, CAMERA, ORIENTATION, SHAPE, SLIDE, by_column, part
from spoken2sign.motion import FILE_JOINTS, Motion

# The authors' five stages: the pose prior's weight relative to the last stage's, and the hands' weight.
AUTHORS_STAGES = [(7143, 0), (7143, 0), (144, 0), (1, 0.0025), (1, 1)]


@cache
def smplx_model(frames: int) -> smplx.SMPLX:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(None):
        export_body(path := f"{folder}/SMPLX_NEUTRAL.npz")
        model = smplx.SMPLX(
            path, use_pca=False, flat_hand_mean=True, use_face_contour=True, batch_size=frames
        )
    return model.requires_grad_(False)


class ThroughTheMesh:
    def __init__(self, fitter: Fitter, shot: Shot) -> None:
        self.fitter, self.anatomy = fitter, Anatomy(fitter.body)
        self.evidence = fitter.evidence([shot.keypoints])
        self.start = fitter.start(self.evidence)
        self.model = smplx_model(len(self.start))
        self.smoothness = pose_terms.smoothness(fitter.whole_rig, 1.0)
        self.weigh(1, 1)

    def weigh(self, prior: float, hands: float) -> None:
        fitter = self.fitter
        self.priors = pose_terms.PoseTerms(
            fitter.whole_rig,
            self.evidence,
            fitter.prior,
            replace(fitter.weights, pose=prior),
            torch.full((len(self.start),), 0.3),
        )
        self.weight = self.evidence.confidence.clone()
        self.weight[:, 91:] *= hands

    def points(self, state: torch.Tensor) -> torch.Tensor:
        pose = self.anatomy.to_rotvecs(part(state, ANGLES))
        arrays = {name: pose[:, joints].flatten(1) for name, joints in FILE_JOINTS.items()}
        arrays["global_orient"] = roma.euler_to_rotvec("YXZ", part(state, ORIENTATION))
        return self.model(**arrays, betas=part(state, SHAPE), transl=part(state, SLIDE)).joints[
            :, COCO_IN_SMPLX
        ]

    def energy(self, state: torch.Tensor) -> torch.Tensor:
        misfit = (project(self.points(state), state)[0] - self.evidence.points[..., :2]) / SPREAD[:, None]
        energy = (self.weight[..., None] * geman_mcclure(misfit, 16.0))[:, ALL_POINTS].sum()
        priors = self.priors(
            SimpleNamespace(state=state, rig=self.fitter.whole_rig), torch.arange(len(state))
        )
        smoothness = self.smoothness.energy(state[:, : SLIDE.stop], self.evidence.timeline)
        return energy + total_energy(priors) + smoothness


def adam(fitter: Fitter, shot: Shot) -> torch.Tensor:
    problem = ThroughTheMesh(fitter, shot)
    pace = by_column((ANGLES, 1.0), (SLIDE, 0.02), (ORIENTATION, 0.1), (SHAPE, 1.0), (CAMERA, 0.1))
    own = torch.zeros(len(problem.start), SLIDE.stop, requires_grad=True)
    shared = torch.zeros(1, len(pace) - SLIDE.stop, requires_grad=True)
    optimiser = torch.optim.Adam([own, shared], lr=0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 300)
    for _ in range(300):
        state = problem.start + pace * torch.cat([own, shared.expand(len(own), -1)], dim=1)
        optimiser.zero_grad()
        problem.energy(state).backward()
        optimiser.step(), schedule.step()
    return problem.points(state).detach()


def staged_lbfgs(fitter: Fitter, shot: Shot) -> None:
    """One frame, by the authors' schedule: up to 90 steps of 90 iterations a stage, to within 1e-9."""
    problem = ThroughTheMesh(fitter, shot)
    state = problem.start.clone().requires_grad_()
    for prior, hands in AUTHORS_STAGES:
        problem.weigh(prior, hands)
        optimiser = torch.optim.LBFGS(
            [state], max_iter=90, tolerance_grad=1e-9, line_search_fn="strong_wolfe"
        )

        def evaluate(optimiser=optimiser):
            optimiser.zero_grad()
            (energy := problem.energy(state)).backward()
            return energy.detach()

        before = float("inf")
        for _ in range(90):
            energy = float(optimiser.step(evaluate))
            if abs(before - energy) <= 1e-9 * max(abs(energy), 1):
                break
            before = energy


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def by_length(data: Path, frames: int, threads: int) -> None:
    """15,000 frames in all, in a process of its own so that its memory can be read."""
    torch.set_num_threads(threads)
    fitter = Fitter()
    whole = Motion.concatenate(corpus_motions(data, "val") * 2)[:15_000]
    parts = [
        shoot(whole[first : first + 300], fitter.body, 0, 0).keypoints for first in range(0, len(whole), 300)
    ]
    xy, confidence = (
        torch.cat([torch.from_numpy(getattr(p, name)) for p in parts]).numpy()
        for name in ("xy", "confidence")
    )
    keypoints = replace(parts[0], xy=xy, confidence=confidence)
    clips = [keypoints[first : first + frames] for first in range(0, len(keypoints), frames)]
    _, seconds = timed(lambda: fitter(clips))
    # getrusage would report the parent's peak, which a child inherits.
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6
    print(f"| {frames:,} | {len(keypoints) / seconds:.0f} | {peak:.2f} GB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--adam-clips", type=int, default=3)
    parser.add_argument("--lbfgs-frames", type=int, default=3)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    fitter, for_autograd = Fitter(), Fitter()  # the first one's tables are made in inference mode
    motions = corpus_motions(options.data, "val")
    shots = [shoot(motion, fitter.body, seed, 0) for seed, motion in enumerate(motions)]
    few = shots[:: len(shots) // options.adam_clips][: options.adam_clips]
    single = [replace(shot, keypoints=shot.keypoints[10:11]) for shot in shots[: options.lbfgs_frames]]
    fitter([shots[1].keypoints])
    for shot in (*few, *single):  # loading is not timed
        smplx_model(len(shot.keypoints))

    def ours(clips):
        return [fitter.body.keypoints(fit.motion) for fit in clips]

    frames = sum(len(shot.truth) for shot in few)
    fits, our_seconds = timed(lambda: fitter([shot.keypoints for shot in few]))
    _, corpus_seconds = timed(lambda: fitter([shot.keypoints for shot in shots[:64]]))
    found, adam_seconds = timed(lambda: [adam(for_autograd, shot) for shot in few])
    _, lbfgs_seconds = timed(lambda: [staged_lbfgs(for_autograd, shot) for shot in single])
    adam_fps, lbfgs_fps = frames / adam_seconds, len(single) / lbfgs_seconds
    print(f"{options.threads} thread(s)\n")
    print("| solver | frames/s | × Adam | × L-BFGS | arms, fingers (mm) |\n|---|---|---|---|---|")
    for name, fps, errors in [
        (f"ours, the same {len(few)} clips", frames / our_seconds, errors_mm(ours(fits), few)),
        ("ours, 64 clips", sum(len(shot.truth) for shot in shots[:64]) / corpus_seconds, ()),
        (f"whole-clip Adam, {frames} frames", adam_fps, errors_mm(found, few)),
        (f"staged L-BFGS, {len(single)} frames", lbfgs_fps, ()),
    ]:
        cells = ", ".join(f"{error:.1f}" for error in errors)
        print(f"| {name} | {fps:.3g} | {fps / adam_fps:.3g} | {fps / lbfgs_fps:,.0f} | {cells} |", flush=True)

    print("\n| frames in a clip | frames/s | peak memory |\n|---|---|---|", flush=True)
    for length in (30, 15_000):
        process = multiprocessing.get_context("spawn").Process(
            target=by_length, args=(options.data, length, options.threads)
        )
        process.start(), process.join()


if __name__ == "__main__":
    main()
