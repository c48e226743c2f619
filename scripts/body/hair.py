"""Short hair, swept from a side parting: a cap on the scalp under locks that follow the comb."""

import numpy as np
from scipy.interpolate import RBFInterpolator

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.outfit import HAIR, hairline, ramp

from .mesh import BLEND_DIRS, COLUMNS, PLACE, WEIGHTS, Mesh
from .rig import unit

PARTING = 0.034  # metres to the signer's left
SKULL_CENTRE = (0, 0.025, -0.07)  # from the middle of the eyes
LOCKS, LOCK_STEPS = 420, 7
GLOSS = 0.12


def thickness(offsets: np.ndarray) -> np.ndarray:
    """Of the hair over points of the scalp, which are relative to the middle of the eyes."""
    x, y, z = offsets.T
    full = 0.006 + 0.013 * ramp(y, -0.01, 0.1) + 0.005 * ramp(y, 0.06, 0.09) * ramp(z, -0.08, -0.02)
    parted = 1 - 0.45 * ramp(np.abs(x - PARTING), 0.016, 0) * ramp(z, -0.13, -0.08) * ramp(y, 0.04, 0.06)
    return 0.0008 + full * parted * ramp(hairline(offsets), -0.006, 0.024)


def comb(offsets: np.ndarray, side: np.ndarray) -> np.ndarray:
    """The way the hair lies; `side` is 1 left of the parting and -1 right of it."""
    _, y, z = offsets.T
    on_top = ramp(y, 0.03, 0.09) * ramp(z, -0.16, -0.09)
    return np.stack(
        [side * on_top, -0.75 * (1 - on_top) - 0.1, -0.55 + 0.45 * on_top * ramp(z, -0.06, 0)], -1
    )


def hair(skin: Mesh, eyes: np.ndarray) -> Mesh:
    head = skin.cut(hairline(skin.points - eyes) + 0.012).subdivided()
    cap = head.cut(hairline(head.points - eyes))
    centre = eyes + SKULL_CENTRE
    random = np.random.default_rng(0)
    samples = cap.table[spread(cap.points, 300)]
    skull = RBFInterpolator(unit(samples[:, PLACE] - centre), samples[:, : BLEND_DIRS.stop], smoothing=1e-4)

    def on_scalp(points: np.ndarray) -> np.ndarray:
        directions = unit(points - centre)
        return centre + directions * np.linalg.norm(
            skull(directions)[:, PLACE] - centre, axis=1, keepdims=True
        )

    roots = cap.points[spread(cap.points, LOCKS)]
    side = np.sign(roots[:, 0] - PARTING * ramp(roots[:, 2] - eyes[2], -0.17, -0.1))
    waver, path = random.normal(0, 0.07, roots.shape), [roots]
    for _ in range(LOCK_STEPS - 1):
        here = path[-1]
        outwards, heading = unit(here - centre), comb(here - eyes, side) + waver
        heading = unit(heading - outwards * (heading * outwards).sum(1, keepdims=True))
        step = (0.005 + 0.006 * ramp(here[:, 1] - eyes[1], 0, 0.08)) * (
            0.05 + ramp(hairline(here - eyes), -0.004, 0.008)
        )
        path.append(on_scalp(here + step[:, None] * heading))
    spine = np.stack(path, 1)
    along = np.linspace(0, 1, LOCK_STEPS)
    sideways = unit(np.cross(np.gradient(spine, axis=1), spine - centre))
    room = 0.25 + 0.75 * ramp(hairline(spine.reshape(-1, 3) - eyes), -0.004, 0.012).reshape(spine.shape[:2])
    half_width = 0.0075 * room * np.interp(along, [0, 0.3, 0.7, 1], [0.5, 1, 0.8, 0.08])
    across = np.array([-1, 0, 1])
    base = on_scalp(
        (spine[:, :, None] + (half_width[..., None] * sideways)[:, :, None] * across[:, None]).reshape(-1, 3)
    )
    arch = np.sin(np.pi * along**0.8 * 0.85)[:, None] * random.uniform(0.6, 1.3, (LOCKS, 1, 1))
    ridge = (room[..., None] * arch * (0.0012 + 0.0016 * (across == 0))).ravel()

    table = np.zeros((len(base), COLUMNS))
    table[:, PLACE] = base + unit(base - centre) * (thickness(base - eyes) + ridge)[:, None]
    table[:, BLEND_DIRS] = skull(unit(base - centre))[:, BLEND_DIRS] * np.tile(np.arange(20) < 10, 3)
    table[:, WEIGHTS.start + JOINTS["head"]] = 1
    locks = Mesh.grid(table.reshape(LOCKS, LOCK_STEPS, len(across), COLUMNS))
    locks.paint(HAIR, gloss=GLOSS)
    locks.dim((random.uniform(0.85, 1.35, (LOCKS, 1, 1)) * (0.8 + 0.5 * arch * (across == 0))).ravel())

    cap.table[:, PLACE] += unit(cap.points - centre) * thickness(cap.points - eyes)[:, None]
    cap.paint(0.8 * HAIR, gloss=GLOSS / 2)
    return Mesh.join(cap, locks)


def spread(points: np.ndarray, count: int) -> list[int]:
    """Some of the points, as far from each other as can be."""
    chosen, distances = [0], np.full(len(points), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, np.linalg.norm(points - points[chosen[-1]], axis=1))
        chosen.append(int(distances.argmax()))
    return chosen
