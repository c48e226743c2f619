"""Reads the pickles that sign language corpora come in, without running what they hold."""

import gzip
import pickle
import zlib
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from spoken2sign.errors import InputError


class _Dtype:
    """Stands in for numpy's dtype, whose pickled state can make an array read its bytes as pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biufU":
            raise pickle.UnpicklingError(f"it holds arrays of type {self.dtype}")

    def __setstate__(self, state: tuple) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


def _from_buffer(data: bytes | str, dtype: _Dtype, shape: tuple = (), order: Any = "C") -> np.ndarray:
    data = data.encode("latin-1") if isinstance(data, str) else data
    return np.frombuffer(data, dtype.dtype).reshape(shape, order=order).view(_Array)


class _Array(np.ndarray):
    def __setstate__(self, state: tuple) -> None:  # type: ignore[override, unused-ignore]
        _, shape, dtype, fortran, data = state
        super().__setstate__((1, shape, dtype.dtype, fortran, data))


_NUMPY = {
    "dtype": _Dtype,
    "ndarray": None,
    "_reconstruct": lambda *_: _Array(0),
    "_frombuffer": _from_buffer,
    "scalar": lambda dtype, data: _from_buffer(data, dtype).item(),
}
_OTHERS = {
    "collections.OrderedDict": OrderedDict,
    "collections.defaultdict": lambda *_: {},
    "builtins.dict": dict,
    "builtins.list": list,
    "_codecs.encode": lambda text, _: text.encode("latin-1"),  # bytes in protocol 2
    # The prepared splits hold a dummy tensor in each entry.
    "torch._utils._rebuild_tensor_v2": lambda *_: None,
    "torch.storage._load_from_bytes": lambda *_: None,
}


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPY:
            found: Any = _NUMPY[name]
        elif f"{module}.{name}" in _OTHERS:
            found = _OTHERS[f"{module}.{name}"]
        else:
            raise pickle.UnpicklingError(f"it would run {module}.{name}")
        # A pickle can set attributes on whatever it is given, so it gets a throwaway.
        return lambda *arguments: found(*arguments)


def load_pickle(path: str | Path) -> Any:
    """Lists, dicts, text, numbers and numpy arrays, gzipped or not. A torch tensor is read as None."""
    if not Path(path).is_file():
        raise InputError(f"There is no file at {path}. Give the path of a pickle.")
    with Path(path).open("rb") as file:
        try:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            return _DataUnpickler(stream, encoding="latin-1").load()
        except (
            *(pickle.UnpicklingError, EOFError, gzip.BadGzipFile, zlib.error, MemoryError, OverflowError),
            *(ValueError, TypeError, AttributeError, LookupError),
        ) as error:
            raise InputError(
                f"{path} is damaged, or is not a pickle of plain data: {error}. "
                "Get it again, or save its arrays with numpy.savez."
            ) from error
