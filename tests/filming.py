"""Known motion, seen through a camera."""

import numpy as np
import torch

from spoken2sign.body.anatomy import HINGE_INDEX, Anatomy, hinge_radians
from spoken2sign.camera import Camera
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.motion import Motion

CAMERA = Camera((0.0, 0.0, 2.5), 1150.0, (640, 720))


def posed(body, frames, **degrees):
    """The rest pose but for these hinges. Each is a number or one per frame; `both_` sets the two sides."""
    angles = hinge_radians("rest").repeat(frames, 1)
    for name, value in degrees.items():
        for hinge in {name.replace("both_", "left_"), name.replace("both_", "right_")}:
            angles[:, HINGE_INDEX[hinge]] = torch.as_tensor(value).float().deg2rad()
    return Motion.from_pose(Anatomy(body).to_rotvecs(angles), 25.0)


def waving(body, frames=30, phase=0.0):
    """Both hands up in front, swinging, turning and closing."""
    wave = torch.sin(torch.arange(frames) / 5 + phase)
    curls = {
        f"both_{finger}{joint}_flex": 30 + 25 * wave
        for finger in ("index", "middle", "ring", "pinky")
        for joint in (1, 2)
    }
    arms = {"both_shoulder_forward": 25, "both_shoulder_inward": 5 + 10 * wave, "both_collar_forward": 8}
    return posed(
        body, frames, both_elbow_flex=105 + 15 * wave, both_wrist_pronate=60 + 20 * wave, **arms, **curls
    )


def film(body, motion, noise=1.0, seed=0, depth=False):
    points = body.keypoints(motion)
    xy = CAMERA.project(points).numpy()
    xy += np.random.default_rng(seed).normal(size=xy.shape).astype(np.float32) * noise
    away = -points[..., 2].numpy() * CAMERA.focal_px / CAMERA.position[2] if depth else None
    return Keypoints(xy, np.ones(xy.shape[:2], np.float32), CAMERA.size, motion.fps, away)


def save_clip(path, keypoints):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, np.concatenate([keypoints.xy, keypoints.confidence[..., None]], axis=-1))


def errors_mm(body, found, truth):
    """Of elbows and wrists from the shoulders' midpoint, and of fingers from their wrist."""
    error = 1000 * (body.keypoints(found) - body.keypoints(truth))
    arms = error[:, 7:11] - error[:, 5:7].mean(1, keepdim=True)
    hands = error[:, 91:].unflatten(1, (2, 21))
    return float(arms.norm(dim=-1).mean()), float((hands - hands[:, :, :1]).norm(dim=-1).mean())
