"""Hair drawn back from a side parting into a low bun, which leaves the brows, cheeks and ears in view."""

import numpy as np
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from spoken2sign.body.outfit import HAIR, HAIR_GLOSS, SKULL_CENTRE, hairline, ramp

from .mesh import BLEND_DIRS, PLACE, Mesh, rigid
from .rig import FLIP, unit

# All places are in millimetres from the middle of the eyes.
EAR = (78, 0, -85)  # its top, which the hair covers
BUN, BUN_RADII = (0, -24, -175), (45, 41, 33)
# Guide strands, each from the parting to the back of the head, from the hair's edge to its middle.
BEHIND_THE_EAR = [(78, -10, -82), (70, -32, -110), (46, -58, -130), (0, -68, -146)]
MIDDLE = [(14, 103, -118), (10, 90, -138), (6, 74, -154), (3, 56, -166), (0, 38, -172), (0, 20, -175),
          (0, 5, -175), (0, -10, -173)]  # fmt: skip
LEFT = [
    [(24, 76, 10), (45, 63, 5), (63, 34, -12), (74, 3, -46), *BEHIND_THE_EAR],
    [(25, 100, -18), (52, 85, -23), (69, 62, -40), (76, 38, -70), (74, 17, -105), (61, -9, -134),
     (36, -30, -152), (0, -46, -160)],
    [(22, 113, -66), (46, 102, -74), (60, 84, -93), (63, 62, -118), (56, 37, -141), (42, 10, -159),
     (22, -14, -167), (0, -28, -168)],
    MIDDLE,
]  # fmt: skip
RIGHT = [
    [(-24, 76, 10), (16, 66, 18), (52, 45, 6), (73, 6, -40), *BEHIND_THE_EAR],
    [(-25, 100, -18), (20, 98, -12), (58, 72, -24), (75, 41, -62), *LEFT[1][4:]],
    [(-22, 113, -66), (16, 113, -68), (48, 94, -86), *LEFT[2][3:]],
    MIDDLE * FLIP,
]  # mirrored
STRANDS, STEPS = 64, 30


def hair(skin: Mesh, eyes: np.ndarray) -> Mesh:
    """Also shades the skin under it and along its edge."""
    centre, random = eyes + SKULL_CENTRE, np.random.default_rng(3)
    offsets = skin.points - eyes
    on_skull = (hairline(offsets) > 0) | (offsets[:, 1] > 0.03)
    scalp = skin.table[np.intersect1d(skin.faces, np.flatnonzero(on_skull))]
    skull = RBFInterpolator(unit(scalp[:, PLACE] - centre), scalp[:, : BLEND_DIRS.stop], smoothing=1e-3)

    def follow(points: np.ndarray) -> np.ndarray:
        return skull(unit(points - centre).reshape(-1, 3)).reshape(*points.shape[:-1], -1)

    across, along = np.linspace(0, 1, STRANDS)[:, None] ** 1.25, np.linspace(0, 1, STEPS) ** 1.2
    sheets = []
    for guides, flip in ((LEFT, 1), (RIGHT, FLIP)):
        guides = eyes + np.array(guides) * flip / 1000
        strands = CubicSpline(np.linspace(0, 1, guides.shape[1]), guides, axis=1)(along)
        places = CubicSpline(np.linspace(0, 1, len(guides)), strands)(across[:, 0])
        rows, outwards = follow(places), unit(places - centre)
        height = np.linalg.norm(rows[..., PLACE] - centre, axis=-1)
        locks, threads = streaks(random, (STRANDS, STEPS))
        from_edge = np.sqrt(1 - (1 - np.minimum(across / 0.2, 1)) ** 2)
        parted = 1 - 0.7 * (1 - ramp(along, -0.05, 0.16)) * ramp(across, 1, 0.6)
        volume = 0.0075 + 0.0065 * ramp(places[..., 1] - eyes[1], -0.01, 0.08)
        volume *= 0.4 + 0.6 * ramp(along, 1, 0.8)
        volume += 0.008 * ramp(
            np.linalg.norm(np.abs(places - eyes) - np.abs(EAR) / 1000, axis=-1), 0.065, 0.01
        )
        height += (
            from_edge
            * parted
            * (volume + 0.0011 * locks * ramp(across, 1, 0.9) * ramp(along, 0, 0.08) * ramp(along, 1, 0.9))
            - 0.0006
        )
        sheet = Mesh.grid(rigid(centre + outwards * height[..., None], rows, "head"))
        sheet.paint(HAIR, gloss=HAIR_GLOSS)
        sheet.dim((np.exp(0.17 * locks + 0.2 * threads) * (0.15 + 0.85 * parted)).ravel())
        sheets.append(sheet.inside_out() if flip is FLIP else sheet)

    covering = Mesh.join(*sheets)
    gap = KDTree(follow(covering.points)[:, PLACE]).query(skin.points)[0]
    skin.paint(HAIR, 0.4 * ramp(gap, 0.011, 0.001))
    place = eyes + np.array(BUN) / 1000
    return Mesh.join(covering, bun(place, follow(place), random))


def bun(place: np.ndarray, like: np.ndarray, random: np.random.Generator) -> Mesh:
    """A coil, whose strands spiral in towards its middle."""
    shape = 56, 18
    along = np.linspace(0, 1, shape[1])
    turns = np.linspace(0, 2 * np.pi, shape[0], endpoint=False)[:, None] + 2.4 * along
    tilt = np.pi * (0.9 - 0.899 * along)
    locks, threads = streaks(random, shape)
    ball = np.stack(
        [np.sin(tilt) * np.cos(turns), np.sin(tilt) * np.sin(turns), -np.cos(tilt) + 0 * turns], -1
    )
    radius = 1 + 0.035 * locks * np.sin(tilt) - 0.25 * ramp(along, 0.8, 1)
    points = place + radius[..., None] * ball * BUN_RADII / 1000
    mesh = Mesh.grid(rigid(points.swapaxes(0, 1), like, "head"), closed=True).inside_out()
    mesh.paint(HAIR, gloss=HAIR_GLOSS)
    mesh.dim((np.exp(0.2 * locks + 0.14 * threads) * (1 - 0.5 * ramp(along, 0.75, 1))).T.ravel())
    return mesh


def streaks(random: np.random.Generator, shape: tuple[int, int]) -> list[np.ndarray]:
    """Coarse and fine noise of unit spread, drawn out along the strands."""
    noises = [
        gaussian_filter(random.normal(size=shape), blur, mode=("wrap", "nearest"))
        for blur in ((1.1, 9), (0, 4))
    ]
    return [noise / noise.std() for noise in noises]
