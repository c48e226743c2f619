"""Clips of signing, of every kind that can be read, and their keypoints."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Literal

from spoken2sign.errors import InputError
from spoken2sign.keypoints import readers
from spoken2sign.keypoints.cache import file_digest
from spoken2sign.keypoints.estimators import Job, cache_file, load_estimator, read_cached, run_jobs
from spoken2sign.keypoints.footage import (
    DEFAULT_FPS,
    MAX_SIDE,
    PICTURE_SUFFIXES,
    VIDEO_SUFFIXES,
    Footage,
    Picture,
    visible_files,
)
from spoken2sign.keypoints.people import shoulder_width
from spoken2sign.keypoints.progress import track
from spoken2sign.keypoints.record import POINT_COUNT, Keypoints

Kind = Literal["video", "frames", "openpose", "mmpose", "pose", "array"]
Span = tuple[float, float | None]  # from this second to that one, or to the end

ARCHIVE_SUFFIXES = {".npz", ".pkl", ".pickle", ".gz"}
FILE_KINDS: dict[str, Kind] = {".json": "mmpose", ".pose": "pose", ".npy": "array"}
FILE_KINDS |= dict.fromkeys(VIDEO_SUFFIXES, "video")
KINDS_IN_WORDS = "videos, folders of frames, .pose files, OpenPose folders, mmpose's JSON or keypoint arrays"
_READERS = {"openpose": readers.read_openpose, "mmpose": readers.read_mmpose, "pose": readers.read_pose}


@dataclass(frozen=True)
class Clip:
    name: str  # unique among the clips found together, and safe as a relative file name
    path: Path
    kind: Kind
    entry: str | None = None  # its name within a .npz or pickle
    size: tuple[int, int] | None = None  # of the picture, for keypoints that do not record it
    fps: float | None = None  # for clips that do not record it
    span: Span | None = None  # only this part of it

    @cached_property
    def fingerprint(self) -> str:
        """Changes when the content or the way of reading it does."""
        options = {"video": (), "frames": (self.fps,)}.get(self.kind, (self.size, self.fps))
        return hashlib.sha256(repr((self._content, options, self.span)).encode()).hexdigest()[:32]

    @cached_property
    def frame_count(self) -> int:
        """An estimate that needs no analysis; 1 for a clip that cannot be read."""
        try:
            if self.has_pictures:
                footage = Footage.open(self.path, self.fps)
                count, fps = footage.frame_count, footage.fps
            elif self.kind == "array":
                count, fps = sum(readers.load_array(self.path, self.entry).shape[:1]), self.fps or DEFAULT_FPS
            else:
                keypoints = _READERS[self.kind](self.path, self.size, self.fps)
                count, fps = len(keypoints), keypoints.fps
        except InputError, OSError:
            return 1
        return max(1, len(range(count)[frames_of(self.span, fps)]))

    @property
    def has_pictures(self) -> bool:
        return self.kind in ("video", "frames")

    def is_analysed(self, estimator: str = "mediapipe") -> bool:
        """Whether `keypoints` can answer without running the estimator."""
        return not self.has_pictures or self._job(estimator).cache_file.exists()

    def keypoints(self, estimator: str = "mediapipe", device: str = "cpu") -> Keypoints:
        try:
            whole = self._estimated(estimator, device) if self.has_pictures else self._read()
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}. Check the file.") from error
        keypoints = whole[frames_of(self.span, whole.fps)]
        if not len(keypoints):
            raise InputError(
                f"{self} lasts {len(whole) / whole.fps:.2f} seconds, so it has no frame between the "
                "start and the end. Give both in seconds."
            )
        if not shoulder_width(keypoints.xy, keypoints.confidence):
            raise InputError(f"No signer was found in {self}. The head and both shoulders must be in view.")
        return keypoints

    def pictures(self) -> Iterator[Picture] | None:
        """RGB frames, one for each frame of the keypoints."""
        if not self.has_pictures:
            return None
        footage = Footage.open(self.path, self.fps)
        frames = frames_of(self.span, footage.fps)
        return islice(
            footage.pictures(first=frames.start),
            None if frames.stop is None else max(0, frames.stop - frames.start),
        )

    def __str__(self) -> str:
        return str(self.path) if self.entry is None else f"{self.entry!r} in {self.path}"

    @cached_property
    def _content(self) -> str:
        try:
            if self.entry is not None:
                array = readers.load_array(self.path, self.entry)
                return hashlib.sha256(repr(array.shape).encode() + array.tobytes()).hexdigest()[:32]
            if not self.path.is_dir():
                return file_digest(self.path)
            files = visible_files(self.path, PICTURE_SUFFIXES if self.has_pictures else {".json"})
            return hashlib.sha256("".join(map(file_digest, files)).encode()).hexdigest()[:32]
        except InputError, OSError:
            return f"unreadable-{os.urandom(8).hex()}"  # `keypoints` says why

    def _job(self, estimator: str) -> Job:
        rate = f"-{self.fps:g}" if self.kind == "frames" and self.fps else ""
        return Job(self.path, self.fps, cache_file(estimator, self._content + rate))

    def _estimated(self, estimator: str, device: str) -> Keypoints:
        job = self._job(estimator)
        if (keypoints := read_cached(estimator, job.cache_file)) is None:
            load_estimator(estimator).devices()
            [(_, error)] = run_jobs([job], estimator, [device])
            if (keypoints := read_cached(estimator, job.cache_file)) is None:
                raise error or InputError(f"The keypoints that were found in {self} cannot be used.")
        return keypoints

    def _read(self) -> Keypoints:
        if self.kind == "array":
            return readers.array_to_keypoints(
                readers.load_array(self.path, self.entry), self, self.size, self.fps
            )
        return _READERS[self.kind](self.path, self.size, self.fps)


def frames_of(span: Span | None, fps: float) -> slice:
    start, end = span or (0, None)
    return slice(round(start * fps), None if end is None else round(end * fps))


def parse_size(text: str) -> tuple[int, int]:
    """From `WIDTHxHEIGHT`, as `--size` takes it."""
    if not (found := re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)):
        raise InputError(f"The size {text!r} is not WIDTHxHEIGHT. Write it like 1280x720.")
    return int(found[1]), int(found[2])


def find_clips(
    paths: str | Path | Iterable[str | Path], size: tuple[int, int] | None = None, fps: float | None = None
) -> list[Clip]:
    """The clips at `paths` and in the folders below. One that is damaged fails later, in `keypoints`."""
    clips = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        if not path.exists():
            raise InputError(f"There is nothing at {path}. Give {KINDS_IN_WORDS}.")
        if not (found := clips_under(path, size, fps)):
            raise InputError(f"There is no clip in {path}. Give {KINDS_IN_WORDS}.")
        clips += found
    return _named_apart(list({(clip.path.absolute(), clip.entry): clip for clip in clips}.values()))


def clips_under(path: Path, size: tuple[int, int] | None = None, fps: float | None = None) -> list[Clip]:
    """Named by their place below `path`, and not yet made unique."""
    if size and not all(0 < side <= MAX_SIDE for side in size):
        raise InputError(f"The size {size[0]}x{size[1]} is out of range. A side runs from 1 to {MAX_SIDE}.")
    if fps is not None and not 1 <= fps <= 1000:
        raise InputError(f"The frame rate {fps} is out of range. It runs from 1 to 1000.")
    if path.is_dir():
        clips = [clip for folder, files in walk(path) for clip in _folder_clips(folder, files, path)]
        # Pictures beside other clips are thumbnails, not frames.
        parents = {clip.path.parent for clip in clips}
        clips = [clip for clip in clips if clip.kind != "frames" or clip.path not in parents]
    else:
        clips = _file_clips(path, PurePosixPath(), asked_for=True)
    return [replace(clip, size=size and (size[0], size[1]), fps=fps) for clip in clips]


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder with its files, in order, without what operating systems leave there."""
    if folder.resolve() in above:  # a link to a folder further up
        return
    children = sorted(
        child for child in folder.iterdir() if child.name[0] != "." and child.name != "__MACOSX"
    )
    folders = dict.fromkeys(child for child in children if child.is_dir())
    yield folder, [child for child in children if child not in folders]
    for child in folders:
        yield from walk(child, above | {folder.resolve()})


def _folder_clips(folder: Path, files: list[Path], root: Path) -> Iterator[Clip]:
    place = PurePosixPath(folder.relative_to(root).as_posix())
    own_name = str(place) if place.parts else folder.resolve().name
    if any(file.name.lower().endswith("_keypoints.json") for file in files):
        yield Clip(own_name, folder, "openpose")
        files = [file for file in files if file.suffix.lower() != ".json"]
    elif sum(file.suffix.lower() in PICTURE_SUFFIXES for file in files) > 1:
        yield Clip(own_name, folder, "frames")
    for file in files:
        yield from _file_clips(file, place, asked_for=False)


def _file_clips(path: Path, place: PurePosixPath, asked_for: bool) -> list[Clip]:
    suffix, name = path.suffix.lower(), str(place / path.stem)
    if suffix == ".json" and not asked_for and not _mentions_keypoints(path):
        return []
    if suffix in FILE_KINDS:
        return [Clip(name, path, FILE_KINDS[suffix])]
    if suffix not in ARCHIVE_SUFFIXES or (
        suffix == ".gz" and ".p" not in path.name.lower() and not asked_for
    ):
        return []
    try:
        entries = list(readers.archive(path))
        if "body_pose" in entries:  # a motion file
            return []
        # A .npz may hold other arrays beside, or only others.
        if (
            suffix == ".npz"
            and entries
            and not asked_for
            and not any(readers.load_array(path, entry).shape[1:2] == (POINT_COUNT,) for entry in entries[:5])
        ):
            return []
    except InputError, OSError:
        if asked_for:
            raise
        return [Clip(name, path, "array", entry="")]
    if entries in (["arr_0"], ["keypoints"]):
        return [Clip(name, path, "array", entries[0])]
    return [Clip(f"{place}/{entry}".removeprefix("./"), path, "array", entry) for entry in entries]


def _mentions_keypoints(path: Path) -> bool:
    """Other JSON, such as what a photo library exports beside each video, is no clip."""
    with path.open("rb") as file:
        return re.search(rb'"(keypoints|instances|instance_info|meta_info)"', file.read(1 << 16)) is not None


def _safe(name: str) -> str:
    parts = re.sub(r'[\x00-\x1f<>:"|?*\\\ud800-\udfff]', "_", unicodedata.normalize("NFC", name)).split("/")
    parts = [
        re.sub(r"^\.|\.$", "_", part.encode()[:200].decode(errors="ignore"))
        for part in parts
        if part not in ("", ".")
    ]
    return "/".join(parts) or "_"


def _named_apart(clips: Sequence[Clip]) -> list[Clip]:
    """Names differ in more than case, since many disks ignore it."""
    names = [_safe(clip.name) for clip in clips]
    counts, taken, named = Counter(name.casefold() for name in names), set(), []
    for clip, name in zip(clips, names, strict=True):
        unique, number = name, 1
        while unique.casefold() in taken or (number > 1 and unique.casefold() in counts):
            number += 1
            unique = f"{name}-{number}"
        taken.add(unique.casefold())
        named.append(replace(clip, name=unique))
    return named


def analyse(
    clips: Sequence[Clip], estimator: str = "mediapipe", devices: Sequence[str] | None = None
) -> dict[str, InputError]:
    """Fills the cache, by default on every core or GPU. Returns why each clip that failed did, by name."""
    module = load_estimator(estimator)
    waiting: dict[Path, list[Clip]] = {}
    for clip in clips:
        if not clip.is_analysed(estimator):
            waiting.setdefault(clip._job(estimator).cache_file, []).append(clip)
    if not waiting:
        return {}
    available = module.devices()
    # The longest go first, so that no core is left with one at the end.
    longest_first = sorted((same[0] for same in waiting.values()), key=lambda clip: -clip.frame_count)
    jobs = [clip._job(estimator) for clip in longest_first]
    failures: dict[str, InputError] = {}
    with closing(run_jobs(jobs, estimator, devices or available)) as results:
        for job, error in track(results, len(jobs), "Finding keypoints"):
            if error:
                failures |= {clip.name: error for clip in waiting[job.cache_file]}
    return failures
