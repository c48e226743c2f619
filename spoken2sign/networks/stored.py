"""Takes a component's network out of a checkpoint, with clear errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from spoken2sign.errors import InputError

FORMAT = 1


def store(checkpoint: dict[str, Any], component: str, **description: Any) -> None:
    checkpoint[component] = {"format": FORMAT} | description


@contextmanager
def stored(checkpoint: dict[str, Any], component: str, source: object) -> Iterator[dict[str, Any]]:
    """Yields what `store` was given, and blames the file for whatever then fails to build."""
    if not isinstance(description := checkpoint.get(component), dict):
        raise InputError(f"{source} is not a {component}'s checkpoint. Give one that trained a {component}.")
    if description.get("format") != FORMAT:
        raise InputError(f"{source} is from another version of spoken2sign. Upgrade, or train it again.")
    try:
        yield description
    except (LookupError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise InputError(
            f"{source} is damaged ({error!r:.200}). Copy it again, or train it again."
        ) from error


def load_network(network: nn.Module, checkpoint: dict[str, Any]) -> None:
    """From the component's attribute `network`."""
    weights = checkpoint["state_dict"].items()
    network.load_state_dict(
        {name.removeprefix("network."): value for name, value in weights if name.startswith("network.")}
    )


def require_same_network(component: nn.Module, checkpoint: dict[str, Any], source: object) -> None:
    ours, theirs = (
        {name: value.shape for name, value in weights.items()}
        for weights in (component.state_dict(), checkpoint["state_dict"])
    )
    if ours != theirs:
        raise InputError(f"{source} holds another network. Give the config that it was trained with.")
