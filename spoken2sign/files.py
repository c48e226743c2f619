"""Reading and writing that every file format shares."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from spoken2sign.errors import InputError

ASSETS = Path(__file__).parent / "assets"


@contextmanager
def whole_file(path: str | Path) -> Iterator[Path]:
    """Yields a hidden path with the same suffix, which replaces `path` once the block succeeds."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.urandom(6).hex()}{path.suffix.lower()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def open_npz(path: str | Path, what: str) -> Iterator[np.lib.npyio.NpzFile]:
    """Opens an `.npz` with no unpickling. `what` completes "is not ..." in errors, such as "a motion"."""
    if not Path(path).is_file():
        raise InputError(f"There is no file at {path}. Give the path of {what}.")
    try:
        with np.lib.npyio.NpzFile(path) as arrays:  # type: ignore[arg-type, unused-ignore]
            yield arrays
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not {what}, or is damaged: {error}. Get or make it again.") from error
