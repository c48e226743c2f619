"""A trained segmentor, which recognises glosses and cuts sentences. Its checkpoint is all that it needs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import Clip, analyse
from spoken2sign.keypoints.footage import DEFAULT_FPS, Footage
from spoken2sign.keypoints.progress import track
from spoken2sign.motion import Motion
from spoken2sign.networks import coordinates, two_stream  # noqa: F401  (a checkpoint may name these)
from spoken2sign.networks.blueprints import rebuild
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.encoder import Encoder
from spoken2sign.networks.inputs import Inputs, stack_views
from spoken2sign.networks.jitter import Jitter, random_for
from spoken2sign.networks.samples import Need, Sample
from spoken2sign.networks.stored import load_network, stored
from spoken2sign.networks.views import Views
from spoken2sign.segmentation.ctc import BLANK, Span, forced_alignment, widened
from spoken2sign.segmentation.cutting import Cutting, at_frames, in_frames
from spoken2sign.segmentation.lattice import best_cuts
from spoken2sign.segmentation.likeness import Likeness, Looks, looks_of
from spoken2sign.segmentation.losses import SMOOTHING
from spoken2sign.segmentation.network import UNKNOWN, Outputs, Recogniser
from spoken2sign.segmentation.timing import Timing

COMPONENT = "segmentor"
CLIPS_AT_ONCE = 8
LONGEST_SECONDS, MOST_GLOSSES = 600, 2000
FAINTEST = -8.0  # one frame's log odds against a gloss count no more than this

Cuts = list[Span] | InputError  # each gloss's source frames, or why there are none
Sentence = tuple[Clip | Path, tuple[str, ...], str]


class Reading(NamedTuple):
    """The network's outputs for one clip."""

    logs: np.ndarray  # of each step's gloss probabilities
    edges: np.ndarray
    covered: float  # how many steps the clip lasts; the last one may reach beyond it


@dataclass
class Draft:
    """A sentence's cuts so far, and what it takes to make them again."""

    cuts: list[Span]
    glosses: tuple[str, ...] = ()
    signer: str = ""
    frames: int = 0
    looks: Looks | None = None
    decide: Callable[[np.ndarray], list[Span]] | None = None


@dataclass(frozen=True)
class Segmentor:
    network: Recogniser
    views: Views
    cutting: Cutting
    timing: Timing | None = None  # of the corpus whose boundaries it learned; None after CTC alone

    @property
    def needs(self) -> tuple[Need, ...]:
        return recording_needs(self.network.encoder, self.views)

    def inputs(
        self, samples: Sequence[Sample], jitter: Jitter, counts: Sequence[int], epoch: int | None
    ) -> Inputs:
        """Each clip in so many frames. `epoch` is None outside training."""
        encoder, clips, frames = self.network.encoder, [], []
        for sample, count in zip(samples, counts, strict=True):
            turn = None if epoch is None else random_for(f"turn {sample.name}", epoch)
            views = self.views(sample, turn) if encoder.views else []
            views, pictures = jitter(
                views, count, random_for(sample.name, epoch or 0), sample.frames, encoder.video
            )
            clips.append(views)
            frames += [] if pictures is None else [pictures]
        return stack_views(clips, frames)

    def frames_read(self, sample: Sample) -> float:
        """The clip's length at the encoder's rate."""
        frames, fps = extent(sample)
        if frames > LONGEST_SECONDS * fps or len(sample.glosses) > MOST_GLOSSES:
            raise InputError(
                f"{sample.name} is over {LONGEST_SECONDS} seconds or {MOST_GLOSSES:,} glosses long. "
                "Split it into sentences."
            )
        return frames * (self.network.encoder.fps or fps) / fps

    def variants(self, samples: Sequence[Sample]) -> list[Inputs]:
        """The clips as they are, and then as `cutting` also wants them read."""
        jitters = [Jitter(), Jitter(mirror=1)] if self.cutting.mirror else [Jitter()]
        return [
            self.inputs(
                samples, jitter, [max(1, round(self.frames_read(one) * pace)) for one in samples], None
            )
            for pace in (1, *self.cutting.paces)
            for jitter in jitters
        ]

    @torch.no_grad()
    def read(self, variants: Sequence[Inputs]) -> list[tuple[Reading, ...]]:
        """For each clip, a reading of each variant."""
        placed = (inputs.to(self.network.shares.device) for inputs in variants)
        return list(zip(*(self._readings(self.network(inputs), inputs) for inputs in placed), strict=True))

    def cut(self, samples: Iterable[Sample | InputError]) -> list[Cuts]:
        """Give a whole corpus at once, as sentences help each other. It is loaded a few clips at a time."""
        drafts: list[Draft | InputError] = []
        # S3D takes gigabytes for one clip.
        size, waiting = (
            1 if isinstance(self.network.encoder, two_stream.S3DEncoder) else CLIPS_AT_ONCE,
            iter(samples),
        )
        while batch := list(islice(waiting, size)):
            sound = [sample for sample in batch if isinstance(sample, Sample)]
            found = iter(self.drafts(sound, self.read(self.variants(sound))) if sound else [])
            drafts += [next(found) if isinstance(sample, Sample) else sample for sample in batch]
        signed = [draft for draft in drafts if isinstance(draft, Draft) and draft.looks is not None]
        if self.cutting.compares and len(signed) > 1:
            self._compare(signed)
        return [draft.cuts if isinstance(draft, Draft) else draft for draft in drafts]

    def cut_clips(self, sentences: Sequence[Sentence], estimator: str = "mediapipe") -> list[Cuts]:
        """`cut` for clips or motion files, each with its glosses and its signer."""
        clips = [
            replace(clip, name=str(at)) for at, (clip, *_) in enumerate(sentences) if isinstance(clip, Clip)
        ]
        failures = analyse(clips, estimator) if "keypoints" in self.needs else {}
        samples = (failures.get(str(at)) or self._load(one, estimator) for at, one in enumerate(sentences))
        return self.cut(track(samples, len(sentences), "Cutting sentences"))

    def _load(self, sentence: Sentence, estimator: str) -> Sample | InputError:
        clip, glosses, signer = sentence
        sample = Sample(str(clip), glosses=glosses, signer=signer)
        try:
            for need in self.needs:
                if need == "motion" and isinstance(clip, Path):
                    sample = replace(sample, motion=Motion.load(clip))
                elif need == "keypoints" and isinstance(clip, Clip):
                    sample = replace(sample, keypoints=clip.keypoints(estimator))
                elif need == "frames" and isinstance(clip, Clip) and (pictures := clip.pictures()):
                    sample = replace(sample, video=clip, frames=torch.from_numpy(np.stack(list(pictures))))
                else:
                    return InputError(
                        f"{clip} has no {need}, which the segmentor reads. Give clips that have."
                    )
            self.frames_read(sample)
        except InputError as error:
            return error
        return sample

    def drafts(
        self, samples: Sequence[Sample], readings: Sequence[Sequence[Reading]]
    ) -> list[Draft | InputError]:
        """Cuts each sentence by itself."""
        labels = [self.network.labels(sample.glosses) for sample in samples]
        runs: list[list[Span] | None] = [[] for _ in samples]
        if self.timing is None or self.cutting.method == "paper":
            logs = [torch.from_numpy(reading[0].logs) for reading in readings]
            padded = torch.nn.utils.rnn.pad_sequence(logs, batch_first=True)
            # A gloss that it never learned may be any sign.
            padded[..., UNKNOWN] = padded[..., UNKNOWN:].logsumexp(-1)
            runs = forced_alignment(padded, torch.tensor([len(steps) for steps in logs]), labels)
        return [self._draft(*clip) for clip in zip(samples, labels, readings, runs, strict=True)]

    def _draft(
        self, sample: Sample, labels: list[int], readings: Sequence[Reading], runs: list[Span] | None
    ) -> Draft | InputError:
        (frames, fps), plain = extent(sample), readings[0]
        if runs is None or frames < len(labels):
            return InputError(
                f"{sample.name} is too short for its {len(labels)} glosses: it has {frames} frames. "
                "Check its glosses and its frame rate."
            )
        if not labels:
            return Draft([])
        if self.cutting.method == "paper":
            return Draft(in_frames(widened(runs, labels, plain.logs), plain.covered, frames))
        both = (
            at_frames(np.c_[one.edges, self._own(one.logs, labels)], one.covered, frames) for one in readings
        )
        edges, own = np.hsplit(sum(both, np.zeros(1)) / len(readings), [3])
        glosses, anchors = sample.glosses, in_frames(runs, plain.covered, frames) if runs else []

        def decide(likeness: np.ndarray | float) -> list[Span]:
            evidence = own + self.cutting.likeness * likeness
            if self.timing:
                scores = self.cutting.from_boundaries(edges, evidence, fps)
            else:
                scores = self.cutting.from_runs(anchors, evidence, fps)
            return best_cuts(*scores, *(self.timing or Timing()).lengths(glosses, frames, fps))

        is_compared = self.cutting.compares and self.network.encoder.views
        looks = looks_of(self.views(sample)[0]) if is_compared else None
        return Draft(decide(0.0), glosses, sample.signer, frames, looks, decide)

    def _compare(self, drafts: Sequence[Draft]) -> None:
        looks = [draft.looks for draft in drafts if draft.looks is not None]
        likeness = Likeness(looks, [draft.signer for draft in drafts], [draft.frames for draft in drafts])
        for _ in range(self.cutting.rounds):
            evidence = likeness.evidence(
                [draft.glosses for draft in drafts], [draft.cuts for draft in drafts]
            )
            for draft, own in zip(drafts, evidence, strict=True):
                assert draft.decide
                draft.cuts = draft.decide(own)

    def _own(self, logs: np.ndarray, labels: list[int]) -> np.ndarray:
        """If a step is in a sign, how much likelier each gloss is there than anywhere."""
        given_a_sign = logs[:, labels] - np.logaddexp.reduce(logs[:, BLANK + 1 :], axis=1, keepdims=True)
        shares = self.network.shares.cpu().numpy()[labels]
        return np.where(
            shares > 0, given_a_sign - np.log((1 - SMOOTHING) * shares + SMOOTHING / logs.shape[1]), 0
        ).clip(FAINTEST)

    def _readings(self, outputs: Outputs, inputs: Inputs) -> list[Reading]:
        arrays = (
            tensor.cpu().numpy()
            for tensor in (outputs.mean(), outputs.edges, outputs.lengths, inputs.lengths)
        )
        return [
            Reading(logs[:steps], edges[:steps], frames / self.network.encoder.stride)
            for logs, edges, steps, frames in zip(*arrays, strict=True)
        ]

    def describe(self) -> dict[str, Any]:
        """What a checkpoint holds beside the weights."""
        network = self.network
        return {
            "encoder": network.encoder.blueprint,
            "glosses": network.glosses,
            "head_width": network.head_width,
            "views": asdict(replace(self.views, body=None)),
            "cutting": asdict(self.cutting),
            "timing": self.timing and asdict(self.timing),
        }

    @classmethod
    def described(cls, checkpoint: dict[str, Any], source: object) -> Self:
        with stored(checkpoint, COMPONENT, source) as saved:
            network = Recogniser(
                rebuild(Encoder, saved["encoder"], source), saved["glosses"], saved["head_width"]
            )
            load_network(network, checkpoint)
            timing = Timing(**saved["timing"]) if saved["timing"] else None
            return cls(network, Views(**saved["views"]), Cutting(**saved["cutting"]), timing)


def load_segmentor(path: str | Path) -> Segmentor:
    segmentor = Segmentor.described(read_checkpoint(path), path)
    segmentor.network.eval()
    return segmentor


def recording_needs(encoder: Encoder, views: Views) -> tuple[Need, ...]:
    return (*(("frames",) if encoder.video else ()), *(views.needs if encoder.views else ()))


def extent(sample: Sample) -> tuple[int, float]:
    """Its frames and their rate."""
    for recording in (sample.keypoints, sample.motion):
        if recording is not None:
            return len(recording), recording.fps
    assert sample.frames is not None
    return len(sample.frames), Footage.open(
        sample.video.path, sample.video.fps
    ).fps if sample.video else DEFAULT_FPS
