"""MediaPipe Holistic. `detect` gives what the models said, for the cache; `to_keypoints` cleans it up.

The models run without the `mediapipe` package, which sends usage figures to Google and has no switch for it.
"""

import os
from importlib.util import find_spec

import numpy as np

from spoken2sign.errors import InputError
from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.holistic.cleanup import FACE_68, to_keypoints
from spoken2sign.keypoints.holistic.faces import View, find_views, most_active
from spoken2sign.keypoints.holistic.regions import as_xy
from spoken2sign.keypoints.holistic.tracking import Tracker
from spoken2sign.keypoints.holistic.weights import has_models, models_folder

__all__ = ["detect", "devices", "settings", "to_keypoints"]

UNSEEN = complex(np.nan, np.nan)


def _frame_arrays(seen: Tracker) -> dict[str, np.ndarray]:
    pose, face = seen.pose, seen.face
    return {
        "pose": pose.points if pose else np.full(33, UNSEEN),
        "pose_world": pose.metric if pose else np.full((33, 3), np.nan),
        "visibility": pose.visibility if pose else np.zeros(33),
        "face": face.points[FACE_68] if face else np.full(68, UNSEEN),
        "face_depth": face.depth[FACE_68] if face else np.full(68, np.nan),
        "hands": np.array([hand.points if hand else np.full(21, UNSEEN) for hand in seen.hands]),
        "hands_world": np.array([hand.metric if hand else np.full((21, 3), np.nan) for hand in seen.hands]),
        "hand_score": np.array([hand.score if hand else 0 for hand in seen.hands]),
        "looks_right": np.array([hand.looks_right if hand else 0.5 for hand in seen.hands]),
    }


def _track(footage: Footage, view: View, every: int = 1) -> dict[str, np.ndarray]:
    tracker, frames, brightest = Tracker(), [], np.zeros((), np.uint8)
    for number, picture in enumerate(footage.pictures(every)):
        tracker.see(view.of(picture))
        frames.append(_frame_arrays(tracker))
        if number % 10 == 0:
            brightest = np.maximum(brightest, picture)
    arrays = {name: np.stack([frame[name] for frame in frames]) for name in frames[0]}
    for name in ("pose", "face", "hands"):
        arrays[name] = as_xy(arrays[name]) + view.crop[0]
    # Black bars are no part of the picture, and these two show where they are.
    arrays |= {"row_light": brightest.mean((1, 2)), "column_light": brightest.mean((0, 2))}
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    return arrays | {"fps": np.array(footage.fps / every)}


def detect(footage: Footage, device: str = "cpu") -> dict[str, np.ndarray]:
    """Of the person who signs most."""
    views = find_views(footage)
    signer = most_active(views, footage, lambda view, every: to_keypoints(_track(footage, view, every)))
    return _track(footage, signer)


def settings() -> str:
    return "holistic-2"


def devices() -> list[str]:
    if not (find_spec("openvino") and find_spec("cv2")):
        raise InputError("Reading video needs the video extra: pip install 'spoken2sign[video]'")
    if not has_models():
        raise InputError(f"MediaPipe's models are not in {models_folder()}. Run `spoken2sign download` once.")
    return ["cpu"] * (os.process_cpu_count() or 1)
