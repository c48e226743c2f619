"""Pose priors: Gaussian mixtures over the hinges of the trunk, an arm and a hand. Both sides share theirs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import HINGES, hinge_radians
from spoken2sign.body.layout import FINGERS as FINGER_NAMES
from spoken2sign.files import open_npz, whole_file
from spoken2sign.fitting.costs import System
from spoken2sign.fitting.state import ANGLES, ARMS, FINGERS, TRUNK, WRISTS, by_column, part

PARTS = {"trunk": [TRUNK], "arm": ARMS, "hand": FINGERS}
FORMAT_VERSION = 1
# A detected wrist is not the joint's true centre, so the wrist may seem to bend further than it can.
WRIST_GIVE = 0.25  # radians


@dataclass(frozen=True)
class Mixture:
    shares: Float[Tensor, "components"]
    means: Float[Tensor, "components hinges"]
    covariances: Float[Tensor, "components hinges hinges"]

    def marginal(self, hinges: list[int], device: torch.device) -> Mixture:
        covariances = self.covariances[:, hinges][:, :, hinges]
        return Mixture(self.shares.to(device), self.means[:, hinges].to(device), covariances.to(device))

    def merged(self) -> Mixture:
        """One Gaussian with the same mean and covariance."""
        mean = self.shares @ self.means
        away = self.means - mean
        covariance = torch.tensordot(self.shares, self.covariances + away[..., None] * away[:, None], 1)
        return Mixture(torch.ones(1), mean[None], covariance[None])

    @cached_property
    def precisions(self) -> Float[Tensor, "components hinges hinges"]:
        return self.covariances.double().inverse().to(self.means)

    @cached_property
    def _offsets(self) -> Float[Tensor, "components"]:
        return self.covariances.double().logdet().to(self.means) - 2 * self.shares.log()

    def energies(self, angles: Float[Tensor, "frames hinges"]) -> tuple[Tensor, Tensor]:
        """Under each component, twice the negative log density and half its gradient; components first."""
        away = angles - self.means[:, None]
        pulls = away @ self.precisions
        return (away * pulls).sum(-1) + self._offsets[:, None], pulls

    def energy(self, angles: Float[Tensor, "frames hinges"]) -> Float[Tensor, "frames"]:
        return -2 * (-self.energies(angles)[0] / 2).logsumexp(0)


def blend(mixtures: Sequence[Mixture], shares: Sequence[float]) -> Mixture:
    return Mixture(
        torch.cat([mixture.shares * share for mixture, share in zip(mixtures, shares, strict=True)]),
        torch.cat([mixture.means for mixture in mixtures]),
        torch.cat([mixture.covariances for mixture in mixtures]),
    )


@dataclass
class MixtureCost:
    mixture: Mixture
    angles: Float[Tensor, "frames hinges"]
    place: slice  # in the system
    weight: Float[Tensor, "frames"]

    def energy(self) -> Float[Tensor, "frames"]:
        return self.weight * self.mixture.energy(self.angles)

    def add_to(self, system: System) -> None:
        energies, pulls = self.mixture.energies(self.angles)
        shares = ((energies.amin(0) - energies) / 2).clamp(min=-30).softmax(0) * self.weight
        system[:, self.place, self.place] += torch.tensordot(shares.T, self.mixture.precisions, 1)
        system[:, self.place, -1] += (shares[..., None] * pulls).sum(0)


@dataclass(frozen=True)
class Prior:
    mixtures: dict[str, Mixture]  # by the names in `PARTS`
    limits: Float[Tensor, "2 hinges"]  # the lowest angles, then the highest

    @classmethod
    def load(cls, path: str | Path | None = None) -> Self:
        """A file from `spoken2sign prior`; without a path, the anatomical prior."""
        if path is None:
            mixtures = {name: _signing(sides[0]) for name, sides in PARTS.items()}
            mixtures["arm"] = blend([mixtures["arm"], _hanging()], [0.8, 0.2])
            give = part(by_column(*((wrist, WRIST_GIVE) for wrist in WRISTS)), ANGLES)
            return cls(mixtures, torch.stack([hinge_radians("low") - give, hinge_radians("high") + give]))
        with open_npz(path, "a pose prior") as arrays:
            if (version := arrays["format_version"].item()) != FORMAT_VERSION:
                raise ValueError(f"its format is {version}, and this spoken2sign reads {FORMAT_VERSION}")
            mixtures = {}
            for name, sides in PARTS.items():
                shares, means, covariances = (
                    torch.from_numpy(arrays[f"{name}_{field}"].astype(np.float32))
                    for field in ("shares", "means", "covariances")
                )
                size = (shares.numel(), len(sides[0]))
                if (shares.shape, means.shape, covariances.shape) != (size[:1], size, (*size, size[1])):
                    raise ValueError(f"the {name}'s arrays have the wrong shape")
                if (
                    torch.linalg.cholesky_ex(covariances)[1].any()
                    or not (shares.log() + means.sum(1)).isfinite().all()
                ):
                    raise ValueError(f"the {name}'s arrays are not a distribution")
                mixtures[name] = Mixture(shares, means, covariances)
            limits = torch.from_numpy(arrays["limits"].astype(np.float32).reshape(2, len(ANGLES)))
            if not ((limits[0] < limits[1]) & (limits.abs() < 2 * torch.pi)).all():
                raise ValueError("its limits are not ranges of angles")
        return cls(mixtures, limits)

    def merged(self) -> Prior:
        """For a state that is still far off, which a mixture would trap in the nearest component."""
        return Prior({name: mixture.merged() for name, mixture in self.mixtures.items()}, self.limits)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"limits": self.limits.numpy()} | {
            f"{name}_{field}": getattr(mixture, field).numpy()
            for name, mixture in self.mixtures.items()
            for field in ("shares", "means", "covariances")
        }

    def save(self, path: str | Path) -> None:
        with whole_file(path) as partial, partial.open("wb") as file:
            np.savez(file, format_version=FORMAT_VERSION, **self.to_arrays())  # type: ignore[arg-type, unused-ignore]


# Degrees: each hinge's usual angle in signing, and how far it strays by itself.
_USUAL = {
    **{"spine1_lean": (0, 10), "spine1_tilt": (0, 10), "spine2_turn": (0, 10)},
    **{
        "neck_nod": (0, 5),
        "neck_tilt": (0, 4),
        "head_turn": (0, 14),
        "head_nod": (0, 9),
        "head_tilt": (0, 7),
    },
    **{"collar_forward": (8, 5), "collar_lift": (-4, 5)},
    **{
        "shoulder_forward": (15, 14),
        "shoulder_out": (20, 14),
        "shoulder_inward": (20, 28),
        "elbow_flex": (85, 40),
    },
    **{"wrist_pronate": (0, 55), "wrist_flex": (0, 28), "wrist_deviate": (-5, 20)},
    **{"thumb1_flex": (25, 22), "thumb1_spread": (5, 20), "thumb1_twist": (0, 15)},
    **{"thumb2_flex": (10, 18), "thumb2_spread": (0, 10), "thumb3_flex": (15, 20)},
}
for _finger in FINGER_NAMES[1:]:
    _USUAL |= {f"{_finger}1_flex": (35, 18), f"{_finger}1_spread": (0, 10)}
    _USUAL |= {f"{_finger}2_flex": (35, 18), f"{_finger}3_flex": (20, 11)}


def _curl(fingers: str, knuckle: float, middle: float) -> dict[str, float]:
    """One tendon bends a finger's last two joints."""
    bends = {1: knuckle, 2: middle, 3: 0.6 * middle}
    return {f"{finger}{joint}_flex": bend for finger in fingers.split() for joint, bend in bends.items()}


# Degrees: movements that hinges make together, each by one standard deviation.
_SYNERGIES: list[dict[str, float]] = [
    {"neck_nod": 3, "head_nod": 4},
    {"collar_forward": 4, "collar_lift": 3, "shoulder_forward": 16, "elbow_flex": 10},
    {"collar_lift": 3, "shoulder_out": 10, "shoulder_inward": 10},
    {"thumb1_flex": 10, "thumb2_flex": 12, "thumb3_flex": 12},
    _curl("index middle ring pinky", 18, 0),
    _curl("index middle ring pinky", 10, 22),
    _curl("middle ring pinky", 14, 18),
    _curl("ring pinky", 10, 14),
    *(_curl(finger, 5, 14) for finger in FINGER_NAMES[1:]),
]


def _signing(hinges: range) -> Mixture:
    names = [HINGES[hinge].name.removeprefix("left_") for hinge in hinges]
    mean, own = torch.tensor([_USUAL[name] for name in names], dtype=torch.float32).deg2rad().T
    together = torch.tensor([[float(moves.get(name, 0)) for name in names] for moves in _SYNERGIES]).deg2rad()
    return Mixture(torch.ones(1), mean[None], (own.square().diag() + together.T @ together)[None])


def _hanging() -> Mixture:
    spreads = torch.tensor([6.0, 5, 12, 10, 35, 22, 45, 25, 20]).deg2rad()
    mean = part(hinge_radians("rest"), ARMS[0]) + torch.tensor([5.0, 0, -3, 0, 0, 12, 0, 0, 0]).deg2rad()
    return Mixture(torch.ones(1), mean[None], spreads.square().diag()[None])
