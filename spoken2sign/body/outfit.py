"""The record of a dressed mesh, its colours and its cut."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import OPEN_BODY
from spoken2sign.files import open_npz

OPEN_OUTFIT = OPEN_BODY.with_name("open_outfit.npz")

# A vertex's colour is the sum of four dyes, each times its tint. The user's skin tone sets the first three.
SKIN, PALM, SHIRT, WHITE = np.eye(4)[..., None]
LIPS = SKIN * (0.74, 0.4, 0.47)
HAIR = SKIN * (0.06, 0.047, 0.036) + WHITE * (0.006, 0.0045, 0.004)  # darker on darker skin
TROUSERS = WHITE * (0.04, 0.042, 0.048)
EYE_WHITE = WHITE * (0.72, 0.67, 0.63)
IRIS = WHITE * (0.085, 0.04, 0.016)
MOUTH = WHITE * (0.09, 0.012, 0.014)
SKIN_GLOSS, HAIR_GLOSS = 0.25, 0.1

SKULL_CENTRE = np.array([0, 0.025, -0.07])  # from the middle of the eyes
HEM = 0.085  # metres below the pelvis
CUFF = 0.024  # metres from the wrist


class Outfit(NamedTuple):
    vertices: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    blend_dirs: Float[np.ndarray, "vertices 3 20"]
    weights: Float[np.ndarray, "vertices 55"]
    tints: Float[np.ndarray, "vertices 4 3"]
    gloss: Float[np.ndarray, "vertices"]

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> Outfit:
        return cls(
            *(arrays[name].astype(np.int32 if name == "faces" else np.float32) for name in cls._fields)
        )


def open_outfit() -> Outfit:
    with open_npz(OPEN_OUTFIT, "the open body's outfit") as arrays:
        return Outfit.of(arrays)


def ramp(values: np.ndarray, start: float | np.ndarray, end: float | np.ndarray) -> np.ndarray:
    """0 at start, 1 at end, and smooth between."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def hairline(offsets: Float[np.ndarray, "points 3"]) -> Float[np.ndarray, "points"]:
    """Metres above the hairline, for points given relative to the middle of the eyes."""
    bearing = np.degrees(np.arctan2(np.abs(offsets[:, 0]), offsets[:, 2] + 0.07))
    bearings = (0, 25, 42, 54, 64, 72, 79, 84, 95, 108, 120, 140, 180)
    heights = (0.071, 0.07, 0.063, 0.04, 0.018, -0.01, -0.01, 0.012, 0.02, 0.008, -0.035, -0.06, -0.068)
    return offsets[:, 1] - np.interp(bearing, bearings, heights)


def covered_by_shirt(
    points: Float[np.ndarray, "points 3"], joints: np.ndarray
) -> Float[np.ndarray, "points"]:
    """Roughly the metres to the neckline or the nearest cuff, in the rest pose; negative on bare skin."""
    x, y, z = (points - joints[JOINTS["left_shoulder"]] * [0, 1, 1]).T
    collar = 0.86 * (0.079 - 0.56 * np.clip(z, -0.07, 0.11) - y) + 0.55 * np.maximum(np.abs(x) - 0.06, 0)
    return np.minimum(collar, joints[JOINTS["left_wrist"], 0] - CUFF - np.abs(x))
