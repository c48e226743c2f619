"""Reads checkpoints without running code, and without Lightning's slow import."""

import pickle
from pathlib import Path
from typing import Any

import torch

from spoken2sign.errors import InputError


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    if not Path(path).is_file():
        raise InputError(f"There is no checkpoint at {path}. Give a .ckpt file that `spoken2sign fit` wrote.")
    with Path(path).open("rb") as file:
        try:
            checkpoint = torch.load(file, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError, OSError) as error:
            raise InputError(
                f"{path} is cut off, is not a checkpoint, or holds objects that could run code. "
                "Copy it again, or train one with `spoken2sign fit`."
            ) from error
    if not isinstance(checkpoint, dict) or "state_dict" not in checkpoint:
        raise InputError(
            f"{path} is not a Lightning checkpoint. Give a .ckpt file that `spoken2sign fit` wrote."
        )
    return checkpoint
