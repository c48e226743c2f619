"""What a body wears: modelled clothes and hair for the open body, paint for any other."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import OPEN_BODY, Body
from spoken2sign.files import open_npz

OPEN_OUTFIT = OPEN_BODY.with_name("open_outfit.npz")

# A vertex's colour is the sum of four dyes, each times its tint. The user's skin tone sets the first three.
SKIN, PALM, SHIRT, WHITE = np.eye(4)[..., None]
LIPS = SKIN * (0.74, 0.4, 0.47)
HAIR = SKIN * (0.046, 0.04, 0.034) + WHITE * (0.006, 0.0045, 0.004)  # darker on darker skin
TROUSERS = WHITE * (0.04, 0.042, 0.048)
EYE_WHITE = WHITE * (0.72, 0.67, 0.63)
IRIS = WHITE * (0.085, 0.04, 0.016)
SKIN_GLOSS = 0.25
CUFF = 0.024  # metres from the wrist


class Outfit(NamedTuple):
    vertices: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    blend_dirs: Float[np.ndarray, "vertices 3 20"]
    weights: Float[np.ndarray, "vertices 55"]
    tints: Float[np.ndarray, "vertices 4 3"]
    gloss: Float[np.ndarray, "vertices"]


def open_outfit() -> Outfit:
    with open_npz(OPEN_OUTFIT, "the open body's outfit") as arrays:
        return Outfit(
            *(arrays[name].astype(np.int32 if name == "faces" else np.float32) for name in Outfit._fields)
        )


def ramp(values: np.ndarray, start: float | np.ndarray, end: float | np.ndarray) -> np.ndarray:
    """0 at start, 1 at end, and smooth between."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def paint(tints: np.ndarray, tint: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return tints + cover[:, None, None] * (tint - tints)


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
    x, y, z = (points - joints[JOINTS["neck"]]).T
    collar = 0.86 * (0.034 - 0.56 * np.clip(z, -0.05, 0.13) - y)
    return np.minimum(collar, joints[JOINTS["left_wrist"], 0] - CUFF - np.abs(x))


def painted_outfit(body: Body) -> Outfit:
    """Clothes, hair and a face on the bare mesh, placed by its joints, skin weights and landmarks."""
    vertices, weights, joints = (
        body.skin.template.numpy(),
        body.skin.weights.numpy(),
        body.rest_joints.numpy(),
    )
    landmarks = np.einsum(
        "lc,lcx->lx", body.landmark_weights.numpy(), vertices[body.landmark_vertices.numpy()]
    )
    eyes = [JOINTS["left_eye"], JOINTS["right_eye"]]

    def near_line(numbers: list[int], metres: float) -> np.ndarray:
        line = np.linspace(landmarks[numbers[:-1]], landmarks[numbers[1:]], 6).reshape(-1, 3)
        return ramp(np.linalg.norm(vertices[:, None] - line, axis=-1).min(1), 1.5 * metres, 0.5 * metres)

    on_head = ramp(weights[:, [JOINTS["neck"], JOINTS["head"], JOINTS["jaw"], *eyes]].sum(1), 0.35, 0.5)
    on_hand = ramp(np.abs(vertices[:, 0]) - joints[JOINTS["left_wrist"], 0], -0.025, -0.015)
    bare = np.maximum(on_head, on_hand)
    tints = paint(np.tile(SHIRT, (len(vertices), 1, 3)), SKIN, bare)
    tints = paint(tints, TROUSERS, ramp(joints[JOINTS["pelvis"], 1] - vertices[:, 1], 0.07, 0.08))
    tints = paint(tints, HAIR, on_head * ramp(hairline(vertices - joints[eyes].mean(0)), -0.004, 0.004))
    for brow in (range(17, 22), range(22, 27)):
        tints = paint(tints, HAIR, 0.9 * near_line(list(brow), 0.004))
    tints = paint(tints, LIPS, near_line([*range(60, 68), 60], 0.008))
    for eye in eyes:
        on_eye = (weights[:, eye] > 0.5).astype(np.float32)
        off_axis = np.linalg.norm((vertices - joints[eye])[:, :2], axis=1)
        tints = paint(paint(tints, EYE_WHITE, on_eye), IRIS, on_eye * ramp(off_axis, 0.007, 0.005))
    faces, gloss = body.faces.numpy().astype(np.int32), (SKIN_GLOSS * bare).astype(np.float32)
    return Outfit(vertices, faces, body.skin.blend_dirs.numpy(), weights, tints, gloss)
