"""Lets a checkpoint say how its network is built, in plain data that runs no code when it is read."""

from collections.abc import Iterator
from inspect import signature
from typing import Any, Self

from torch import nn

from spoken2sign.errors import InputError


class Blueprinted(nn.Module):
    """Remembers its arguments, which must be numbers, text, and lists or dicts of those."""

    blueprint: dict[str, Any]

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        module = super().__new__(cls)
        _, *given = signature(cls.__init__).bind_partial(None, *arguments).arguments.items()
        module.__dict__["blueprint"] = {"class_path": _class_path(cls), "init_args": dict(given) | options}
        return module


def rebuild[Kind: Blueprinted](base: type[Kind], blueprint: dict[str, Any], source: object) -> Kind:
    """Chooses among the subclasses of `base` that are already imported, since importing would run code."""
    for kind in _family(base):
        if _class_path(kind) == blueprint["class_path"]:
            return kind(**blueprint["init_args"])
    raise InputError(
        f"{source} was trained with {blueprint['class_path']}, which is not loaded. Import its module "
        "before you load the checkpoint, or use `spoken2sign predict` with the config that trained it."
    )


def _class_path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _family[Kind: Blueprinted](base: type[Kind]) -> Iterator[type[Kind]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _family(kind)
