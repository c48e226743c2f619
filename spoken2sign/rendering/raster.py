"""Compiled kernels that pose, rasterise and light one frame. They release the GIL, so frames run on threads.

Points are in the camera's frame: x right, y up, looking along -z. Colours are linear until the last step.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, njit, uint32

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

# Four samples a pixel on a rotated grid, which smooths upright fingers better than a square one.
SAMPLES_X = tuple(np.float32([0.375, 0.875, 0.125, 0.625]))
SAMPLES_Y = tuple(np.float32([0.125, 0.375, 0.625, 0.875]))
CENTRE = (np.float32(0.5),)
ZERO, HALF, ONE = np.float32([0, 0.5, 1])
NEAREST = 0.05  # metres; triangles nearer to the camera are dropped

# Rows: right, up, and towards the key light, which stands above the camera and a little to its left.
_TO_LIGHT = np.array([-0.3, 0.42, 0.856])
_RIGHT = np.cross([0, 1, 0], _TO_LIGHT) / np.hypot(_TO_LIGHT[0], _TO_LIGHT[2])
LIGHT_AXES = np.stack([_RIGHT, np.cross(_TO_LIGHT, _RIGHT), _TO_LIGHT]).astype(np.float32)
HALFWAY = ((_TO_LIGHT + [0, 0, 1]) / np.linalg.norm(_TO_LIGHT + [0, 0, 1])).astype(np.float32)
SHADOW_SIDE, SHADOW_TEXEL = 288, np.float32(0.0055)
CREASE_REACH = 0.006  # metres round a nearer surface that are darkened

_LEVELS = np.linspace(0, 1, 4096)
TO_SRGB = (255 * np.where(_LEVELS > 0.0031308, 1.055 * _LEVELS ** (1 / 2.4) - 0.055, 12.92 * _LEVELS)).astype(
    np.float32
)

# Columns of the table of per-vertex values that are interpolated across a triangle.
NORMAL, COLOR, GLOSS, IN_LIGHT, COLUMNS = 0, 3, 6, 7, 10


class Buffers(NamedTuple):
    """One thread's working memory."""

    nearness: np.ndarray  # (height, width, 4): 1 / depth, and 0 where nothing is
    triangles: np.ndarray
    shadow_nearness: np.ndarray
    shadow_triangles: np.ndarray

    @classmethod
    def of_size(cls, width: int, height: int) -> "Buffers":
        shapes = (height, width, len(SAMPLES_X)), (SHADOW_SIDE, SHADOW_SIDE, 1)
        return cls(*(np.empty(shape, dtype) for shape in shapes for dtype in (np.float32, np.int32)))


@kernel
def pose_mesh(
    vertices: np.ndarray,
    morphs: np.ndarray,
    amounts: np.ndarray,
    joint_indices: np.ndarray,
    joint_weights: np.ndarray,
    transforms: np.ndarray,
) -> np.ndarray:
    """Morphs (count, vertices * 3), then linear blend skinning with (55, 3, 4) transforms."""
    rest = vertices.copy().reshape(-1)
    for morph in range(len(amounts)):
        amount = amounts[morph]
        if amount != 0:
            for index in range(len(rest)):
                rest[index] += amount * morphs[morph, index]
    posed = np.zeros_like(vertices)
    for vertex in range(len(vertices)):
        x, y, z = rest[3 * vertex], rest[3 * vertex + 1], rest[3 * vertex + 2]
        for slot in range(joint_indices.shape[1]):
            weight = joint_weights[vertex, slot]
            if weight == 0:
                break
            for axis in range(3):
                row = transforms[joint_indices[vertex, slot], axis]
                posed[vertex, axis] += weight * (row[0] * x + row[1] * y + row[2] * z + row[3])
    return posed


@kernel
def vertex_table(
    points: np.ndarray, faces: np.ndarray, colors: np.ndarray, gloss: np.ndarray, lit_centre: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The values to interpolate, and each vertex's place in the shadow map, which is centred on `lit_centre`."""
    table = np.zeros((len(points), COLUMNS), np.float32)
    for face in range(len(faces)):
        a, b, c = uint32(faces[face, 0]), uint32(faces[face, 1]), uint32(faces[face, 2])
        ux, uy, uz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        vx, vy, vz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        for vertex in (a, b, c):
            table[vertex, NORMAL] += uy * vz - uz * vy
            table[vertex, NORMAL + 1] += uz * vx - ux * vz
            table[vertex, NORMAL + 2] += ux * vy - uy * vx
    in_light = np.empty_like(points)
    for vertex in range(len(points)):
        row = table[vertex]
        scale = ONE / np.sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + float32(1e-30))
        for axis in range(3):
            row[NORMAL + axis] *= scale
            row[COLOR + axis] = colors[vertex, axis]
        row[GLOSS] = gloss[vertex]
        for axis in range(3):
            place, lift = ZERO, ZERO
            for other in range(3):
                place += LIGHT_AXES[axis, other] * (points[vertex, other] - lit_centre[other])
                lift += LIGHT_AXES[axis, other] * row[NORMAL + other]
            sign = -ONE if axis == 1 else ONE
            in_light[vertex, axis] = sign * place / SHADOW_TEXEL + float32(SHADOW_SIDE / 2)
            # Shadows are looked up a little off the surface, which otherwise shades itself in stripes.
            row[IN_LIGHT + axis] = in_light[vertex, axis] + sign * lift * float32(1.3)
    return table, in_light


@kernel
def project(points: np.ndarray, focal_px: float, width: int, height: int) -> np.ndarray:
    """Pixels and nearness, which is 0 for points behind the camera."""
    screen = np.empty_like(points)
    for vertex in range(len(points)):
        nearness = -1 / points[vertex, 2] if points[vertex, 2] < -NEAREST else 0
        screen[vertex, 0] = width / 2 + focal_px * points[vertex, 0] * nearness
        screen[vertex, 1] = height / 2 - focal_px * points[vertex, 1] * nearness
        screen[vertex, 2] = nearness
    return screen


@kernel
def rasterise(
    screen: np.ndarray, faces: np.ndarray, xs: tuple, ys: tuple, nearness: np.ndarray, triangles: np.ndarray
) -> None:
    """Finds the nearest front-facing triangle at each sample."""
    nearness.fill(0)
    height, width = float32(nearness.shape[0]), float32(nearness.shape[1])
    for face in range(len(faces)):
        a, b, c = uint32(faces[face, 0]), uint32(faces[face, 1]), uint32(faces[face, 2])
        ax, ay, az = screen[a, 0], screen[a, 1], screen[a, 2]
        bx, by, bz = screen[b, 0], screen[b, 1], screen[b, 2]
        cx, cy, cz = screen[c, 0], screen[c, 1], screen[c, 2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area > -1e-7 or min(az, bz, cz) <= 0:
            continue
        left, right = max(min(ax, bx, cx), ZERO), min(max(ax, bx, cx), width - HALF)
        top, bottom = max(min(ay, by, cy), ZERO), min(max(ay, by, cy), height - HALF)
        if left > right or top > bottom:
            continue
        # The shares of b and c are linear in the pixel's offset from a.
        b_per_x, b_per_y = (cy - ay) / area, (ax - cx) / area
        c_per_x, c_per_y = (ay - by) / area, (bx - ax) / area
        for y in range(uint32(top), uint32(bottom) + uint32(1)):
            for x in range(uint32(left), uint32(right) + uint32(1)):
                for sample in range(len(xs)):
                    dx, dy = float32(x) - ax + xs[sample], float32(y) - ay + ys[sample]
                    of_b, of_c = b_per_x * dx + b_per_y * dy, c_per_x * dx + c_per_y * dy
                    z, before = az + of_b * (bz - az) + of_c * (cz - az), nearness[y, x, sample]
                    wins = (min(of_b, of_c, ONE - of_b - of_c) >= float32(-1e-5)) & (z > before)
                    nearness[y, x, sample] = z if wins else before
                    triangles[y, x, sample] = face if wins else triangles[y, x, sample]


@kernel
def saturate(value: np.float32) -> np.float32:
    return min(max(value, ZERO), ONE)


@kernel
def key_light_share(shadow_nearness: np.ndarray, x: np.float32, y: np.float32, z: np.float32) -> np.float32:
    """How much of the key light arrives, averaged over a sliding box three texels wide."""
    x, y = x - float32(1.5), y - float32(1.5)
    if min(x, y) < 0 or max(x, y) >= SHADOW_SIDE - 4:
        return ONE
    left, top = uint32(x), uint32(y)
    across = (ONE - x + float32(left), ONE, ONE, x - float32(left))
    down = (ONE - y + float32(top), ONE, ONE, y - float32(top))
    blocked = ZERO
    for row in range(4):
        for column in range(4):
            in_front = shadow_nearness[uint32(top + row), uint32(left + column), 0] - z
            blocked += down[row] * across[column] * saturate((in_front - ONE) * float32(0.4))
    return ONE - blocked * float32(1 / 9)


@kernel
def openness(nearness: np.ndarray, x: int, y: int, own: np.float32, reach_px: np.float32) -> np.float32:
    """Below 1 beside a nearer surface, which outlines a finger against the face or the other hand.

    Taps come in opposite pairs, so that a slope cancels out.
    """
    last_y, last_x = nearness.shape[0] - 1, nearness.shape[1] - 1
    far, near = int(reach_px + HALF), max(1, int(float32(0.35) * reach_px + HALF))
    per_metre, covered = ONE / (own * own), ZERO
    for dx, dy in ((far, 0), (0, far), (near, near), (near, -near)):
        one = nearness[uint32(min(max(y + dy, 0), last_y)), uint32(min(x + dx, last_x)), 1]
        other = nearness[uint32(min(max(y - dy, 0), last_y)), uint32(max(x - dx, 0)), 2]
        covered += saturate(((one + other - own - own) * per_metre - float32(0.004)) * float32(1 / 0.02))
    return ONE - float32(0.15) * covered


@kernel
def shade(
    screen: np.ndarray,
    faces: np.ndarray,
    table: np.ndarray,
    buffers: Buffers,
    focal_px: float,
    opacity: float,
    picture: np.ndarray,
) -> None:
    """Lights each triangle once in each pixel where it shows, and lays the result over the picture."""
    nearness, triangles = buffers.nearness, buffers.triangles
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            red = green = blue = covered = ZERO
            done, lit_at, key, ambient = 0, ZERO, ONE, ONE
            for sample in range(4):
                own = nearness[y, x, sample]
                if own == 0 or done >> sample & 1:
                    continue
                face = triangles[y, x, sample]
                count = px = py = ZERO
                for other in range(4):
                    if triangles[y, x, other] == face and nearness[y, x, other] > 0:
                        done |= 1 << other
                        count, px, py = count + ONE, px + SAMPLES_X[other], py + SAMPLES_Y[other]
                a, b, c = uint32(faces[face, 0]), uint32(faces[face, 1]), uint32(faces[face, 2])
                bx, by = screen[b, 0] - screen[a, 0], screen[b, 1] - screen[a, 1]
                cx, cy = screen[c, 0] - screen[a, 0], screen[c, 1] - screen[a, 1]
                px, py = float32(x) + px / count - screen[a, 0], float32(y) + py / count - screen[a, 1]
                per_area = ONE / (bx * cy - by * cx)
                of_b, of_c = (
                    saturate((px * cy - py * cx) * per_area),
                    saturate((bx * py - by * px) * per_area),
                )
                of_a = ONE - of_b - of_c

                def value(column: int) -> np.float32:
                    return of_a * table[a, column] + of_b * table[b, column] + of_c * table[c, column]  # noqa: B023

                if abs(own - lit_at) > float32(0.004) * own * own:
                    lit_at = own
                    key = key_light_share(
                        buffers.shadow_nearness, value(IN_LIGHT), value(IN_LIGHT + 1), value(IN_LIGHT + 2)
                    )
                    ambient = openness(nearness, x, y, own, float32(CREASE_REACH * focal_px) * own)
                normal = value(NORMAL), value(NORMAL + 1), value(NORMAL + 2)
                color = value(COLOR), value(COLOR + 1), value(COLOR + 2)
                r, g, bl = light(normal, color, value(GLOSS), key, ambient)
                red, green, blue, covered = (
                    red + count * r,
                    green + count * g,
                    blue + count * bl,
                    covered + count,
                )
            if covered > 0:
                share = float32(opacity / 4)
                for channel, total in enumerate((red, green, blue)):
                    picture[y, x, channel] = (
                        share * total + (ONE - share * covered) * picture[y, x, channel] + HALF
                    )


@kernel
def light(normal: tuple, color: tuple, gloss: np.float32, key: np.float32, ambient: np.float32) -> tuple:
    """A soft studio: a key light with shadows, a fill from the camera, and a rim. Returns sRGB from 0 to 255."""
    x, y, z = normal
    scale = ONE / np.sqrt(x * x + y * y + z * z + float32(1e-12))
    x, y, z = x * scale, y * scale, saturate(z * scale)
    facing = LIGHT_AXES[2, 0] * x + LIGHT_AXES[2, 1] * y + LIGHT_AXES[2, 2] * z
    direct = float32(0.56) * key * saturate(facing) * (HALF + HALF * ambient)
    fill = (float32(0.2) + float32(0.36) * z + float32(0.05) * y + float32(0.06) * x) * ambient
    peak = saturate(HALFWAY[0] * x + HALFWAY[1] * y + HALFWAY[2] * z)
    broad = peak**24
    glint = float32(0.16) * gloss * broad + float32(1.2) * saturate(gloss + gloss - ONE) * broad**10
    rim = float32(0.05) * (ONE - z) ** 2 * saturate(float32(0.6) + y) * ambient
    white = glint * (float32(0.3) + float32(0.7) * key) + rim
    # Light scatters under the skin, so that its shadows are warm rather than grey.
    warmth = min(gloss, float32(0.25)) * saturate(ONE - direct - fill)
    return (
        to_srgb(color[0] * (direct + fill * (ONE + float32(1.3) * warmth)) + white),
        to_srgb(color[1] * (direct + fill) + white),
        to_srgb(color[2] * (direct + fill * (ONE - float32(0.4) * warmth)) + white),
    )


@kernel
def to_srgb(linear: np.float32) -> np.float32:
    return TO_SRGB[uint32(saturate(linear) * float32(len(TO_SRGB) - 1))]
