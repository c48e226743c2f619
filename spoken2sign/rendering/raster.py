"""Compiled kernels that turn a mesh into pixels. They release the GIL, so frames run on threads.

A canvas has one row for each sample of a pixel row. Depth is kept as nearness, which is 0 where nothing is.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy import float32, float64, int32, uint64

# Each row's place across a pixel, in eighths. A rotated grid smooths upright fingers best.
FOUR_SAMPLES = np.array([3, 7, 1, 5])
ONE_SAMPLE = np.array([4])
NEAREST = 0.05  # metres; triangles nearer to the camera are dropped

# Where a sample looks for nearer surfaces, in metres. The short taps draw a line, the long ones a soft shade.
CREASE_TAPS = np.array([(1.6, 0), (0, 1.6), (2.4, 2.4), (2.4, -2.4), (5, 0), (0, 5), (5, 5), (5, -5)]) / 1000
CREASE_DARKNESS = np.array([0.11, 0.11, 0.055, 0.055, 0.035, 0.035, 0.025, 0.025], np.float32)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles on first use, which takes seconds, and keeps the result on disk for later runs."""
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written to
        return njit(function, **options)


class Canvas:
    def __init__(self, width: int, height: int, samples: np.ndarray) -> None:
        self.samples = samples
        self.nearness = np.empty((height * len(samples), width), np.float32)
        self.colors = np.empty(self.nearness.shape, np.int32)  # red in the lowest byte

    def draw(self, screen: np.ndarray, faces: np.ndarray, colors: np.ndarray) -> None:
        """Clears, then draws the triangles that face the viewer. `screen` holds pixels and nearness."""
        self.nearness.fill(0)
        _rasterise(screen, faces, colors, self.samples, self.nearness, self.colors)

    def lay_over(self, picture: np.ndarray, px_per_metre: float, opacity: float) -> None:
        """Averages four samples a pixel, and darkens what lies just behind an edge."""
        taps = CREASE_TAPS * px_per_metre
        taps = (np.sign(taps) * np.maximum(np.abs(taps).round(), 1)).astype(np.int64)
        rows = np.empty((5, picture.shape[1]), np.float32)
        _resolve(self.nearness, self.colors, taps, np.float32(opacity), rows, picture)


@kernel
def project(points: np.ndarray, focal_px: float, width: int, height: int, screen: np.ndarray) -> None:
    """From the camera's frame to pixels and 1 / depth, which is 0 for points behind the camera."""
    for vertex in range(len(points)):
        nearness = -1 / points[vertex, 2] if points[vertex, 2] < -NEAREST else 0.0
        screen[vertex, 0] = width / 2 + focal_px * points[vertex, 0] * nearness
        screen[vertex, 1] = height / 2 - focal_px * points[vertex, 1] * nearness
        screen[vertex, 2] = nearness


@kernel
def _rasterise(
    screen: np.ndarray,
    faces: np.ndarray,
    shades: np.ndarray,
    samples: np.ndarray,
    nearness: np.ndarray,
    colors: np.ndarray,
) -> None:
    rows, width = nearness.shape
    per_pixel = len(samples)
    for face in range(len(faces)):
        a, b, c = uint64(faces[face, 0]), uint64(faces[face, 1]), uint64(faces[face, 2])
        ax, bx, cx = float64(screen[a, 0]), float64(screen[b, 0]), float64(screen[c, 0])
        ay, by, cy = (
            screen[a, 1] * per_pixel - 0.5,
            screen[b, 1] * per_pixel - 0.5,
            screen[c, 1] * per_pixel - 0.5,
        )
        if (bx - ax) * (cy - ay) - (by - ay) * (cx - ax) > -1e-9:
            continue
        first, end = max(math.ceil(min(ay, by, cy)), 0), min(math.ceil(max(ay, by, cy)), rows)
        if first >= end or min(screen[a, 2], screen[b, 2], screen[c, 2]) <= 0:
            continue
        if by < ay:
            a, ax, ay, b, bx, by = b, bx, by, a, ax, ay
        if cy < by:
            b, bx, by, c, cx, cy = c, cx, cy, b, bx, by
        if by < ay:
            a, ax, ay, b, bx, by = b, bx, by, a, ax, ay
        per_area = 1 / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
        long, upper, lower = (
            (cx - ax) / (cy - ay),
            (bx - ax) / (by - ay + 1e-30),
            (cx - bx) / (cy - by + 1e-30),
        )
        # The shares of b and c are linear in the offset from a, and so are nearness and colour.
        b_per_x, b_per_y = (cy - ay) * per_area, (ax - cx) * per_area
        c_per_x, c_per_y = (ay - by) * per_area, (bx - ax) * per_area
        az, to_b, to_c = screen[a, 2], screen[b, 2] - screen[a, 2], screen[c, 2] - screen[a, 2]
        z_per_x, z_per_y = to_b * b_per_x + to_c * c_per_x, to_b * b_per_y + to_c * c_per_y
        # One integer steps all three channels, in fixed point, from a whole pixel near a.
        origin, rgb, rgb_per_eighth, rgb_per_y = int(ax), 0, 0, 0
        for channel in range(3):
            to_b, to_c = shades[b, channel] - shades[a, channel], shades[c, channel] - shades[a, channel]
            per_x, per_y = to_b * b_per_x + to_c * c_per_x, to_b * b_per_y + to_c * c_per_y
            start = 0.75 + 0.998 * shades[a, channel] + per_x * (origin - ax) + per_y * (first - ay)
            rgb += math.floor(start * 2**13) << 21 * channel
            rgb_per_eighth += math.floor(per_x * 2**10 + 0.5) << 21 * channel
            rgb_per_y += math.floor(per_y * 2**13 + 0.5) << 21 * channel
        for row in range(first, end):
            eighths = samples[uint64(row & (per_pixel - 1))]
            shift = eighths * 0.125
            one = ax + (row - ay) * long
            other = ax + (row - ay) * upper if row < by else bx + (row - by) * lower
            x, right = (
                max(math.ceil(min(one, other) - shift), 0),
                min(math.ceil(max(one, other) - shift), width),
            )
            z = az + z_per_x * (x + shift - ax) + z_per_y * (row - ay)
            here = rgb + rgb_per_y * (row - first) + rgb_per_eighth * (8 * (x - origin) + eighths)
            while x < right:
                if z > nearness[uint64(row), uint64(x)]:
                    nearness[uint64(row), uint64(x)] = z
                    colors[uint64(row), uint64(x)] = (
                        here >> 13 & 0xFF | here >> 26 & 0xFF00 | here >> 39 & 0xFF0000
                    )
                x, z, here = x + 1, z + z_per_x, here + 8 * rgb_per_eighth


@kernel
def _resolve(
    nearness: np.ndarray,
    colors: np.ndarray,
    taps: np.ndarray,
    opacity: np.float32,
    rows: np.ndarray,
    picture: np.ndarray,
) -> None:
    """Inner loops run along a row with unsigned indices, so that they compile to vector instructions."""
    zero, one, share = float32(0), float32(1), opacity / float32(4)
    red, green, blue, covered, shade = rows[0], rows[1], rows[2], rows[3], rows[4]
    width = uint64(picture.shape[1])
    for y in range(len(picture)):
        left, right = width, uint64(0)
        for x in range(width):
            red[x] = green[x] = blue[x] = covered[x] = zero
        for row in range(4 * y, 4 * y + 4):
            own, color = nearness[row], colors[row]
            low, high = int32(width), int32(0)
            for x in range(width):
                low = min(low, int32(x) if own[x] > 0 else int32(width))
                high = max(high, int32(x + uint64(1)) if own[x] > 0 else int32(0))
            start, end = uint64(low), uint64(high)
            left, right = min(left, start), max(right, end)
            for x in range(start, end):
                shade[x] = zero
            for tap in range(len(taps)):
                # Taps come in opposite pairs, so that a slope cancels out.
                dx, rise, darkness = uint64(taps[tap, 0]), 4 * taps[tap, 1], CREASE_DARKNESS[tap]
                if abs(rise) <= row < len(nearness) - abs(rise) and dx < width:
                    ahead, behind = nearness[row + rise], nearness[row - rise]
                    for x in range(max(start, dx), min(end, width - dx)):
                        metres = (ahead[x + dx] + behind[x - dx] - own[x] - own[x]) / (
                            own[x] * own[x] + float32(1e-9)
                        )
                        shade[x] += darkness * min(max(float32(130) * metres - float32(0.3), zero), one)
            for x in range(start, end):
                weight = share if own[x] > 0 else zero
                covered[x] += weight
                red[x] += weight * (one - shade[x]) * float32(color[x] & 255)
                green[x] += weight * (one - float32(1.2) * shade[x]) * float32(color[x] >> 8 & 255)
                blue[x] += weight * (one - float32(1.25) * shade[x]) * float32(color[x] >> 16 & 255)
        line = picture[y]
        for x in range(left, right):
            for channel in range(3):
                line[x, channel] = int32(
                    rows[channel, x] + (one - covered[x]) * line[x, channel] + float32(0.5)
                )
