"""The turned squares that the networks are shown. A point of the picture is the complex number x + iy."""

import cmath
import math
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Complex, Float
lazy import cv2

from spoken2sign.keypoints.footage import Picture

type Points = Complex[np.ndarray, "*points"]


def as_points(coordinates: Float[np.ndarray, "*points axes"]) -> Points:
    return coordinates[..., 0] + 1j * coordinates[..., 1]


def as_xy(points: Points) -> Float[np.ndarray, "*points 2"]:
    return np.stack([points.real, points.imag], -1)


class Region(NamedTuple):
    centre: complex
    across: complex  # from its left edge to its right

    @classmethod
    def whole(cls, picture: Picture) -> Self:
        height, width = picture.shape[:2]
        return cls(complex(width, height) / 2, max(width, height))

    @classmethod
    def around(cls, points: Points, across: complex, scale: float, lift: float = 0) -> Self:
        """`scale` times the points' box along `across`, moved up by `lift` of that box's height."""
        turn = cmath.rect(1, cmath.phase(across))
        upright = points / turn
        low, high = (complex(end(upright.real), end(upright.imag)) for end in (np.min, np.max))
        size = high - low
        return cls(
            ((low + high) / 2 - 1j * lift * size.imag) * turn, scale * max(size.real, size.imag) * turn
        )

    @classmethod
    def reaching(cls, centre: complex, top: complex, scale: float, lift: float = 0) -> Self:
        """`scale` times the square that has `top` in the middle of its upper edge."""
        return cls(centre + 2 * lift * (top - centre), 2j * scale * (top - centre))

    def cut(self, picture: Picture, size: int, black_border: bool = False) -> Picture:
        step, corner = self.across / size, self.place(np.array(0j))
        matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
        border = cv2.BORDER_CONSTANT if black_border else cv2.BORDER_REPLICATE
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, matrix, (size, size), flags=flags, borderMode=border)

    def place(self, shares: Points) -> Points:
        """From shares of the square to pixels of the picture."""
        return self.centre + (shares - (0.5 + 0.5j)) * self.across

    def holds(self, points: Points, share: float) -> bool:
        """Whether the middle `share` of the square has them all."""
        offsets = (points - self.centre) / self.across
        return max(np.abs(offsets.real).max(), np.abs(offsets.imag).max()) <= share / 2

    def is_near(self, other: Self, degrees: float, shift: float, growth: float) -> bool:
        ratio = other.across / self.across
        return (
            abs(cmath.phase(ratio)) <= math.radians(degrees)
            and abs(other.centre - self.centre) <= shift * abs(self.across)
            and abs(abs(ratio) - 1) <= growth
        )
