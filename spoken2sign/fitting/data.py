"""Clips for the prediction loop: shared out over the ranks, analysed, and batched."""

import heapq
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from lightning.pytorch import LightningDataModule

from spoken2sign.errors import InputError
from spoken2sign.fitting.module import Batch
from spoken2sign.fitting.threads import thread_count
from spoken2sign.fitting.timeline import sweep_frames
from spoken2sign.fitting.writer import MotionWriter
from spoken2sign.keypoints.clips import Clip, analyse, find_clips, parse_size
from spoken2sign.keypoints.estimators import load_estimator
from spoken2sign.keypoints.record import Keypoints


def share_out(clips: Sequence[Clip], ranks: int) -> list[list[Clip]]:
    """Longest first, each clip goes to the rank that has the fewest frames."""
    shares: list[list[Clip]] = [[] for _ in range(ranks)]
    loads = [(0, rank) for rank in range(ranks)]
    for clip in sorted(clips, key=lambda clip: -clip.frame_count):
        frames, rank = loads[0]
        shares[rank].append(clip)
        heapq.heapreplace(loads, (frames + clip.frame_count, rank))
    return shares


def grouped(clips: Iterable[Clip], frames: int) -> Iterator[list[Clip]]:
    group: list[Clip] = []
    count = 0
    for clip in clips:
        group.append(clip)
        count += clip.frame_count
        if count >= frames:
            yield group
            group, count = [], 0
    if group:
        yield group


def groups_left(share: Sequence[Clip], done: Container[str], frames: int) -> list[list[Clip]]:
    """A batch that was cut short runs again whole, and other missing clips are batched afresh.

    A clip's batch changes its rounding. Training on the fits would amplify that into another result.
    """
    unfinished, strays = [], []
    for group in grouped(share, frames):
        if group[-1].name in done:
            strays += [clip for clip in group if clip.name not in done]
        else:
            unfinished.append(group)
    return [*unfinished, *grouped(strays, frames)]


@dataclass
class Batches:
    groups: list[list[Clip]]
    estimator: str
    failures: dict[str, InputError]

    def __iter__(self) -> Iterator[Batch]:
        for group in self.groups:
            yield [(clip, self._keypoints(clip)) for clip in group]

    def _keypoints(self, clip: Clip) -> Keypoints | InputError:
        try:
            return self.failures.get(clip.name) or clip.keypoints(self.estimator)
        except InputError as error:
            return error


class GivenClips(LightningDataModule):
    def __init__(
        self, clips: Sequence[Clip], estimator: str = "mediapipe", batch_frames: int | None = None
    ) -> None:
        super().__init__()
        load_estimator(estimator)
        self.clips, self.estimator, self.batch_frames = list(clips), estimator, batch_frames
        self.share: list[Clip] = []
        self.done: set[str] = set()
        self.allow_zero_length_dataloader_with_multiple_devices = True

    def setup(self, stage: str) -> None:
        trainer = self.trainer
        assert trainer
        writers = [callback for callback in trainer.callbacks if isinstance(callback, MotionWriter)]  # type: ignore[attr-defined]
        # One rank decides what is left, since a slower one would see files that the others have just written.
        done: set[str] | InputError = set()
        if trainer.is_global_zero and writers:
            try:
                done = {clip.name for clip in self.clips if writers[0].has(clip, trainer)}
            except InputError as error:
                done = error
        if isinstance(done := trainer.strategy.broadcast(done), InputError):
            raise done
        device = trainer.strategy.root_device
        frames = self.batch_frames or thread_count(device) * sweep_frames(device) * 9 // 10
        self.done = done
        clips = self.clips if len(done) < len(self.clips) else []  # sharing them out opens each one
        self.groups = groups_left(share_out(clips, trainer.world_size)[trainer.global_rank], done, frames)
        self.share = [clip for group in self.groups for clip in group]

    def transfer_batch_to_device(self, batch: Batch, *_: object) -> Batch:  # type: ignore[override]
        return batch  # the fitter moves what it needs

    def predict_dataloader(self) -> Batches:
        trainer, failures = self.trainer, {}
        assert trainer
        if not all(clip.is_analysed(self.estimator) for clip in self.share):
            devices = load_estimator(self.estimator).devices()
            own = devices[trainer.local_rank :: trainer.num_devices] or devices[:1]
            failures = analyse(self.share, self.estimator, own)
        return Batches(self.groups, self.estimator, failures)


class ClipFolder(GivenClips):
    def __init__(
        self,
        root: str,
        estimator: str = "mediapipe",
        size: str | None = None,
        fps: float | None = None,
        batch_frames: int | None = None,
    ) -> None:
        """Every clip at or below a path.

        Args:
            root: A clip, an archive of keypoints, or a folder of those.
            estimator: mediapipe or mmpose, for clips that are pictures.
            size: WIDTHxHEIGHT of the picture, for keypoints that do not record it.
            fps: The frame rate, for clips that do not record it.
            batch_frames: About how many frames to fit at once. The default suits the device.
        """
        super().__init__(find_clips(root, parse_size(size) if size else None, fps), estimator, batch_frames)
