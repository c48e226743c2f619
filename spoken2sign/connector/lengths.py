"""Networks that say how many frames lie between two signs."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from spoken2sign.connector.joins import HAND_POINTS, JOINED_POINTS, Joins
from spoken2sign.networks.blueprints import Blueprinted

USUAL_FRAMES = 4.0
MOST_SPREADS = 3.0


class LengthNetwork(Blueprinted):
    def forward(self, joins: Joins) -> Float[Tensor, " pairs"]:
        """Frames at 25 fps, unrounded."""
        raise NotImplementedError

    def calibrate(self, joins: Joins) -> None:
        """Called with the training pairs before training starts anew."""


class FixedLength(LengthNetwork):
    """The paper's first ablation, with a learning rate of zero. With another it learns the median."""

    def __init__(self, frames: float = USUAL_FRAMES) -> None:
        super().__init__()
        self.frames = nn.Parameter(torch.tensor(float(frames)))

    def forward(self, joins: Joins) -> Float[Tensor, " pairs"]:
        return self.frames.expand(len(joins.places))


class PoseLength(LengthNetwork):
    """The paper's MLP, on the two poses and the distances between them."""

    def __init__(self, arms: bool = True, distances: bool = True) -> None:
        """
        Args:
            arms: Whether it reads elbows and wrists besides the hands.
            distances: Whether it reads how far each point has to go.
        """
        super().__init__()
        self.points = list(range(len(JOINED_POINTS))) if arms else HAND_POINTS.tolist()
        self.distances = distances
        self.layers = nn.Sequential(
            *(nn.Linear(len(self.points) * (6 + distances), 64), nn.ReLU()),
            *(nn.Linear(64, 64), nn.ReLU()),
            *(nn.Linear(64, 32), nn.ReLU()),
            nn.Linear(32, 1),
        )

    def forward(self, joins: Joins) -> Float[Tensor, " pairs"]:
        places = joins.places[:, :, self.points]
        distances = [(places[:, 1] - places[:, 0]).norm(dim=-1)] * self.distances
        return self.layers(torch.cat([places.flatten(1), *distances], dim=1))[:, 0]


class MovementLength(LengthNetwork):
    """Reads how far each point has to go and how it moves at both ends, but not where it is."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int = 128, dropout: float = 0.1) -> None:
        """
        Args:
            width: Of the hidden layer.
            dropout: Of the hidden layer.
        """
        super().__init__()
        count = 6 * len(JOINED_POINTS) + 2
        self.register_buffer("mean", torch.zeros(count))
        self.register_buffer("spread", torch.ones(count))
        self.hidden = nn.Sequential(nn.Linear(count, width), nn.GELU(), nn.Dropout(dropout))
        self.output, self.direct = nn.Linear(width, 1), nn.Linear(count, 1, bias=False)
        nn.init.zeros_(self.direct.weight)

    def features(self, joins: Joins) -> Float[Tensor, "pairs features"]:
        way = joins.places[:, 1] - joins.places[:, 0]
        distances = way.norm(dim=-1)[:, None]
        along = (joins.velocities * way[:, None]).sum(-1) / (distances + 1e-3)
        change = joins.velocities.diff(dim=1).norm(dim=-1)
        lengths = torch.cat([distances, joins.velocities.norm(dim=-1), along, change], dim=1).flatten(1)
        # A movement's time grows with about the root of its length.
        return torch.cat([lengths.abs().sqrt().copysign(lengths), joins.durations.log()], dim=1)

    def calibrate(self, joins: Joins) -> None:
        spread, mean = torch.std_mean(self.features(joins), dim=0, correction=0)
        self.mean.copy_(mean)
        self.spread.copy_(spread.clamp(min=1e-2))

    def forward(self, joins: Joins) -> Float[Tensor, " pairs"]:
        # A dictionary's careful signs lie outside what a corpus of talk shows.
        features = ((self.features(joins) - self.mean) / self.spread).clamp(-MOST_SPREADS, MOST_SPREADS)
        return USUAL_FRAMES + (self.output(self.hidden(features)) + self.direct(features))[:, 0]
