"""Finds the face landmarks and SMPL-X's named vertices on the figure."""

import numpy as np

from spoken2sign.body.layout import JOINTS

from .figure import Figure
from .rig import FINGERS, unit

# The left jaw line from the ear down: (share of the way from eye to chin, depth behind the eye's centre).
JAW_SIDE = (
    (0.03, 0.05),
    (0.23, 0.049),
    (0.43, 0.046),
    (0.62, 0.04),
    (0.77, 0.028),
    (0.88, 0.013),
    (0.94, -0.002),
)
# The left brow from the nose outwards, relative to the eye's centre.
BROW = ((-0.019, 0.0165), (-0.009, 0.0195), (0.002, 0.0215), (0.013, 0.0215), (0.023, 0.0155))
# For each of the 68 iBUG landmarks, the one on the other side.
OPPOSITE = [
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, *range(35, 30, -1), 45, 44, 43, 42, 47, 46,
    39, 38, 37, 36, 41, 40, *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65,
]  # fmt: skip


class Surface:
    """Triangles that rays can hit. A hit is a triangle's index and barycentric coordinates."""

    def __init__(self, vertices: np.ndarray, triangles: np.ndarray) -> None:
        self.vertices, self.triangles = vertices, triangles
        self._corners = vertices[triangles]
        self._low, self._high = self._corners.min(1) - 1e-9, self._corners.max(1) + 1e-9

    def hit(self, point: np.ndarray | tuple, axis: int = 2) -> tuple[int, np.ndarray]:
        """The first hit of a ray that comes down an axis; `point` has the other two coordinates."""
        plane = [other for other in range(3) if other != axis]
        near = np.flatnonzero(((self._low[:, plane] <= point) & (self._high[:, plane] >= point)).all(1))
        corners = self._corners[near][..., plane] - point
        after, last = np.roll(corners, -1, 1), np.roll(corners, -2, 1)
        areas = after[..., 0] * last[..., 1] - after[..., 1] * last[..., 0]
        coordinates = areas / (areas.sum(1, keepdims=True) + 1e-30)
        heights = (coordinates * self._corners[near][..., axis]).sum(1)
        first = np.where((coordinates >= -1e-7).all(1), heights, -np.inf).argmax()
        return near[first], coordinates[first]

    def sample(self, values: np.ndarray, points: np.ndarray | list, axis: int = 2) -> np.ndarray:
        """Per-vertex values where rays hit."""
        hits = (self.hit(point, axis) for point in points)
        return np.array([coordinates @ values[self.triangles[triangle]] for triangle, coordinates in hits])


def column(x: float, low: float, high: float) -> np.ndarray:
    heights = np.arange(low, high, 0.0001)
    return np.stack([np.full_like(heights, x), heights], 1)


def eye_opening(weights: np.ndarray, surface: Surface, eye: np.ndarray) -> np.ndarray:
    """Rows of (x, lower lid's y, upper lid's y) across the left eye, from the nose outwards."""
    socket = (np.abs(surface.vertices[surface.triangles] - eye).max(2) < 0.03).all(1)
    surface, rows = Surface(surface.vertices, surface.triangles[socket]), []
    for x in eye[0] + np.arange(-0.02, 0.02, 0.0005):
        scan = column(x, eye[1] - 0.01, eye[1] + 0.01)
        open_at = scan[surface.sample(weights[:, JOINTS["left_eye"]], scan) > 0.9, 1]
        if len(open_at):
            rows.append((x, open_at[0], open_at[-1]))
    return np.array(rows)


def face_landmarks(figure: Figure, surface: Surface) -> tuple[np.ndarray, np.ndarray]:
    """Triangles (68,) and barycentric coordinates (68, 3) of the iBUG landmarks."""
    vertices, eye = figure.vertices, figure.joints[JOINTS["left_eye"]]
    lips, jaw = figure.source.mask("lips"), figure.weights[:, JOINTS["jaw"]]
    front: dict[int, tuple] = {22 + k: tuple(eye[:2] + offset) for k, offset in enumerate(BROW)}

    tip = nose_tip(figure)[1]
    front |= {27 + k: (0, y) for k, y in enumerate(np.linspace(eye[1] + 0.002, tip, 4))}
    front |= {33: (0, tip - 0.0135), 34: (0.007, tip - 0.012), 35: (0.014, tip - 0.009)}

    opening = eye_opening(figure.weights, surface, eye)
    inner, first, second, outer = opening[np.linspace(0, len(opening) - 1, 4).round().astype(int)]
    front |= {42: (inner[0] - 0.0015, inner[1:].mean()), 45: (outer[0] + 0.001, outer[1:].mean())}
    front |= {43: (first[0], first[2] + 0.0005), 44: (second[0], second[2] + 0.0005)}
    front |= {47: (first[0], first[1] - 0.0005), 46: (second[0], second[1] - 0.0005)}

    mouth = lips + figure.source.mask("inside-mouth")

    def lip_heights(x: float) -> tuple[float, float, float]:
        """The lower lip's edge, the seam and the upper lip's edge."""
        scan = column(x, tip - 0.06, tip - 0.016)
        scan = scan[surface.sample(mouth, scan) > 0.5]
        return scan[0, 1], scan[np.argmin(np.diff(surface.sample(jaw, scan))), 1], scan[-1, 1]

    corner = vertices[np.argmax(np.where(lips > 0.5, vertices[:, 0], 0))]
    front |= {54: (corner[0] + 0.0005, corner[1]), 64: (corner[0] - 0.003, corner[1] + 0.0008)}
    for share, below, above in ((0, 57, 51), (0.3, 56, 52), (0.65, 55, 53)):
        low, _, high = lip_heights(share * corner[0])
        front |= {below: (share * corner[0], low), above: (share * corner[0], high)}
    for share, below, above in ((0, 66, 62), (0.35, 65, 63)):
        seam = lip_heights(share * corner[0])[1]
        front |= {below: (share * corner[0], seam - 0.0012), above: (share * corner[0], seam + 0.0012)}

    scan = column(0, tip - 0.11, tip - 0.05)
    chin = scan[np.argmax(surface.sample(vertices, scan) @ [0, -1, 0.9]), 1]
    front |= {8: (0, chin), 9: (0.016, chin + 0.002)}
    hits = {number: surface.hit(point) for number, point in front.items()}
    for k, (share, depth) in enumerate(JAW_SIDE):
        hits[16 - k] = surface.hit((eye[1] + share * (chin - eye[1]), eye[2] - depth), axis=0)

    lookup = {frozenset(triangle): index for index, triangle in enumerate(surface.triangles.tolist())}
    for number in set(range(68)) - set(hits):
        triangle, coordinates = hits[OPPOSITE[number]]
        mirrored = figure.source.mirror[surface.triangles[triangle]].tolist()
        twin = lookup[frozenset(mirrored)]
        hits[number] = twin, coordinates[[mirrored.index(vertex) for vertex in surface.triangles[twin]]]
    return np.array([hits[k][0] for k in range(68)]), np.array([hits[k][1] for k in range(68)])


def nose_tip(figure: Figure) -> np.ndarray:
    skin = figure.source.vertices_of("body")
    face = figure.vertices[skin[figure.weights[skin, JOINTS["head"]] > 0.9]]
    return face[np.argmax(face[:, 2] - np.abs(face[:, 0]))]


def named_vertices(figure: Figure, kept: np.ndarray) -> dict[str, int]:
    """The vertex, among those kept, for each name in `smplx.vertex_ids`."""
    vertices = figure.vertices

    def furthest(joint: str, direction: np.ndarray | tuple) -> int:
        own = kept[figure.weights[kept, JOINTS[joint]] > 0.5]
        return own[np.argmax(vertices[own] @ direction)]

    def nearest(point: np.ndarray) -> int:
        return kept[np.argmin(np.linalg.norm(vertices[kept] - point, axis=1))]

    ear = vertices[(figure.source.mask("ears") > 0.5) & (vertices[:, 0] > 0)]
    left = {
        "leye": furthest("left_eye", (0, 0, 1)),
        "lear": nearest(ear.mean(0)),
        "LBigToe": furthest("left_foot", (-0.3, 0, 1)),
        "LSmallToe": furthest("left_foot", (1, 0, 0.6)),
        "LHeel": furthest("left_ankle", (0, -0.7, -1)),
    }
    for finger in FINGERS:
        bone = figure.joints[JOINTS[f"left_{finger}3"]] - figure.joints[JOINTS[f"left_{finger}2"]]
        left[f"l{finger}"] = furthest(f"left_{finger}3", unit(bone))
    right = {
        {"l": "r", "L": "R"}[name[0]] + name[1:]: figure.source.mirror[vertex]
        for name, vertex in left.items()
    }
    return {"nose": nearest(nose_tip(figure))} | left | right
