"""Where estimated keypoints are kept. They are filed by a video's content, so a renamed copy is found."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("SPOKEN2SIGN_CACHE") or platformdirs.user_cache_dir("spoken2sign")).absolute()


def file_digest(path: Path) -> str:
    status = path.stat()
    return _file_digest(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=64)  # many signs may be cut from one long video
def _file_digest(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
