"""Real signing motion seen by made-up cameras, so that a fit can be compared with the truth."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from spoken2sign.datamodules.signavatars import signavatars_motion

from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.keypoints.record import ELBOWS, HANDS, SHOULDERS, WRISTS, Keypoints
from spoken2sign.motion import Motion

SHOULDER_WIDTH_PX = 158
PICTURE = (512, 512)


@dataclass(frozen=True)
class Shot:
    keypoints: Keypoints
    truth: torch.Tensor  # (frames, 133, 3), metres
    camera: Camera


def corpus_motions(data: Path, split: str) -> list[Motion]:
    folder = data / "wlasl-motion"
    with (folder / "labels.csv").open() as file:
        names = [row["name"] for row in csv.DictReader(file) if row["split"] == split]
    arrays = np.load(folder / "smplx.npz")
    return [signavatars_motion(arrays[name]) for name in names]


def shoot(
    motion: Motion, body: Body, seed: int, shape_spread: float = 1, dropped: float = 0, outliers: float = 0
) -> Shot:
    """A random body, 1.5 to 5 m from the camera, with 2 px of noise. Hips and legs are not seen."""
    random = np.random.default_rng(seed)
    betas = torch.from_numpy(random.normal(size=10) * shape_spread).float()
    truth = body.keypoints(replace(motion, betas=betas))
    shoulders = truth[:, SHOULDERS].mean(0)
    distance = random.uniform(1.5, 5)
    position = shoulders.mean(0).numpy() + [*random.uniform(-0.1, 0.1, 2) - [0, 0.1], distance]
    focal_px = SHOULDER_WIDTH_PX * distance / float((shoulders[0] - shoulders[1]).norm())
    camera = Camera(tuple(position.tolist()), focal_px, PICTURE)
    xy = camera.project(truth).numpy() + random.normal(size=(len(motion), 133, 2)) * 2
    confidence = np.ones(xy.shape[:2], dtype=np.float32)
    confidence[:, 11:23] = 0
    for hand in HANDS:
        while (confidence[:, hand.start] == 0).mean() < dropped:
            start = random.integers(len(motion))
            confidence[start : start + random.integers(2, 7), hand] = 0
    wild = random.random(confidence.shape) < outliers
    xy[wild] += random.normal(size=(wild.sum(), 2)) * 50
    xy[confidence == 0] = 0
    return Shot(Keypoints(xy.astype(np.float32), confidence, PICTURE, motion.fps), truth, camera)


def errors_mm(
    found: list[torch.Tensor], shots: list[Shot], scored: torch.Tensor | slice = slice(None)
) -> tuple[float, float]:
    """Mean error of elbows and wrists from the shoulders' midpoint, and of fingers from their wrist.

    `scored` picks limbs, by frame and side.
    """
    error = torch.cat(found) - torch.cat([shot.truth for shot in shots])
    arms = torch.stack([error[:, ELBOWS], error[:, WRISTS]], dim=2)
    arms = arms - error[:, None, SHOULDERS].mean(2, keepdim=True)
    fingers = torch.stack([error[:, hand][:, 1:] - error[:, hand][:, :1] for hand in HANDS], dim=1)
    return tuple(1000 * float(part[scored].norm(dim=-1).mean()) for part in (arms, fingers))
