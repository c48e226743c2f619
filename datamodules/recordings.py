"""Finds each sample's video, keypoints and motion by its name, and loads those that a component needs."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np
import torch

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import Clip, analyse
from spoken2sign.keypoints.footage import VIDEO_SUFFIXES, Footage
from spoken2sign.motion import Motion
from spoken2sign.networks.samples import Need, Sample


def by_name[Found](named: Iterable[tuple[str, Found]]) -> dict[str, Found]:
    """Each under its whole name and under every shorter end of it that is its alone: `dev/a` and `a`."""
    whole = {unicodedata.normalize("NFC", name): value for name, value in named}
    ends: dict[str, list[Found]] = {}
    for name, value in whole.items():
        parts = PurePosixPath(name).parts
        for start in range(1, len(parts)):
            ends.setdefault("/".join(parts[start:]), []).append(value)
    return {end: values[0] for end, values in ends.items() if len(values) == 1} | whole


def videos_in(folders: Iterable[Path], fps: float | None) -> dict[str, Clip]:
    """The videos and folders of frames directly in `folders`. It lists none of their million frames."""
    return {
        path.name if path.is_dir() else path.stem: Clip(
            path.stem, path, "frames" if path.is_dir() else "video", fps=fps
        )
        for folder in folders
        if folder.is_dir()
        for path in sorted(folder.iterdir())
        if path.name[0] != "." and (path.suffix.lower() in VIDEO_SUFFIXES or path.is_dir())
    }


@dataclass(frozen=True)
class Recordings:
    needs: Collection[Need]
    keypoints: Mapping[str, Clip] | None  # None: estimate them from the videos
    motions: Mapping[str, Path]
    estimator: str

    def keypoint_clip(self, sample: Sample) -> Clip | None:
        return sample.video if self.keypoints is None else self.keypoints.get(sample.name)

    def has(self, sample: Sample, need: Need) -> bool:
        if need == "frames":
            return sample.video is not None and sample.video.has_pictures
        if need == "keypoints":
            return self.keypoint_clip(sample) is not None
        return sample.name in self.motions if need == "motion" else bool(getattr(sample, need))

    def faults(self, samples: Sequence[Sample]) -> dict[str, InputError]:
        """Estimates keypoints where it must, and finds damaged clips before training meets them."""
        found = ((sample.name, self.keypoint_clip(sample)) for sample in samples if "keypoints" in self.needs)
        clips = {name: replace(clip, name=name) for name, clip in found if clip}
        faults = analyse(list(clips.values()), self.estimator) if clips else {}
        for sample in samples:
            try:
                if sample.name in clips and sample.name not in faults:
                    clips[sample.name].keypoints(self.estimator)
                if "frames" in self.needs and sample.video and sample.video.kind == "video":
                    Footage.open(sample.video.path)
            except InputError as error:
                faults[sample.name] = error
        return faults

    def load(self, sample: Sample) -> Sample:
        if "frames" in self.needs and sample.video:
            sample = replace(sample, frames=torch.from_numpy(np.stack(list(sample.video.pictures() or ()))))
        if "keypoints" in self.needs and (clip := self.keypoint_clip(sample)):
            sample = replace(sample, keypoints=clip.keypoints(self.estimator))
        if "motion" in self.needs:
            sample = replace(sample, motion=Motion.load(self.motions[sample.name]))
        return sample
