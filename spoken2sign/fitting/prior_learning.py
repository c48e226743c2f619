"""Learns a pose prior from poses, by expectation-maximisation."""

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.body.model import Body
from spoken2sign.fitting.prior import PARTS, Mixture, Prior, blend
from spoken2sign.fitting.state import part

COMPONENTS = {"trunk": 1, "arm": 8, "hand": 8}
POSES_PER_COMPONENT = 1000
MOST_POSES = 60_000
LEAST_SPREAD = 0.03  # radians
# The anatomical prior stays in the mixture, so that a pose which the examples lack can still be fitted.
ANATOMICAL_SHARE = 0.01


def learn_prior(poses: dict[str, Float[Tensor, "poses 55 3"]], body: Body) -> Prior:
    """From examples for each of `PARTS`. A part that has none keeps the anatomical prior."""
    anatomical, anatomy = Prior.load(), Anatomy(body)
    mixtures, (low, high) = anatomical.mixtures, anatomical.limits
    for name, examples in poses.items():
        angles = anatomy.to_angles(examples[:: -(-len(examples) // MOST_POSES)])
        angles = torch.cat([part(angles, hinges) for hinges in PARTS[name]])
        least, most = angles.quantile(torch.tensor([0.005, 0.995]), dim=0)
        for hinges in PARTS[name]:  # the limits widen to take in the examples
            low[hinges], high[hinges] = low[hinges].minimum(least - 0.1), high[hinges].maximum(most + 0.1)
        count = max(1, min(COMPONENTS[name], len(angles) // POSES_PER_COMPONENT))
        mixtures[name] = blend(
            [_fit_mixture(angles, count), mixtures[name]], [1 - ANATOMICAL_SHARE, ANATOMICAL_SHARE]
        )
    return Prior(mixtures, torch.stack([low, high]))


def _fit_mixture(angles: Float[Tensor, "poses hinges"], count: int) -> Mixture:
    seeds = angles[torch.randperm(len(angles), generator=torch.Generator().manual_seed(0))[:count]]
    belonging = (-torch.cdist(seeds, angles).square()).softmax(0)
    for _ in range(25):
        belonging = belonging + 1e-9
        within = belonging / belonging.sum(1, keepdim=True)
        means = within @ angles
        away = angles - means[:, None]
        covariances = (away * within[..., None]).mT @ away + LEAST_SPREAD**2 * torch.eye(angles.shape[1])
        mixture = Mixture(belonging.mean(1), means, covariances)
        belonging = (-mixture.energies(angles)[0] / 2).softmax(0)
    return mixture
