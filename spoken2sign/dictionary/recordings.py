"""What a source folder holds: clips, motion files and signs in notation, each under a lasting name."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from spoken2sign.errors import InputError
from spoken2sign.files import open_npz
from spoken2sign.keypoints.cache import file_digest
from spoken2sign.keypoints.clips import Clip, Span, clips_under, walk

NOTATION_SUFFIXES = {".yaml", ".yml"}


@dataclass(frozen=True)
class Recording:
    name: str  # its path below the source, and `#entry` within an archive
    path: Path
    clip: Clip | None = None  # none for a motion file, or for a file that a table lists and the folder lacks
    span: Span | None = None

    @property
    def source(self) -> str:
        """Its name in the dictionary, under which the user's choices are kept."""
        if self.span is None:
            return self.name
        start, end = self.span
        return f"{self.name}@{start:.10g}-{'' if end is None else f'{end:.10g}'}"

    @property
    def fingerprint(self) -> str:
        if self.clip:
            return self.clip.fingerprint
        return file_digest(self.path) if self.path.is_file() else ""

    def between(self, start: float | None, end: float | None) -> Recording:
        if not start and end is None:
            return self
        span = (start or 0.0, end)
        return replace(self, span=span, clip=self.clip and replace(self.clip, span=span))


@dataclass(frozen=True)
class Label:
    """That a recording shows a sign."""

    recording: Recording
    gloss: str
    words: tuple[str, ...] = ()
    priority: int = 0
    mirror: bool | None = None  # None leaves it to the motion
    signer: str = ""
    frames: tuple[int, int] | None = None  # of a sign within a sentence; None leaves them to the motion


class Source:
    """The recordings in a folder, or in one file."""

    def __init__(self, path: Path, size: tuple[int, int] | None = None, fps: float | None = None) -> None:
        if not path.exists():
            raise InputError(f"There is nothing at {path}. Give a folder of clips, one sign in each.")
        self.path, self.root = path, path if path.is_dir() else path.parent
        files = [child for _, children in walk(path) for child in children] if path.is_dir() else [path]
        self.notation = [self._named(file) for file in files if file.suffix.lower() in NOTATION_SUFFIXES]
        self.recordings = [self._named(file) for file in files if is_motion(file)]
        for clip in clips_under(path, size, fps):
            self.recordings.append(self._named(clip.path, clip))
        self.recordings.sort(key=lambda recording: recording.name)
        self._index()

    def only(self, is_wanted: Callable[[Recording], bool]) -> Source:
        part = copy(self)
        part.recordings = list(filter(is_wanted, self.recordings))
        part._index()
        return part

    def _index(self) -> None:
        self._known_as: dict[tuple[int, str], list[Recording]] = defaultdict(list)
        for recording in self.recordings:
            for spelling in enumerate(_spellings(recording)):
                self._known_as[spelling].append(recording)

    def find(self, written: str, beside: Path) -> Recording:
        """The recording that a table in the folder `beside` means. Raises `ValueError` with the reason."""
        written, root = written.replace("\\", "/"), Path(os.path.abspath(self.root))  # noqa: PTH100
        # Lexically, so that a link which the user put in the folder is inside it.
        places = [Path(os.path.abspath(start / written)) for start in (root, beside)]  # noqa: PTH100
        names = [place.relative_to(root).as_posix() for place in places if place.is_relative_to(root)]
        if not names or "://" in written:
            raise ValueError(f"{written} is outside {self.root}. Copy it in, and give its path from there.")
        for rank in range(_SPELLING_COUNT):
            for name in names:
                found = self._known_as.get((rank, _loosely(name, rank)), [])
                if len(found) > 1:
                    raise ValueError(f"{written} may be {found[0].name} or {found[1].name}. Write which.")
                if found:
                    return found[0]
        return Recording(names[0], self.root / names[0])

    def _named(self, path: Path, clip: Clip | None = None) -> Recording:
        name = path.relative_to(self.root).as_posix() if path != self.root else path.resolve().name
        name = os.fsencode(name).decode(errors="backslashreplace")
        return Recording(f"{name}#{clip.entry}" if clip and clip.entry else name, path, clip)


_SPELLING_COUNT = 6


def _spellings(recording: Recording) -> Iterable[str]:
    """From the exact name to the loosest that people write: no folder, no suffix, no leading zeros."""
    clip, path = recording.clip, PurePosixPath(recording.name)
    bare = clip.name if clip else str(path.with_suffix(""))
    last = PurePosixPath(bare).name
    names = (recording.name, recording.name, bare, path.name, last, last)
    return (_loosely(name, rank) for rank, name in enumerate(names))


def _loosely(name: str, rank: int) -> str:
    name = unicodedata.normalize("NFC", name).casefold() if rank else name
    return name.lstrip("0") if rank == _SPELLING_COUNT - 1 else name  # spreadsheets drop them


def is_motion(path: Path) -> bool:
    if path.suffix.lower() != ".npz":
        return False
    try:
        with open_npz(path, "a motion file") as arrays:
            return "body_pose" in arrays
    except InputError, OSError:
        return False  # it is found as a clip, and reported as a damaged one
