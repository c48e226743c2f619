"""A trained recogniser as the judge of a dictionary's takes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from spoken2sign.body.model import Body
from spoken2sign.dictionary.store import fold, is_letter
from spoken2sign.motion import Motion
from spoken2sign.networks import coordinates, two_stream  # noqa: F401 (`rebuild` chooses among loaded encoders)
from spoken2sign.networks.blueprints import rebuild
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.encoder import Encoder
from spoken2sign.networks.inputs import stack_views
from spoken2sign.networks.stored import load_network, stored
from spoken2sign.networks.views import Views, motion_points, project
from spoken2sign.retrieval import encoder  # noqa: F401
from spoken2sign.retrieval.clipping import Clipping
from spoken2sign.retrieval.interface import Retriever
from spoken2sign.retrieval.network import SignNetwork
from spoken2sign.retrieval.summary import summary

CHECKPOINT_KEY = "retriever"


@dataclass
class TrainedRetriever(Retriever):
    network: SignNetwork
    views: Views
    clipping: Clipping
    body: Body
    fingerprint: str = ""

    def __post_init__(self) -> None:
        # A corpus's `thank you` is a dictionary's THANK-YOU. Where two glosses fold alike, spelling decides.
        numbered = list(enumerate(self.network.glosses))
        self.numbers = {fold(gloss): at for at, gloss in numbered if not is_letter(gloss)}
        self.numbers |= {gloss: at for at, gloss in numbered}

    @torch.no_grad()
    def confidences(self, motions: Sequence[Motion], glosses: Sequence[str]) -> list[float | None]:
        numbers = [self.numbers.get(gloss, self.numbers.get(fold(gloss))) for gloss in glosses]
        clips, summaries = [], []
        for motion, number in zip(motions, numbers, strict=True):
            if number is not None:
                points = motion_points(motion, self.body)
                points = points[self.clipping.part(project(points, motion.fps))]
                clips.append(self.views.look(points[self.clipping.choose(len(points))], motion.fps))
                if self.network.discriminant:
                    summaries.append(summary(self.views.look(points, motion.fps), self.views.angles))
        if not clips:
            return [None] * len(numbers)
        device = next(self.network.parameters()).device
        inputs = stack_views(clips).to(device)
        rows = iter(self.network(inputs, torch.stack(summaries).to(device) if summaries else None).cpu())
        return [None if number is None else float(next(rows)[number]) for number in numbers]


def load_retriever(path: str | Path, body: Body | None = None) -> TrainedRetriever:
    """One that learned from 2D keypoints sees each take from the front."""
    checkpoint = read_checkpoint(path)
    with stored(checkpoint, CHECKPOINT_KEY, path) as saved:
        network = SignNetwork(
            rebuild(Encoder, saved["encoder"], path),
            saved["glosses"],
            saved["detectors"],
            0,
            saved["summary_weight"],
        )
        load_network(network, checkpoint)
        views, clipping = Views("motion", tuple(saved["angles"])), Clipping(**saved["clipping"])
    with Path(path).open("rb") as file:
        fingerprint = hashlib.file_digest(file, "sha256").hexdigest()
    network = network.eval().to("cuda" if torch.cuda.is_available() else "cpu")
    return TrainedRetriever(network, views, clipping, body or Body.load(), fingerprint)
