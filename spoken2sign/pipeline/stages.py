"""From a run's settings to its stages, each a few commands that a user could type."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spoken2sign.errors import InputError
from spoken2sign.pipeline.settings import Settings, flags, section, without

Command = list[str]
Layers = Callable[[str], list[dict[str, Any]]]  # from a config's name to its settings and those it extends
Steps = tuple[list[Command], Path]

PROGRAM = "spoken2sign"
PROTOCOLS = ("ceiling", "refitted", "translated", "floor")
SHARED = ("trainer", "seed_everything", "wandb")  # go to every stage that trains
GENERAL = ("data", "sign_language", "body", "splits", "paper", *SHARED)
# Trained only where a later stage asks for them. Any other section with a `config` is trained for the report.
COMPONENTS = ("segmentor", "retriever", "connector", "text2gloss", "backtranslation", "ceiling_judge")


@dataclass(frozen=True)
class Stage:
    name: str
    commands: list[Command]
    output: Path
    needs: tuple[str, ...]
    configs: list[dict[str, Any]]  # what the commands' configs hold


class Plan:
    """The stages that the report needs, in an order that runs. In a setting, `@NAME` is a stage's output."""

    def __init__(self, settings: Settings, folder: Path, layers: Layers) -> None:
        if keypoints := settings.get("keypoints.use"):  # they are still listed and checked
            settings = without(settings, "keypoints") | {"data.keypoints": keypoints}
        self.settings, self.folder, self.layers = settings, folder, layers
        self.stages: dict[str, Stage] = {}
        self.supplied: dict[str, Path] = {}
        self._open: dict[str, list[str]] = {}  # the stages being planned, with what they have asked for
        self._builders: dict[str, Callable[[Path], Steps]] = {
            name: getattr(self, f"_{name}")
            for name in ("corpus", "keypoints", "cutting", "fitting", "takes", "dictionary")
            + ("signing", "random_signs", *PROTOCOLS, "report")
        }
        self.sections = list(dict.fromkeys(key.partition(".")[0] for key in settings if "." in key))
        self._check()
        self.output("report")

    def _check(self) -> None:
        for name in ("data.class_path", "data.root", "fitting.config"):
            if not self.settings.get(name):
                raise InputError(
                    f"The config does not set {name}. Add --{name}, or give a pipeline's config."
                )
        known = [*GENERAL, *COMPONENTS, *self._builders]
        for key, value in self.settings.items():
            name = key.partition(".")[0]
            if (
                name not in known
                and not self.settings.get(f"{name}.config")
                and (value is not None or "." in key)
            ):
                near = difflib.get_close_matches(name, [*known, *set(self.sections) - {name}], 1)
                raise InputError(
                    f"There is no setting or stage {name}. " + (f"Write {near[0]}." if near else "Delete it.")
                )
            if name == key and value is not None and (name in COMPONENTS or name in self._builders):
                raise InputError(f"{name} is a stage. To supply its output, give --{name}.use {value}.")

    def has(self, name: str) -> bool:
        return any(self.settings.get(f"{name}.{key}") for key in ("config", "use"))

    def output(self, name: str) -> Path:
        """Plans the stage, unless the user has supplied what it makes."""
        if given := self.settings.get(f"{name}.use"):
            self.supplied[name] = path = Path(str(given)).expanduser()
            if not path.exists():
                raise InputError(f"There is nothing at {path}. Correct --{name}.use.")
            return path
        if name in self._open:
            raise InputError(f"The stage {name} needs its own output. Correct the settings with @{name}.")
        if name not in self._builders and not self.has(name):
            raise InputError(f"The run needs a {name}. Give --{name}.config NAME or --{name}.use PATH.")
        if name not in self.stages:
            self._open[name] = []
            commands, output = self._builders.get(name, self._training)(self.folder / name)
            named = {word[9:] for command in commands for word in command if word.startswith("--config=")}
            configs = [layer for config in sorted(named) for layer in self.layers(config)]
            needs = tuple(dict.fromkeys(self._open.pop(name)))
            self.stages[name] = Stage(name, commands, output, needs, configs)
        if self._open:
            self._open[next(reversed(self._open))].append(name)
        return self.stages[name].output

    def _filled(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._filled, value))
        return str(self.output(value[1:])) if isinstance(value, str) and value.startswith("@") else value

    def _options(self, name: str, prefix: str = "") -> Command:
        own = without(section(self.settings, name), "config", "use")
        own = {key: value for key, value in own.items() if value is not None or not key.endswith("body")}
        return flags({key: self._filled(value) for key, value in own.items()}, prefix)

    def _data(self, prefix: str = "data.") -> Command:
        self.output("keypoints")
        return self._options("data", prefix)

    def _shared(self, *names: str) -> Command:
        others = without(self.settings, *names)
        return flags({key: value for key, value in self.settings.items() if key not in others})

    def _body(self, flag: str = "body") -> Command:
        return [f"--{flag}={body}"] if (body := self.settings.get("body")) else []

    def _splits(self) -> Command:
        splits = self.settings.get("splits") or []
        return [f"--split={split}" for split in ([splits] if isinstance(splits, str) else splits)]

    def _training(self, folder: Path) -> Steps:
        own = section(self.settings, folder.name)
        options = [f"--config={own['config']}", *([] if own.get("data.root") else self._data())]
        options += [
            *self._options(folder.name),
            *self._shared(*SHARED),
            f"--trainer.default_root_dir={folder}",
        ]
        monitor = [None, *(one["monitor"] for one in [*self.layers(own["config"]), own] if "monitor" in one)][
            -1
        ]
        checkpoint = folder / "checkpoints" / ("best.ckpt" if monitor else "last.ckpt")
        return [[PROGRAM, verb, *options] for verb in ("fit", "validate")], checkpoint

    def _corpus(self, folder: Path) -> Steps:
        return [[PROGRAM, "corpus", "generate", *self._options("corpus"), "-o", str(folder)]], folder

    def _keypoints(self, folder: Path) -> Steps:
        command = [PROGRAM, "corpus", "keypoints", *self._options("data", "data."), "-o", str(folder)]
        return [command], folder / "sentences.csv"

    def _prediction(self, folder: Path, config: str, *options: str) -> Command:
        options += (*self._options(folder.name), *self._shared("trainer"))
        return [PROGRAM, "predict", f"--config={config}", *options, f"--trainer.default_root_dir={folder}"]

    def _cutting(self, folder: Path) -> Steps:
        options = [*self._data(), "--data.predict_split=train", f"--ckpt_path={self.output('segmentor')}"]
        config = self.settings.get("cutting.config") or self.settings.get("segmentor.config")
        if not config:
            raise InputError("Cutting needs the segmentor's config. Give --segmentor.config NAME.")
        return [self._prediction(folder, config, *options)], folder / "predictions" / "predict-segments.csv"

    def _fitting(self, folder: Path) -> Steps:
        # jsonargparse refuses a null in a class within a class, and it is the default there.
        corpus = [flag for flag in self._data("data.corpus.") if not flag.endswith("=null")]
        data = ["--data=spoken2sign.datamodules.CorpusClips", *corpus]
        command = self._prediction(folder, self.settings["fitting.config"], *data, *self._body("model.body"))
        return [command], folder / "motion"

    def _takes(self, folder: Path) -> Steps:
        """The table of sentences keeps all but the train split out, whoever made the cuts."""
        if not (sign_language := self.settings.get("sign_language")):
            raise InputError(
                "The config does not set sign_language. Add --sign_language, such as gsg or ase."
            )
        options = [f"--labels={self.output('keypoints')}", f"--boundaries={self.output('cutting')}"]
        options += [f"--sign-language={sign_language}", *self._body()]
        options += [f"--spoken-language={code}"] if (code := self.settings.get("data.language")) else []
        return [
            [PROGRAM, "dictionary", "build", str(self.output("fitting")), *options, "-o", str(folder)]
        ], folder

    def _dictionary(self, folder: Path) -> Steps:
        """A copy, since the retriever and the connector were trained on the takes as they are."""
        commands = [["cp", "-R", f"{self.output('takes')}/.", str(folder)]]
        if self.has("retriever"):
            retriever = f"--retriever={self.output('retriever')}"
            commands += [[PROGRAM, "dictionary", "score", str(folder), retriever, *self._body()]]
        return commands, folder

    def _signed(self, folder: Path, *options: str) -> Steps:
        parts = [f"--dictionary={self.output('dictionary')}"]
        parts += [f"--connector={self.output('connector')}"] if self.has("connector") else []
        if not options and self.has("text2gloss"):
            parts += [f"--translator={self.output('text2gloss')}"]
        options += (*parts, *self._options("signing"), *self._splits(), *self._body(), "-o", str(folder))
        return [[PROGRAM, "corpus", "sign", str(self.output("keypoints")), *options]], folder / "motion"

    def _signing(self, folder: Path) -> Steps:
        return self._signed(folder)

    def _random_signs(self, folder: Path) -> Steps:
        return self._signed(folder, "--random")

    def _judged(self, folder: Path, *files: Path, judge: str = "backtranslation") -> Steps:
        options = [f"--judge={self.output(judge)}", *self._data(), *self._splits(), *self._body()]
        return [[PROGRAM, "evaluate", *map(str, files), *options, "-o", str(folder)]], folder / "scores.json"

    def _ceiling(self, folder: Path) -> Steps:
        return self._judged(folder, judge="ceiling_judge" if self.has("ceiling_judge") else "backtranslation")

    def _refitted(self, folder: Path) -> Steps:
        return self._judged(folder, self.output("fitting"))

    def _translated(self, folder: Path) -> Steps:
        return self._judged(folder, self.output("signing"))

    def _floor(self, folder: Path) -> Steps:
        return self._judged(folder, self.output("random_signs"))

    def _report(self, folder: Path) -> Steps:
        self.output("keypoints")
        if self.has("backtranslation"):
            for protocol in ("translated", "floor", "refitted", "ceiling"):
                self.output(protocol)
        mentioned = str(list(self.settings.values()))
        for name in self.sections:
            if (
                self.has(name)
                and name not in (*COMPONENTS, *self._builders)
                and f"'@{name}'" not in mentioned
            ):
                self.output(name)
        command = [PROGRAM, "report", str(self.folder), *self._options("paper", "paper-"), *self._body()]
        return [command], self.folder / "report.json"
