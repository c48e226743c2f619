"""`fit`, `validate`, `test` and `predict`: the one LightningCLI behind every component."""

import argparse
import json
import logging
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal

import yaml
from jsonargparse import set_parsing_settings
from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.loggers import Logger
from lightning.pytorch.utilities.exceptions import MisconfigurationException
from lightning.pytorch.utilities.model_helpers import is_overridden
from omegaconf.errors import OmegaConfBaseException

from spoken2sign.cli.configs import config_layers, find_config, shipped_configs
from spoken2sign.cli.run_folder import MetricsLog, RunFolder, SafeCheckpointIO
from spoken2sign.errors import InputError

# Lightning's advice that does not apply to these runs.
NOISE = (
    ".*does not have many workers",
    ".*smaller than the logging interval",
    "Checkpoint directory .* exists",
    ".*LeafSpec",
    "predict returned None",
    ".*WeightAveraging doesn't support sharding",
    ".*WeightAveraging callback, but loading",
    "Be aware that when using `ckpt_path`",
    "The dirpath has changed",
    "The ``compute`` method of metric",
    "Found .* in eval mode at the start of training",
)
# What jsonargparse says about optional types, around the one line that names the cause.
PARSER_DETAIL = re.compile(
    r"Does not validate against .*|Subtypes: .*|Errors:\s+-|- Expected a <class 'NoneType'>|Given value.*"
)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class SaveConfig(Callback):
    """Saves it once the data and the checkpoint have loaded, so that a refused run leaves nothing."""

    def __init__(self, folder: RunFolder, verb: str, settings: dict[str, Any]) -> None:
        self.folder, self.verb, self.settings = folder, verb, settings
        self.saved = False
        folder.config_file(verb)

    def save(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and not self.saved:
            self.folder.save_config(self.verb, self.settings)
        self.saved = True

    on_train_start = on_validation_start = on_test_start = on_predict_start = save


class ExperimentCLI(LightningCLI):
    """Builds a verb's model, data and trainer. `execute` runs them."""

    def __init__(self, verb: str, arguments: Sequence[str]) -> None:
        self.verb, self.arguments = verb, list(arguments)
        self.config_names: list[str] = []
        self.source = "the command line"
        set_parsing_settings(config_read_mode_fsspec_enabled=False)
        super().__init__(
            run=False,
            save_config_callback=None,
            seed_everything_default=0,
            auto_configure_optimizers=False,
            # That support would import the class and the function that a checkpoint names.
            load_from_checkpoint_support=False,
            parser_kwargs={
                "prog": f"spoken2sign {verb}",
                "description": f"--config takes a YAML file or one of: {', '.join(shipped_configs())}.",
                "parser_mode": "omegaconf+",
                "exit_on_error": False,
            },
        )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument(
            "--ckpt_path", type=str | None, help="A checkpoint file, or the run's `best` or `last`."
        )
        parser.add_argument("--monitor", type=str | None, help="The metric that chooses best.ckpt.")
        parser.add_argument(
            "--mode", type=Literal["max", "min"], default="max", help="Which end of it is best."
        )
        parser.add_argument(
            "--wandb", type=bool, nargs="?", const=True, default=False, help="Also log to W&B."
        )

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        configs = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        configs.add_argument("-c", "--config", action="append", default=[])
        try:
            named, overrides = configs.parse_known_args(self.arguments)
            if not self.arguments:
                raise InputError(f"Give --config with a YAML file or one of: {', '.join(shipped_configs())}.")
            paths = [find_config(name) for name in named.config]
            self.config_names = [path.stem for path in paths]
            self.source = " with ".join([*named.config, "these options"])
            layers = [f"--config={json.dumps(layer)}" for path in paths for layer in config_layers(path)]
            self.config = parser.parse_args([*layers, *overrides])
        except (argparse.ArgumentError, OmegaConfBaseException) as error:
            raise self.refusal(error) from error
        # Both `wandb agent` and, two classes deep, jsonargparse turn a null into this text.
        for key in [key for key, value in self.config.items() if value == "None"]:
            self.config[key] = None

    def refusal(self, error: Exception) -> InputError:
        cause = " ".join(PARSER_DETAIL.sub("", str(error)).split()).rstrip(".!")
        if missing := re.search(r'key "(\w+)".* required: (\w+)', cause):
            return InputError(
                f"{self.source} does not set {missing[1]}.{missing[2]}. Add --{missing[1]}.{missing[2]}."
            )
        return InputError(f"In {self.source}: {cause}. `spoken2sign {self.verb} --help` lists the settings.")

    def instantiate_classes(self) -> None:
        self.settings = yaml.safe_load(self.parser.dump(self.config, skip_none=False, format="yaml"))
        root = self.config.trainer.default_root_dir
        name = "-".join(self.config_names) or "run"
        self.folder = RunFolder(Path(root)) if root else RunFolder.named_after(name, self.settings)
        self.settings["trainer"]["default_root_dir"] = str(self.folder.path)
        self.settings["ckpt_path"] = None
        try:
            super().instantiate_classes()
        except (ValueError, MisconfigurationException) as error:
            raise self.refusal(error) from error

    def instantiate_trainer(self, **kwargs: Any) -> Trainer:
        options = self.config_init.trainer
        callbacks = [*as_list(options.callbacks)]
        if not options.fast_dev_run:
            callbacks.append(SaveConfig(self.folder, self.verb, self.settings))
        checkpointing = self.verb == "fit" and options.enable_checkpointing is not False
        if checkpointing:
            callbacks += self.folder.checkpoint_callbacks(self.config.monitor, self.config.mode)
        return super().instantiate_trainer(
            default_root_dir=self.folder.path,
            callbacks=callbacks,
            logger=self.loggers(options.logger) or False,
            plugins=[*as_list(options.plugins), SafeCheckpointIO()],
            enable_checkpointing=options.enable_checkpointing
            if checkpointing or options.callbacks
            else False,
        )

    def loggers(self, given: Any) -> list[Logger]:
        loggers: list[Logger] = [] if given is False else [MetricsLog(self.folder.path)]
        loggers += [] if isinstance(given, bool) else as_list(given)
        if self.config.wandb or "WANDB_SWEEP_ID" in os.environ:  # `wandb agent` sets it
            loggers.append(self.folder.wandb_logger(self.settings))
        return loggers

    def checkpoint(self) -> Path | None:
        given, folder = self.config.ckpt_path, self.folder
        if self.verb == "fit" and given not in ("best", "last") and (latest := folder.latest_checkpoint()):
            # A requeued job repeats its command, so its own progress comes before the file it began from.
            if given is None:
                folder.require_same_run(self.settings)
            if given is None or os.environ.get("SLURM_RESTART_COUNT", "0") != "0":
                return latest
        if given not in (None, "best", "last"):
            return Path(given)
        if given is None and (self.verb == "fit" or not is_overridden("training_step", self.model)):
            return None
        found = folder.latest_checkpoint() if given == "last" else folder.best_checkpoint()
        if found is None and not self.config.trainer.fast_dev_run:
            raise InputError(
                f"There is no checkpoint in {folder.path}. Give --ckpt_path, or the "
                "--trainer.default_root_dir of a run of `spoken2sign fit`."
            )
        return found

    def execute(self) -> dict[str, Any]:
        options = {"return_predictions": False} if self.verb == "predict" else {}
        options |= {"verbose": False} if self.verb in ("validate", "test") else {}
        if (
            self.trainer.num_devices > 1
            and self.trainer.local_rank == 0
            and hasattr(self.datamodule, "check")
        ):
            self.datamodule.check(self.verb, self.model)
        try:
            getattr(self.trainer, self.verb)(
                self.model, datamodule=self.datamodule, ckpt_path=self.checkpoint(), **options
            )
        except MisconfigurationException as error:
            raise self.refusal(error) from error
        finally:
            if self.trainer.is_global_zero and (wandb := sys.modules.get("wandb")) and wandb.run:
                wandb.finish()
        results: dict[str, Any] = {
            name: round(float(value), 4) for name, value in self.trainer.callback_metrics.items()
        }
        if self.verb == "fit" and (checkpoint := self.folder.best_checkpoint()):
            results["checkpoint"] = str(checkpoint)
        return results | {"folder": str(self.folder.path)}


def run(verb: str, arguments: Sequence[str]) -> int:
    logging.getLogger("lightning.pytorch.utilities.rank_zero").addFilter(is_not_advertising)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=DeprecationWarning)
        for message in NOISE:
            warnings.filterwarnings("ignore", message)
        cli = ExperimentCLI(verb, arguments)
        if cli.trainer.num_devices > 1 and sys.argv[1:] != [verb, *arguments]:
            # DDP repeats this process's command line, which is not ours in a call from Python.
            return subprocess.run(
                [sys.executable, "-m", "spoken2sign", verb, *arguments], check=False
            ).returncode
        with redirect_stdout(sys.stderr):
            results = cli.execute()
    if cli.trainer.is_global_zero:
        print(json.dumps(results, ensure_ascii=False))
    return 0


def is_not_advertising(record: logging.LogRecord) -> bool:
    return "Tip: For seamless" not in record.getMessage()
