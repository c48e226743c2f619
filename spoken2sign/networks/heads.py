"""TwoStream-SLR's head, between an encoder's features and a classifier."""

import torch
from jaxtyping import Bool
from torch import Tensor, nn
from torch.nn import functional as F

from spoken2sign.networks.encoder import Features

Mask = Bool[Tensor, "batch steps"]


class TemporalHead(nn.Module):
    def __init__(self, inputs: int, width: int = 512, dropout: float = 0.1) -> None:
        super().__init__()
        self.linear, self.batch_norm = nn.Linear(inputs, width), nn.BatchNorm1d(width)
        self.before, self.after = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.widen = nn.Conv1d(width, 4 * width, 3, padding=1)
        self.narrow = nn.Conv1d(4 * width, width, 3, padding=1)
        self.dropout = nn.Dropout(dropout)

    def forward(self, features: Features, mask: Mask) -> Features:
        own_steps = self.batch_norm(self.linear(features[mask]))
        features = own_steps.new_zeros(*mask.shape, own_steps.shape[-1]).index_put((mask,), own_steps)
        features = self.dropout(F.relu(features) + positions(features))
        inner = F.relu(self.widen(self.before(features).transpose(1, 2) * mask[:, None]))
        inner = self.narrow(self.dropout(inner) * mask[:, None])
        return self.after(features + self.dropout(inner).transpose(1, 2))


def positions(features: Features) -> Tensor:
    """The Transformer's sinusoids."""
    steps, width = features.shape[1:]
    rates = 1e4 ** -(torch.arange(0, width, 2, device=features.device) / width)
    angles = torch.arange(steps, device=features.device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]
