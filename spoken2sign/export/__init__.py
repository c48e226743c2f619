"""The files that a translation is saved as. Nothing heavy is imported here."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from spoken2sign.errors import InputError

Renderer = Literal["built-in", "blender"]
SUFFIXES = (".mp4", ".gif", ".glb", ".html", ".npz", ".pose", ".vtt", ".eaf")


def check_outputs(paths: Iterable[Path]) -> None:
    """Finds a bad name before any work is done."""
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is of no known format. End its name with one of {', '.join(SUFFIXES)}.")
