"""Reads the tensors of weights that others published, and runs none of the code that their files name."""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import torch
from torch import Tensor
from torch.serialization import get_unsafe_globals_in_checkpoint, safe_globals

from spoken2sign.errors import InputError

STORAGES = {"FloatStorage": torch.float32, "HalfStorage": torch.float16, "LongStorage": torch.int64}


def read_weights(path: Path, what: str) -> dict[str, Tensor]:
    """`what` completes "is not ..." in errors."""
    try:
        if zipfile.is_zipfile(path):
            with safe_globals([(_Inert, name) for name in get_unsafe_globals_in_checkpoint(path)]):
                saved = torch.load(path, map_location="cpu", weights_only=True)
        else:
            with path.open("rb") as file:
                saved = _read_old_format(file, path.stat().st_size)
        weights = saved.get("state_dict", saved)
        return {name: value for name, value in weights.items() if isinstance(value, Tensor)}
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"{path} is not {what}, or is cut off. Download it again.") from error


class _Inert:
    """Takes the place of the training settings and logs in a checkpoint."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


def _read_old_format(file: IO[bytes], size: int) -> Any:
    """Torch wrote this before 1.6, when the paper's models came out, and now reads it only by running it.

    The file holds three pickled headers, the object, the names of its storages, and then their bytes.
    """
    readers = [_OldPickle(file, size) for _ in range(5)]
    *_, saved, names = (reader.load() for reader in readers)
    storages = readers[3].storages
    if set(names) != storages.keys():
        raise pickle.UnpicklingError("a tensor has no data")
    for name in names:
        file.read(8)  # its length again
        memory = memoryview(storages[name].view(torch.uint8).numpy())
        memory[:] = file.read(len(memory))
    return saved


class _OldPickle(pickle.Unpickler):
    """Builds tensors on storages that are still empty."""

    def __init__(self, file: IO[bytes], room: int) -> None:
        super().__init__(file, encoding="latin1")
        self.room = room
        self.storages: dict[str, Tensor] = {}

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda storage, start, shape, stride, *_: torch.as_strided(
                    storage, shape, stride, start
                )
            case "torch", _ if name in STORAGES:
                return STORAGES[name]
        return _Inert

    def persistent_load(self, described: Any) -> Tensor:
        _, dtype, name, _, length, *_ = described
        if name not in self.storages:
            self.room -= length * dtype.itemsize
            if self.room < 0:
                raise pickle.UnpicklingError("the tensors are larger than the file")
            self.storages[name] = torch.empty(length, dtype=dtype)
        return self.storages[name]
