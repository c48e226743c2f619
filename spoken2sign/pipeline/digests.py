"""Says whether a file or a folder has changed. Its content decides, and is read only if it was touched."""

import hashlib
import json
from pathlib import Path
from typing import Any

from spoken2sign.keypoints.cache import file_digest
from spoken2sign.pipeline.folder import read_json, write_json
lazy from spoken2sign.keypoints.clips import walk


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Digests:
    def __init__(self, file: Path) -> None:
        self.file, self.known = file, read_json(file)
        self.current: dict[Path, str] = {}  # a corpus of a million frames is listed once in a run

    def of(self, path: Path) -> str:
        if path not in self.current:
            files = _files(path)
            stamp = digest(
                [(str(file), (status := file.stat()).st_size, status.st_ctime_ns) for file in files]
            )
            if self.known.get(str(path), [""])[0] != stamp:
                content = [(file.relative_to(path).as_posix(), file_digest(file)) for file in files]
                self.known[str(path)] = stamp, digest(content)
            self.current[path] = self.known[str(path)][1]
        return self.current[path]

    def forget(self, path: Path) -> None:
        self.current.pop(path, None)

    def save(self) -> None:
        write_json(self.file, self.known)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for _, files in walk(path) for file in files if file.is_file()]
