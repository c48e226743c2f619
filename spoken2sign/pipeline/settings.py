"""A run's settings: its config's layers and the command line's overrides, under dotted names."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from spoken2sign.errors import InputError

Settings = dict[str, Any]

PATHS = ("root", "use", "config", "keypoints", "motion", "table", "body", "prior", "weights", "pretrained")


def resolve(layers: Sequence[dict[str, Any]], overrides: Settings) -> Settings:
    settings: Settings = {}
    for layer in [*layers, overrides]:
        given = dict(_flattened(layer))
        # Another kind of corpus takes other options.
        if given.get("data.class_path", kind := settings.get("data.class_path")) != kind:
            settings = without(settings, "data")
        for key, value in given.items():
            settings = without(settings, key) | {key: value}
            for parent in (key[:at] for at, mark in enumerate(key) if mark == "."):
                settings.pop(parent, None)
    nested = OmegaConf.create()
    try:
        for key, value in settings.items():
            OmegaConf.update(nested, key, value)
        resolved = OmegaConf.to_container(nested, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"The config does not set {error.full_key}. Add --{error.full_key}.") from error
    except OmegaConfBaseException as error:
        raise InputError(f"A setting is wrong: {' '.join(str(error).split())}. Correct it.") from error
    return {key: _placed(key, value) for key, value in _flattened(resolved)}


def _placed(key: str, value: Any) -> Any:
    """Paths become absolute, so that the run's folder can be used from anywhere."""
    if key.rpartition(".")[2] not in PATHS or not isinstance(value, str):
        return value
    path = Path(value).expanduser()
    return str(path.resolve()) if value and path.exists() else value


def parse_overrides(arguments: Sequence[str]) -> Settings:
    """From `--name value` and `--name=value`. A value stays text, unless it is null, a list or a mapping."""
    overrides, words = {}, iter(arguments)
    for word in words:
        name, equals, text = word.removeprefix("--").partition("=")
        value = text if equals else next(words, None)
        if not word.startswith("--") or not name or value is None or value.startswith("--"):
            raise InputError(f"{word} is not a setting with a value. Write it like --data.root DIR.")
        try:
            is_yaml = value == "null" or value.startswith(("[", "{"))
            overrides["data.class_path" if name == "data" else name] = (
                yaml.safe_load(value) if is_yaml else value
            )
        except yaml.YAMLError as error:
            raise InputError(f"The value of --{name} is not valid YAML: {value}. Correct it.") from error
    return overrides


def section(settings: Settings, name: str) -> Settings:
    return {key[len(name) + 1 :]: value for key, value in settings.items() if key.startswith(f"{name}.")}


def without(settings: Settings, *names: str) -> Settings:
    starts = tuple(f"{name}." for name in names)
    return {key: value for key, value in settings.items() if not f"{key}.".startswith(starts)}


def flags(settings: Settings, prefix: str = "") -> list[str]:
    """As LightningCLI takes them. A class comes before its arguments."""
    ordered = sorted(settings.items(), key=lambda item: (not item[0].endswith("class_path"), item[0]))
    return [
        f"--{f'{prefix}{key}'.removesuffix('.class_path')}="
        + (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for key, value in ordered
    ]


def _flattened(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".replace(".init_args.", "."), value
