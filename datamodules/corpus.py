"""The DataModule that every corpus is. A corpus adds only how its annotations and videos are laid out."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from lightning.pytorch import LightningDataModule
from lightning.pytorch.utilities import rank_zero_only
from torch.utils.data import DataLoader, Dataset

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import Clip, find_clips
from spoken2sign.metrics.tokens import Tokenisation
from spoken2sign.networks.samples import Batch, Need, Sample, Split

from .batches import Batches
from .recordings import Recordings, by_name, videos_in

STAGE_SPLITS: dict[str, tuple[Split, ...]] = {
    "fit": ("train", "val"),
    "validate": ("val",),
    "test": ("test",),
}
MOST_KEPT = 2000  # loaded samples that stay in memory, so that a small corpus is read once
REMEDIES = {
    "text": "Add a text column, or use a corpus of sentences.",
    "glosses": "Add a gloss column.",
    "segments": "Use a corpus of your own with a segments.csv.",
    "motion": "Fit it with `spoken2sign estimate CLIPS -o DIR`, and give --data.motion DIR.",
}


class Corpus(LightningDataModule):
    language: str  # of the text, as ISO 639-1
    download: str  # tells a user what to get
    gloss_tokens: Tokenisation = "words"  # how its glosses are scored
    video_folders: tuple[str, ...] = ("videos",)  # patterns below the root
    size: tuple[int, int] | None = None  # of the picture, for keypoints that do not record it
    fps: float | None = None  # for frames and keypoints that do not record it

    def __init__(
        self,
        root: str,
        keypoints: str | None = None,
        motion: str | None = None,
        estimator: str = "mediapipe",
        distinct: bool = False,
        batch_size: int = 32,
        workers: int = 0,
        predict_split: Split = "test",
    ) -> None:
        """
        Args:
            root: The corpus's folder, as downloaded.
            keypoints: A pickle, a .npz or a folder of keypoints, named as the samples are. By default
                keypoints.npz or keypoints.pkl in the root, or else they are estimated from the videos.
            motion: A folder of motion files, named as the samples are.
            estimator: What estimates keypoints from the videos.
            distinct: Trains on one take of each sentence, for a component that reads no recording.
            batch_size: Samples in a batch, for each process.
            workers: Loader processes, for each process.
            predict_split: The split that `predict` runs over.
        """
        super().__init__()
        if batch_size < 1:
            raise InputError(f"The batch size is {batch_size}. Give --data.batch_size 1 or more.")
        self.root = Path(root).expanduser()
        self.keypoints, self.motion, self.estimator = keypoints, motion, estimator
        self.distinct, self.predict_split = distinct, predict_split
        self.batch_size, self.workers = batch_size, workers
        self.progress = 0, 0  # epochs, and batches of the next, that a resumed run has behind it
        self._selected: dict[tuple[Split, frozenset[Need]], list[Sample]] = {}

    def read(self, split: Split) -> list[Sample]:
        """The split's annotations."""
        raise NotImplementedError

    def video(self, sample: Sample) -> Clip | None:
        return self.videos.get(sample.name)

    def matches(self, *patterns: str) -> list[Path]:
        """Also up to two folders down, where unpacking an archive leaves things."""
        places = ("*/" * depth + pattern for depth in range(3) for pattern in patterns)
        found = (sorted(self.root.glob(place)) for place in places)
        return next(filter(None, found), [])

    def find(self, *patterns: str) -> Path:
        if not (found := self.matches(*patterns)):
            raise InputError(f"There is no {' or '.join(patterns)} in {self.root}. {self.download}")
        return found[0]

    @cached_property
    def videos(self) -> dict[str, Clip]:
        return videos_in(self.matches(*self.video_folders), self.fps)

    @cached_property
    def keypoint_clips(self) -> dict[str, Clip] | None:
        beside = (self.root / f"keypoints{suffix}" for suffix in (".npz", ".pkl"))
        path = (
            Path(self.keypoints).expanduser() if self.keypoints else next(filter(Path.exists, beside), None)
        )
        if path is None:
            return None
        return by_name((clip.name, clip) for clip in find_clips(path, self.size, self.fps))

    @cached_property
    def motion_files(self) -> dict[str, Path]:
        folder = Path(self.motion).expanduser() if self.motion else self.root / "motion"
        files = folder.rglob("*.npz")
        return by_name((path.relative_to(folder).with_suffix("").as_posix(), path) for path in files)

    def recordings(self, needs: Collection[Need]) -> Recordings:
        keypoints = self.keypoint_clips if "keypoints" in needs else None
        return Recordings(needs, keypoints, self.motion_files if "motion" in needs else {}, self.estimator)

    def samples(self, split: Split, needs: Collection[Need] = ()) -> list[Sample]:
        """Those that have all that `needs` names, not yet loaded. The others are counted on stderr."""
        key = split, frozenset(needs)
        if key not in self._selected:
            self._selected[key] = self._select(split, needs)
        return self._selected[key]

    def filmed_splits(self) -> dict[Split, list[Sample]]:
        """The samples that have keypoints, without a val or test split that has none."""
        splits: dict[Split, list[Sample]] = {"train": self.samples("train", ["keypoints"])}
        for split in ("val", "test"):
            try:
                splits[split] = self.samples(split, ["keypoints"])
            except InputError as error:
                print(f"There is no {split} split: {error}", file=sys.stderr)
        if outside := [one.name for own in splits.values() for one in own if ".." in Path(one.name).parts]:
            raise InputError(f"The name {outside[0]} in {self.root} leaves its folder. Rename the sample.")
        return splits

    def _select(self, split: Split, needs: Collection[Need]) -> list[Sample]:
        if not (samples := self.read(split)):
            raise InputError(f"{self.root} has no samples in its {split} split. {self.download}")
        if self.distinct and split == "train":
            samples = list({(sample.text, sample.glosses): sample for sample in samples}.values())
        if {"frames", "keypoints"} & set(needs):
            samples = [replace(sample, video=self.video(sample)) for sample in samples]
        recordings = self.recordings(needs)
        for need in needs:
            lacking = {sample.name for sample in samples if not recordings.has(sample, need)}
            remedy = REMEDIES.get(need, self.download)
            samples = self._without(
                samples, lacking, f"{split} samples in {self.root} have no {need}", remedy
            )
        if faults := recordings.faults(samples):
            fault = f"{split} clips cannot be read"
            samples = self._without(samples, set(faults), fault, str(faults[min(faults)]))
        return samples

    def _without(self, samples: list[Sample], names: set[str], fault: str, remedy: str) -> list[Sample]:
        kept = [sample for sample in samples if sample.name not in names]
        if not kept:
            raise InputError(f"All {len(samples):,} {fault}, such as {min(names)}. {remedy}")
        if names and rank_zero_only.rank == 0:  # type: ignore[attr-defined]
            count = f"{len(samples) - len(kept):,} of {len(samples):,}"
            print(f"Left out: {count} {fault}, such as {min(names)}.", file=sys.stderr)
        return kept

    @property
    def component(self) -> Any:
        assert self.trainer is not None
        return self.trainer.lightning_module

    def check(self, verb: str, component: Any) -> None:
        """Reads what the verb will use, so that faults and slow estimation come before DDP's time-outs."""
        for split in STAGE_SPLITS.get(verb, (self.predict_split,)):
            self.samples(split, needs_of(component, verb == "predict"))

    def prepare_data(self) -> None:
        """One process estimates the keypoints, and the others then find them in the cache."""
        assert self.trainer is not None and self.trainer.state.fn is not None
        self.check(self.trainer.state.fn.value, self.component)

    @property
    def needs(self) -> tuple[Need, ...]:
        assert self.trainer is not None
        return needs_of(self.component, self.trainer.predicting)

    def loader(self, split: Split, training: bool = False) -> DataLoader:
        assert self.trainer is not None
        samples = self.samples(split, self.needs)
        lengths = [len(sample.text) or len(sample.glosses) for sample in samples]
        return DataLoader(
            Loaded(samples, self.recordings(self.needs), self.component.collate),
            batch_size=None,
            sampler=Batches(
                lengths, self.batch_size, training, self.trainer.global_rank, self.trainer.world_size
            ),
            num_workers=self.workers,
            # Python's default would pickle the whole model for each worker, in each epoch.
            multiprocessing_context="fork" if self.workers and sys.platform == "linux" else None,
        )

    def state_dict(self) -> dict[str, Any]:
        assert self.trainer is not None
        done = self.trainer.fit_loop.epoch_loop.batch_progress.total.ready
        return {"progress": divmod(done, max(self.trainer.num_training_batches, 1))}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.progress = state_dict["progress"]

    def train_dataloader(self) -> DataLoader:
        loader = self.loader("train", training=True)
        cast(Batches, loader.sampler).resume(*self.progress)
        return loader

    def val_dataloader(self) -> DataLoader:
        return self.loader("val")

    def test_dataloader(self) -> DataLoader:
        return self.loader("test")

    def predict_dataloader(self) -> DataLoader:
        return self.loader(self.predict_split)


def needs_of(component: Any, predicting: bool) -> tuple[Need, ...]:
    """Predicting needs no labels."""
    return tuple(need for need in component.needs if not (predicting and need in component.labels))


@dataclass
class Loaded(Dataset):
    samples: list[Sample]
    recordings: Recordings
    collate: Callable[[list[Sample]], Any]
    kept: dict[int, Sample] = field(default_factory=dict)

    def load(self, index: int) -> Sample:
        sample = self.kept.get(index) or self.recordings.load(self.samples[index])
        if sample.frames is None and len(self.kept) < MOST_KEPT:
            self.kept[index] = sample
        return sample

    def __getitem__(self, indices: list[int]) -> Batch:
        samples = list(map(self.load, indices))
        return Batch(samples, self.collate(samples) if samples else None)
