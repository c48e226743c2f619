"""Finds YAML files by path, or by name among the shipped experiments."""

from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from spoken2sign.errors import InputError

EXPERIMENTS = Path(str(files("spoken2sign.experiments")))


def shipped_configs() -> list[str]:
    return sorted(
        path.relative_to(EXPERIMENTS).with_suffix("").as_posix() for path in EXPERIMENTS.rglob("*.yaml")
    )


def find_config(name: str, beside: Path = Path()) -> Path:
    shipped = EXPERIMENTS / f"{name.removeprefix('experiments/').removesuffix('.yaml')}.yaml"
    for path in (beside / Path(name).expanduser(), shipped):
        if path.is_file():
            return path
    raise InputError(
        f"There is no config {name}. Give a YAML file, or one of: {', '.join(shipped_configs())}."
    )


def read_config(path: Path) -> dict[str, Any]:
    """The file's settings, with interpolations left for later."""
    try:
        with path.open("rb") as file:  # as bytes, so that YAML's own reader picks the encoding
            settings = OmegaConf.to_container(OmegaConf.load(file))
    except (yaml.YAMLError, OmegaConfBaseException, OSError) as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}. Correct it.") from error
    if not isinstance(settings, dict) or not settings:
        raise InputError(f"{path} holds no settings. Write it as `key: value` lines.")
    return cast(dict[str, Any], settings)


def config_layers(path: Path, extenders: tuple[Path, ...] = ()) -> list[dict[str, Any]]:
    """The settings of the configs that `path` extends, and then its own."""
    if path.resolve() in extenders:
        raise InputError(f"{path} extends itself. Change its `extends`.")
    settings = read_config(path)
    if (base := settings.pop("extends", None)) is None:
        return [settings]
    return [*config_layers(find_config(str(base), path.parent), (*extenders, path.resolve())), settings]
