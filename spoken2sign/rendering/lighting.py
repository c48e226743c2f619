"""A soft studio, worked out for each vertex: a key light with shadows, a fill, and a rim from behind.

Points are in the camera's frame: x right, y up, looking along -z. Colours are linear until the last step.
"""

import math

import numpy as np
from numba import uint64

from spoken2sign.rendering.raster import ONE_SAMPLE, Canvas, kernel

# The key light stands above the camera and a little to its left.
TO_KEY = np.array([-0.36, 0.42, 0.833])
_RIGHT = np.cross([0, 1, 0], TO_KEY) / np.hypot(TO_KEY[0], TO_KEY[2])
KEY_AXES = np.stack([_RIGHT, np.cross(_RIGHT, TO_KEY), TO_KEY])  # right, down, and towards the light
HALFWAY = (TO_KEY + [0, 0, 1]) / np.linalg.norm(TO_KEY + [0, 0, 1])
CATCHLIGHT = np.array([-0.13, 0.15, 1]) / np.linalg.norm([-0.13, 0.15, 1])  # where an eye glints
SHADOW_SIDE, SHADOW_TEXEL = 256, 0.006  # texels, and metres for each
SHADOW_BLUR = 4  # texels

_LEVELS = np.linspace(0, 1, 4096)
TO_SRGB = 255 * np.where(_LEVELS > 0.0031308, 1.055 * _LEVELS ** (1 / 2.4) - 0.055, 12.92 * _LEVELS)


class Studio:
    """Lights one mesh, pose after pose. Shadows are cast within 75 cm of `centre`."""

    def __init__(self, faces: np.ndarray, colors: np.ndarray, gloss: np.ndarray, centre: np.ndarray) -> None:
        self.faces, self.colors, self.gloss, self.centre = faces, colors, gloss, centre
        self.normals, self.in_light, self.shades = np.zeros((3, len(colors), 3), np.float32)
        self.shadows = Canvas(SHADOW_SIDE, SHADOW_SIDE, ONE_SAMPLE)

    def light(self, points: np.ndarray) -> np.ndarray:
        """Each vertex's sRGB from 0 to 255."""
        self.normals.fill(0)
        _survey(points, self.faces, self.centre, self.normals, self.in_light)
        self.shadows.draw(self.in_light, self.faces, self.shades)
        _light(
            points,
            self.centre,
            self.normals,
            self.in_light,
            self.shadows.nearness,
            self.colors,
            self.gloss,
            TO_SRGB,
            self.shades,
        )
        return self.shades


@kernel
def _survey(
    points: np.ndarray, faces: np.ndarray, centre: np.ndarray, normals: np.ndarray, in_light: np.ndarray
) -> None:
    """Sums the normals round each vertex, and finds its place in the shadow map."""
    for face in range(len(faces)):
        a, b, c = uint64(faces[face, 0]), uint64(faces[face, 1]), uint64(faces[face, 2])
        ux, uy, uz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        vx, vy, vz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        for corner in range(3):
            vertex = uint64(faces[face, corner])
            normals[vertex, 0] += uy * vz - uz * vy
            normals[vertex, 1] += uz * vx - ux * vz
            normals[vertex, 2] += ux * vy - uy * vx
    for vertex in range(len(points)):
        x, y, z = points[vertex, 0] - centre[0], points[vertex, 1] - centre[1], points[vertex, 2] - centre[2]
        for axis in range(3):
            metres = KEY_AXES[axis, 0] * x + KEY_AXES[axis, 1] * y + KEY_AXES[axis, 2] * z
            in_light[vertex, axis] = metres * (1 / SHADOW_TEXEL) + SHADOW_SIDE / 2


@kernel
def _saturate(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@kernel
def _light(
    points: np.ndarray,
    centre: np.ndarray,
    normals: np.ndarray,
    in_light: np.ndarray,
    shadows: np.ndarray,
    colors: np.ndarray,
    gloss: np.ndarray,
    to_srgb: np.ndarray,
    shades: np.ndarray,
) -> None:
    for vertex in range(len(normals)):
        x, y, z = normals[vertex, 0], normals[vertex, 1], normals[vertex, 2]
        scale = 1 / math.sqrt(x * x + y * y + z * z + 1e-30)
        x, y, z = x * scale, y * scale, z * scale
        facing = TO_KEY[0] * x + TO_KEY[1] * y + TO_KEY[2] * z

        # The share of the key light that arrives, over a sliding box that follows the surface's slope.
        key = 1.0
        u, v, height = (
            in_light[vertex, 0] - SHADOW_BLUR / 2,
            in_light[vertex, 1] - SHADOW_BLUR / 2,
            in_light[vertex, 2],
        )
        if facing > -0.1 and z > -0.3 and min(u, v) >= 0 and max(u, v) < SHADOW_SIDE - SHADOW_BLUR - 1:
            slope_u = (KEY_AXES[0, 0] * x + KEY_AXES[0, 1] * y + KEY_AXES[0, 2] * z) / max(facing, 0.3)
            slope_v = (KEY_AXES[1, 0] * x + KEY_AXES[1, 1] * y + KEY_AXES[1, 2] * z) / max(facing, 0.3)
            left, top = int(u), int(v)
            for row in range(SHADOW_BLUR + 1):
                down = top + row + 0.5 - v - SHADOW_BLUR / 2
                for column in range(SHADOW_BLUR + 1):
                    across = left + column + 0.5 - u - SHADOW_BLUR / 2
                    weight = min(SHADOW_BLUR / 2 + 0.5 - abs(down), 1) * min(
                        SHADOW_BLUR / 2 + 0.5 - abs(across), 1
                    )
                    own = height + max(-slope_u * across - slope_v * down, 0.0)
                    above = shadows[uint64(top + row), uint64(left + column)] - own
                    key -= weight * _saturate(0.4 * (above - 1)) * (1 / SHADOW_BLUR**2)

        shine, front = gloss[vertex], _saturate(z)
        key += (1 - key) * 0.6 * _saturate(1 - 8 * shine)  # dark shadows on the clothes would only distract
        # Light falls off with distance, so a hand is brighter than the face behind it.
        near = 0.95 + 0.9 * min(max(points[vertex, 2] - centre[2] - 0.14, -0.05), 0.12)
        direct = 0.62 * near * key * _saturate((facing + 0.1) / 1.1)
        fill = near * (0.23 + 0.3 * front * front + 0.04 * y + 0.09 * x)
        peak = _saturate(HALFWAY[0] * x + HALFWAY[1] * y + HALFWAY[2] * z) ** 20
        wet = _saturate(2 * shine - 1)
        glint = (
            0.22 * shine * (1 - wet) * peak * (0.25 + 0.75 * key)
            + wet * _saturate(CATCHLIGHT[0] * x + CATCHLIGHT[1] * y + CATCHLIGHT[2] * z) ** 700
        )
        rim = (1 - front) ** 2 * _saturate(0.45 + 0.6 * y + 0.45 * x)
        # Light scatters under the skin, so that its shadows are warm rather than grey.
        warmth = min(shine, 0.25) * (1 - wet) * _saturate(1 - direct - fill)
        for channel, (scatter, sky) in enumerate(((1.0, 0.034), (0.0, 0.04), (-0.25, 0.052))):
            linear = (
                colors[vertex, channel] * (direct + fill * (1 + scatter * warmth) + 0.25 * rim)
                + glint
                + sky * rim
            )
            shades[vertex, channel] = to_srgb[uint64(_saturate(linear) * (len(to_srgb) - 1))]
