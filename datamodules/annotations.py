"""Annotation files that several corpora share."""

import gzip
import json
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spoken2sign.errors import InputError
from spoken2sign.keypoints.pickles import load_pickle
from spoken2sign.networks.samples import Sample

FILE_SPLITS = {"train": "train", "val": "dev", "test": "test"}


@contextmanager
def official(path: Path) -> Iterator[None]:
    """Blames the file for whatever does not read as the corpus's own release does."""
    try:
        yield
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        EOFError,
        gzip.BadGzipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} is damaged, or is not the corpus's own file ({error!r:.100}). Download it again."
        ) from error


def read_json(path: Path) -> Any:
    with official(path):
        content = path.read_bytes()
        return json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)


def read_prepared(path: Path) -> list[Sample]:
    """A split in the gzip pickles that most research code reads."""
    with official(path):
        return [
            Sample(
                entry["name"].rpartition("/")[2],
                unicodedata.normalize("NFC", entry["text"]),
                tuple(unicodedata.normalize("NFC", entry["gloss"]).split()),
                str(entry["signer"]),
            )
            for entry in load_pickle(path)
        ]
