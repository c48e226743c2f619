"""MediaPipe Holistic. `detect` gives what the models said, for the cache; `to_keypoints` cleans it up."""

import os
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from spoken2sign.errors import InputError
from spoken2sign.keypoints.faces import View, find_views, most_active
from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.holistic_cleanup import FACE_68, to_keypoints

__all__ = ["detect", "devices", "settings", "to_keypoints"]

# Nodes inside the graph, for the left and the right hand. They give the scores that Holistic hides.
HAND_NODES = [
    f"handlandmarksleftandrightcpu__handlandmarksfromposecpu_{n}__handlandmarkcpu__" for n in (1, 2)
]
MIN_HAND_SCORE = 0.1  # Holistic's own 0.5 drops blurred and edge-on hands that it has placed well


@cache
def _graph() -> Any:
    from mediapipe.python.solution_base import SolutionBase

    return SolutionBase(
        binary_graph_path="mediapipe/modules/holistic_landmark/holistic_landmark_cpu.binarypb",
        side_inputs={
            "model_complexity": 1,  # the only one inside the wheel
            "smooth_landmarks": False,  # its filter lags, and the solver smooths anyway
            "enable_segmentation": False,
            "smooth_segmentation": False,
            "refine_face_landmarks": False,
            "use_prev_landmarks": True,
        },
        calculator_params={f"{node}ThresholdingCalculator.threshold": MIN_HAND_SCORE for node in HAND_NODES},
        outputs=[
            *(
                "pose_landmarks",
                "pose_world_landmarks",
                "face_landmarks",
                "left_hand_landmarks",
                "right_hand_landmarks",
            ),
            *(
                node + name
                for node in HAND_NODES
                for name in ("hand_presence_score", "handedness", "hand_world_landmarks")
            ),
        ],
    )


def _points(found: Any, indices: Iterable[int]) -> np.ndarray:
    if found is None:
        return np.full((len(list(indices)), 3), np.nan, np.float32)
    return np.array([(p.x, p.y, p.z) for p in map(found.landmark.__getitem__, indices)], np.float32)


def _frame_arrays(found: Any) -> dict[str, Any]:
    def of_hands(name: str) -> list[Any]:
        return [getattr(found, node + name) for node in HAND_NODES]

    pose = found.pose_landmarks
    # The classifier names hands as in a mirror.
    guesses = [hand and hand.classification[0] for hand in of_hands("handedness")]
    return {
        "pose": _points(pose, range(33)),
        "pose_world": _points(found.pose_world_landmarks, range(33)),
        "visibility": [point.visibility for point in pose.landmark] if pose else np.zeros(33),
        "face": _points(found.face_landmarks, FACE_68),
        "hands": [
            _points(hand, range(21)) for hand in (found.left_hand_landmarks, found.right_hand_landmarks)
        ],
        "hands_world": [_points(hand, range(21)) for hand in of_hands("hand_world_landmarks")],
        "hand_score": [score or 0 for score in of_hands("hand_presence_score")],
        "looks_right": [(g.score if g.label == "Left" else 1 - g.score) if g else 0.5 for g in guesses],
    }


def _track(footage: Footage, view: View, every: int = 1) -> dict[str, np.ndarray]:
    graph = _graph()
    # A blank picture ends the last clip's tracking, far faster than loading the models again.
    if graph.process(np.zeros((64, 64, 3), np.uint8)).pose_landmarks:
        graph.reset()
    frames, brightest = [], np.zeros((), np.uint8)
    for number, picture in enumerate(footage.pictures(every)):
        found = _frame_arrays(graph.process(view.of(picture)))
        frames.append({name: np.asarray(value, np.float32) for name, value in found.items()})
        if number % 10 == 0:
            brightest = np.maximum(brightest, picture)
    arrays = {name: np.stack([frame[name] for frame in frames]) for name in frames[0]}
    corner, far_corner = view.crop / picture.shape[1::-1]
    for name in ("pose", "face", "hands"):  # from shares of the crop to shares of the picture
        arrays[name] *= (far_corner - corner)[[0, 1, 0]]
        arrays[name][..., :2] += corner
    # Black bars are no part of the picture, and these two show where they are.
    light = {"row_light": brightest.mean((1, 2)), "column_light": brightest.mean((0, 2))}
    return arrays | light | {"fps": np.array(footage.fps / every)}


def detect(footage: Footage, device: str = "cpu") -> dict[str, np.ndarray]:
    """Of the person who signs most."""
    views = find_views(footage)
    signer = most_active(views, footage, lambda view, every: to_keypoints(_track(footage, view, every)))
    return _track(footage, signer)


def settings() -> str:
    return "holistic-1"


def devices() -> list[str]:
    if not find_spec("mediapipe"):
        raise InputError(
            "Reading video needs MediaPipe, on Python 3.11 or 3.12: pip install 'spoken2sign[video]'"
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ["cpu"] * (cores or 1)
