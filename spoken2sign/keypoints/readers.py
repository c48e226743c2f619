"""Keypoints that other tools wrote: arrays, OpenPose folders, mmpose's JSON and `.pose` files."""

import json
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
lazy from pose_format import Pose

from spoken2sign.errors import InputError
from spoken2sign.files import open_npz
from spoken2sign.keypoints.footage import DEFAULT_FPS, check_length, visible_files
from spoken2sign.keypoints.holistic.cleanup import FACE_68, POSE_23
from spoken2sign.keypoints.people import follow_signer, shoulder_centre, shoulder_width
from spoken2sign.keypoints.pickles import load_pickle
from spoken2sign.keypoints.record import FACE, HANDS, POINT_COUNT, SHOULDERS, Keypoints

Size = tuple[int, int]

OUTSIDE_CONFIDENCE = 0.3  # at most, for a point beyond the picture
HAND_DEPTH = 0.5  # a signing hand's usual spread in depth, over its spread in the picture
BODY_DEPTH = 0.22  # Holistic overstates the depth of the body against that of the hands
# OpenPose's BODY_25 and COCO bodies at our first points, by how many points they have.
OPENPOSE_BODIES = {
    25: [0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11, 19, 20, 21, 22, 23, 24],
    18: [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10],
}
OPENPOSE_135 = [*range(17), *range(19, 25), *range(65, 133), 9, *range(25, 45), 10, *range(45, 65)]
OPENPOSE_PARTS = {
    "face_keypoints_2d": FACE,
    "hand_left_keypoints_2d": HANDS[0],
    "hand_right_keypoints_2d": HANDS[1],
}
HOLISTIC_POSE_NAMES = {0: "NOSE", 2: "LEFT_EYE", 5: "RIGHT_EYE", 7: "LEFT_EAR", 8: "RIGHT_EAR"} | {
    first + offset: f"{side}_{part}"
    for first, part in {11: "SHOULDER", 13: "ELBOW", 15: "WRIST", 23: "HIP", 25: "KNEE", 27: "ANKLE"}.items()
    for offset, side in enumerate(("LEFT", "RIGHT"))
}


@contextmanager
def _reading(path: object, what: str) -> Iterator[None]:
    try:
        yield
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        EOFError,
        NotImplementedError,
        MemoryError,
        RecursionError,
        struct.error,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path} is not {what}, or is damaged: {error}. Export it again.") from error


def archive(path: Path) -> Mapping[str, Any]:
    """The entries of a `.npz` or a keypoint pickle. The last one stays open, since a corpus is one file."""
    return _archive(path, path.stat().st_mtime_ns, path.stat().st_size, os.getpid())


@lru_cache(maxsize=1)
def _archive(path: Path, *_stamp: int) -> Mapping[str, Any]:
    if path.suffix.lower() == ".npz":
        with open_npz(path, "a file of keypoint arrays"):
            return np.load(path)
    entries = load_pickle(path)
    if not isinstance(entries, dict):
        raise InputError(
            f"{path} holds no keypoints. It must map each clip's name to a (frames, 133, 3) array."
        )
    return {
        str(name): entry.get("keypoints") if isinstance(entry, dict) else entry
        for name, entry in entries.items()
    }


def load_array(path: Path, entry: str | None) -> np.ndarray:
    with _reading(path, "a file of keypoint arrays"):
        if entry is None:
            return np.asarray(np.lib.format.open_memmap(path, "r"))
        return np.asarray(archive(path)[entry])


def array_to_keypoints(
    array: np.ndarray, name: object, size: Size | None, fps: float | None, depth: np.ndarray | None = None
) -> Keypoints:
    """From (x, y, confidence) or (x, y), in pixels or as shares of the picture."""
    if (
        array.dtype.kind not in "iuf"
        or array.shape[1:] not in ((POINT_COUNT, 2), (POINT_COUNT, 3))
        or not len(array)
    ):
        raise InputError(
            f"{name} has shape {array.shape} and type {array.dtype}. "
            "Give numbers of shape (frames, 133, 3): x, y and confidence of the COCO-WholeBody points."
        )
    fps = fps or DEFAULT_FPS
    check_length(name, len(array) / fps)
    array = array.astype(np.float32)
    seen = np.isfinite(array[..., :2]).all(-1) & array[..., :2].any(-1)
    xy, confidence = np.where(seen[..., None], array[..., :2], 0), _confidence(array, seen, name)
    if not (width := shoulder_width(xy, confidence)):
        return Keypoints(xy, confidence, size or (1, 1), fps)
    centre = shoulder_centre(xy, confidence)
    if width < 1 and (centre > 0.05).all() and (centre < 1).all():
        if size is None:
            raise InputError(
                f"{name} has coordinates from 0 to 1, so its proportions are unknown. "
                "Give the picture's size, such as --size 1280x720."
            )
        xy = xy * np.array(size, np.float32)
    elif width < 8 or (centre <= 0).any():  # centred on the signer, as pose-format normalises
        size, scale = (512, 512), 160 / width
        xy, depth = (xy - centre) * scale + 256, None if depth is None else depth * scale
    elif size and (centre > size).any():
        raise InputError(
            f"{name} has its signer outside a picture of {size[0]}x{size[1]}. Give the right --size, or none."
        )
    if size is None:  # the camera is taken to point at the signer
        return Keypoints(xy, confidence, (int(2 * centre[0]) + 1, int(2 * centre[1]) + 1), fps, depth)
    inside = ((xy >= 0) & (xy <= size)).all(-1)
    return Keypoints(
        xy, np.where(inside, confidence, confidence.clip(max=OUTSIDE_CONFIDENCE)), size, fps, depth
    )


def _confidence(array: np.ndarray, seen: np.ndarray, name: object) -> np.ndarray:
    scores = np.nan_to_num(array[..., 2], posinf=0, neginf=0) * seen if array.shape[-1] == 3 else np.zeros(1)
    if not scores.any():
        return seen.astype(np.float32)
    if ((scores < -0.02) & (scores != -1)).sum() > 0.1 * seen.sum():
        raise InputError(
            f"The third value of the points in {name} is often negative, so it is no confidence. "
            "Save x and y alone, or x, y and confidence."
        )
    # Some estimators score up to 10 or 100.
    usual = float(np.percentile(scores[seen], 90))
    return (scores / usual if usual > 1.5 else scores).clip(0, 1)


def _openpose_person(parts: Mapping[str, Any]) -> np.ndarray:
    """From OpenPose's parts, with any leading dimensions, each (points, 3)."""
    body = parts["pose_keypoints_2d"]
    if body.shape[-2] == 135:
        return body[..., OPENPOSE_135, :]
    if body.shape[-2] not in OPENPOSE_BODIES:
        raise ValueError(f"its body has {body.shape[-2]} points, not 18, 25 or 135")
    person, order = np.zeros((*body.shape[:-2], POINT_COUNT, 3), np.float32), OPENPOSE_BODIES[body.shape[-2]]
    person[..., : len(order), :] = body[..., order, :]
    for part, points in OPENPOSE_PARTS.items():
        if part in parts and parts[part].size:
            person[..., points, :] = parts[part][..., : points.stop - points.start, :]
    return person


def _known(person: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(person).all(-1, keepdims=True), person, 0)


def openpose_files(folder: Path) -> list[Path]:
    return [path for path in visible_files(folder, {".json"}) if path.stem.lower().endswith("_keypoints")]


def read_openpose(folder: Path, size: Size | None, fps: float | None) -> Keypoints:
    frames: dict[int, list[np.ndarray]] = {}
    for count, path in enumerate(openpose_files(folder)):
        # A frame whose file is missing stays a gap, so that the rest keep their times.
        digits = re.search(r"(\d*)_keypoints$", path.stem, re.IGNORECASE)
        number = int(digits[1]) if digits and digits[1] else count
        if number in frames:
            raise InputError(
                f"{folder} holds frame {number} twice. Give each clip's OpenPose files their own folder."
            )
        with _reading(path, "OpenPose's JSON"):
            frames[number] = [
                _known(
                    _openpose_person(
                        {
                            part: np.array(values, np.float32).reshape(-1, 3)
                            for part, values in person.items()
                            if part.endswith("_2d")
                        }
                    )
                )
                for person in json.loads(path.read_bytes())["people"]
            ]
    return _numbered_frames(frames, folder, size, fps)


def read_mmpose(path: Path, size: Size | None, fps: float | None) -> Keypoints:
    """What mmpose's inferencer (a list of frames) or its demo scripts (`instance_info`) save for a video."""
    with _reading(path, "mmpose's JSON of a video"):
        content = json.loads(path.read_bytes())
        frames = {}
        for count, frame in enumerate(content["instance_info"] if isinstance(content, dict) else content):
            frame = frame if isinstance(frame, dict) else {"instances": frame}
            frames[int(frame.get("frame_id", count))] = [
                _mmpose_person(person) for person in frame["instances"]
            ]
    return _numbered_frames(frames, path, size, fps)


def _mmpose_person(person: Mapping[str, Any]) -> np.ndarray:
    points = np.array(person["keypoints"], np.float32)
    if len(points) != POINT_COUNT:
        raise ValueError(f"it has {len(points)} points a person, and a whole-body model gives {POINT_COUNT}")
    if points.shape[1] == 2:
        points = np.column_stack(
            [points, np.array(person.get("keypoint_scores", np.ones(POINT_COUNT)), np.float32)]
        )
    return _known(points.reshape(POINT_COUNT, 3))


def _numbered_frames(
    frames: Mapping[int, list[np.ndarray]], path: Path, size: Size | None, fps: float | None
) -> Keypoints:
    numbers = range(min(frames, default=0), max(frames, default=0) + 1)
    check_length(path, len(numbers) / (fps or DEFAULT_FPS))
    signer = follow_signer([frames.get(number, []) for number in numbers], fps or DEFAULT_FPS)
    return array_to_keypoints(signer, path, size, fps)


def read_pose(path: Path, size: Size | None, fps: float | None) -> Keypoints:
    """A `pose-format` file of Holistic, OpenPose or COCO-WholeBody points. Its own size and rate win."""
    with _reading(path, "a .pose file of Holistic, OpenPose or COCO-WholeBody points"):
        pose = Pose.read(path.read_bytes())
        data, dimensions = np.ma.getdata(pose.body.data), pose.header.dimensions
        points = np.concatenate(
            [data[..., :2], np.asarray(pose.body.confidence)[..., None], data[..., 2:3]], -1
        )
        parts, names, start = {}, {}, 0
        for component in pose.header.components:
            parts[component.name] = points[:, :, start : start + len(component.points)]
            names[component.name], start = component.points, start + len(component.points)
        if "POSE_LANDMARKS" in parts:
            people = _holistic_people(parts, names)
        elif "pose_keypoints_2d" in parts or start == 135:
            parts = parts if start != 135 else {"pose_keypoints_2d": points}
            people = _openpose_person({name: part[..., :3] for name, part in parts.items()})
        elif start == POINT_COUNT:
            people = points[..., :3]
        else:
            raise ValueError(f"its parts are {', '.join(parts)}")
        fps = float(pose.body.fps) if 0 < pose.body.fps < np.inf else fps
    size = (dimensions.width, dimensions.height) if min(dimensions.width, dimensions.height) > 1 else size
    people = _known(people)
    if people.shape[1] != 1:
        return array_to_keypoints(follow_signer(list(people[..., :3]), fps or DEFAULT_FPS), path, size, fps)
    return array_to_keypoints(people[:, 0, :, :3], path, size, fps, _holistic_depth(people[:, 0]))


def _holistic_people(parts: Mapping[str, np.ndarray], names: Mapping[str, list[str]]) -> np.ndarray:
    """By the points' names, since lexicons often keep only some of them."""
    body = parts["POSE_LANDMARKS"]
    people: np.ndarray = np.zeros((*body.shape[:2], POINT_COUNT, body.shape[-1]), np.float32)
    wanted = [
        (point, "POSE_LANDMARKS", HOLISTIC_POSE_NAMES.get(landmark, ""))
        for point, landmark in enumerate(POSE_23)
    ]
    wanted += [(FACE.start + point, "FACE_LANDMARKS", str(vertex)) for point, vertex in enumerate(FACE_68)]
    for point, part, name in wanted:
        if name in names.get(part, ()):
            people[:, :, point] = parts[part][:, :, names[part].index(name)]
    for hand, part in zip(HANDS, ("LEFT_HAND_LANDMARKS", "RIGHT_HAND_LANDMARKS"), strict=True):
        if part in parts:
            people[:, :, hand] = parts[part]
    return people


def _holistic_depth(points: np.ndarray) -> np.ndarray | None:
    """Writers scale Holistic's depth in different ways, so the usual depth of a hand gives the scale."""
    if points.shape[-1] < 4:
        return None
    hands = np.concatenate([points[(points[:, hand, 2] > 0).all(1), hand] for hand in HANDS])
    if not len(hands) or not (spread := np.median(hands[..., 3].std(1))):
        return None
    depth = points[..., 3] * HAND_DEPTH * np.median(np.sqrt(hands[..., :2].var(1).sum(-1))) / spread
    depth[:, : FACE.start] = (
        depth[:, : FACE.start] - depth[:, SHOULDERS].mean(1, keepdims=True)
    ) * BODY_DEPTH
    for part in (FACE, *HANDS):
        depth[:, part] -= depth[:, part].mean(1, keepdims=True)
    return depth * (points[..., 2] > 0)
