"""Transitions whose length a trained network gives."""

from collections.abc import Sequence
from pathlib import Path

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.model import Body
from spoken2sign.connector.distance import DistanceConnector
from spoken2sign.connector.interface import Pair
from spoken2sign.connector.joins import FPS, Joins
from spoken2sign.connector.lengths import LengthNetwork
from spoken2sign.motion import Motion
from spoken2sign.networks.blueprints import rebuild
from spoken2sign.networks.checkpoints import read_checkpoint
from spoken2sign.networks.stored import load_network, stored

CHECKPOINT_KEY = "connector"


class LearnedConnector(DistanceConnector):
    def __init__(
        self, network: LengthNetwork, body: Body, flat: bool, longest_gap: float, steered: bool = True
    ) -> None:
        """
        Args:
            flat: Whether the network learned from 2D keypoints.
            longest_gap: That it learned from, in frames at 25 fps.
            steered: The untrained connector's eased paths and detours, or else the paper's even blend.
        """
        super().__init__(body)
        self.network, self.flat, self.longest_gap, self.steered = network.eval(), flat, longest_gap, steered
        self.rest = Anatomy(body).rest_pose()

    @torch.no_grad()
    def lengths(self, pairs: Sequence[Pair]) -> Float[Tensor, " pairs"]:
        """In frames at 25 fps, unrounded."""
        signs = [(_without_hold(before), _without_hold(after)) for before, after in pairs]
        return self.network(Joins.of_motion(signs, self.body, self.flat)).clamp(0, self.longest_gap)

    def frames_between(self, pairs: Sequence[Pair], metres: Tensor) -> Float[Tensor, " pairs"]:
        # No pair in a corpus shows the hands rising from rest, or dropping back.
        at_rest = [any(bool((sign.pose_rotvecs == self.rest).all()) for sign in pair) for pair in pairs]
        learned = self.lengths(pairs) * pairs[0][0].fps / FPS
        return torch.where(torch.tensor(at_rest), super().frames_between(pairs, metres), learned)

    def connect_all(self, pairs: Sequence[Pair]) -> list[Motion]:
        steered = super().connect_all(pairs)
        if self.steered:
            return steered
        return [
            before[-1:].blend(after[:1], torch.linspace(0, 1, len(between) + 2)[1:-1])
            for (before, after), between in zip(pairs, steered, strict=True)
        ]


def _without_hold(sign: Motion) -> Motion:
    """Stitching repeats a sign's last frame, which a corpus's signs never do."""
    moving = (sign.pose_rotvecs != sign.pose_rotvecs[-1]).flatten(1).any(1).nonzero()
    return sign[: int(moving[-1]) + 2] if len(moving) else sign


def load_connector(path: str | Path, body: Body | None = None) -> LearnedConnector:
    checkpoint = read_checkpoint(path)
    with stored(checkpoint, CHECKPOINT_KEY, path) as saved:
        network = rebuild(LengthNetwork, saved["network"], path)
        load_network(network, checkpoint)
        settings = bool(saved["flat"]), float(saved["longest_gap"]), bool(saved["steered"])
    return LearnedConnector(network, body or Body.load(), *settings)
