"""Clips for the prediction loop: shared out over the ranks, analysed, and batched."""

import heapq
from collections.abc import Iterator, Sequence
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


@dataclass
class Batches:
    clips: list[Clip]
    frames: int
    estimator: str
    failures: dict[str, InputError]

    def __iter__(self) -> Iterator[Batch]:
        batch: Batch = []
        frames = 0
        for clip in self.clips:
            batch.append((clip, self._keypoints(clip)))
            frames += clip.frame_count
            if frames >= self.frames:
                yield batch
                batch, frames = [], 0
        if batch:
            yield batch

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
        self.allow_zero_length_dataloader_with_multiple_devices = True

    def setup(self, stage: str) -> None:
        trainer = self.trainer
        assert trainer
        writers = [callback for callback in trainer.callbacks if isinstance(callback, MotionWriter)]  # type: ignore[attr-defined]
        # One rank decides what is left, since a slower one would see files that the others have just written.
        left: list[int] | InputError = []
        if trainer.is_global_zero:
            try:
                left = [
                    n for n, clip in enumerate(self.clips) if not (writers and writers[0].has(clip, trainer))
                ]
            except InputError as error:
                left = error
        if isinstance(left := trainer.strategy.broadcast(left), InputError):
            raise left
        self.share = share_out([self.clips[n] for n in left], trainer.world_size)[trainer.global_rank]

    def transfer_batch_to_device(self, batch: Batch, *_: object) -> Batch:  # type: ignore[override]
        return batch  # the fitter moves what it needs

    def predict_dataloader(self) -> Batches:
        trainer, failures = self.trainer, {}
        assert trainer
        if not all(clip.is_analysed(self.estimator) for clip in self.share):
            devices = load_estimator(self.estimator).devices()
            own = devices[trainer.local_rank :: trainer.num_devices] or devices[:1]
            failures = analyse(self.share, self.estimator, own)
        device = trainer.strategy.root_device
        frames = self.batch_frames or thread_count(device) * sweep_frames(device) * 9 // 10
        return Batches(self.share, frames, self.estimator, failures)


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
