"""The skin's colouring, and the parts of a face that the bare mesh lacks."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from spoken2sign.body.layout import FINGERS, JOINTS
from spoken2sign.body.outfit import EYE_WHITE, HAIR, IRIS, LIPS, MOUTH, PALM, SKIN, SKIN_GLOSS, WHITE, ramp
from spoken2sign.rendering.raster import ONE_SAMPLE, Canvas

from .figure import Figure
from .landmarks import BROW, Surface, eye_opening
from .mesh import BLEND_DIRS, PLACE, Mesh, rigid

TONGUE = WHITE * (0.3, 0.06, 0.065)
TEETH = WHITE * (0.78, 0.74, 0.66)
LASH = HAIR * 0.35

# Rings of the eyeball from the pupil outwards: distance from the axis in metres, and colour.
EYE_RINGS = (
    (0.00001, 0.03 * IRIS), (0.0012, 0.03 * IRIS), (0.0022, 0.03 * IRIS), (0.0028, 0.8 * IRIS),
    (0.0037, 1.3 * IRIS), (0.005, 1.3 * IRIS), (0.0063, 0.25 * IRIS), (0.007, 0.85 * EYE_WHITE),
    (0.0085, EYE_WHITE), (0.011, 0.9 * EYE_WHITE), (0.0135, EYE_WHITE * (0.7, 0.6, 0.6)),
    (0.015, EYE_WHITE * (0.6, 0.38, 0.38)), (1.0, EYE_WHITE * (0.5, 0.25, 0.25)),
)  # fmt: skip


def daylight(mesh: Mesh, chosen: np.ndarray) -> np.ndarray:
    """The share of the sky that each chosen vertex sees, from depth maps in many directions."""
    side, texel = 400, 0.001
    points, normals = mesh.points - mesh.points[chosen].mean(0), mesh.normals()[chosen]
    canvas, faces = Canvas(side, side, ONE_SAMPLE), mesh.faces.astype(np.int32)
    seen, total = np.zeros(len(normals)), np.zeros(len(normals))
    for rotation in Rotation.random(400, random_state=0).as_matrix():
        screen = (points @ rotation.T * [1, -1, 1] / texel + [side / 2, side / 2, 5 * side]).astype(
            np.float32
        )
        canvas.draw(screen, faces, np.zeros_like(screen))
        x, y, z = (screen[chosen] + 1.2 * normals @ rotation.T * [1, -1, 1]).T
        facing = np.maximum(normals @ rotation[2], 0)
        seen += facing * (z + 0.5 >= canvas.nearness[tuple(np.int32([y, x]).clip(0, side - 1))])
        total += facing
    return seen / total


def color_skin(skin: Mesh, figure: Figure, mouth: np.ndarray) -> None:
    """`skin` has all of MakeHuman's vertices, in their order."""
    mask, eye = figure.source.mask, figure.joints[JOINTS["left_eye"]]
    folded = np.abs(skin.points[:, :1]) * [1, 0, 0] + skin.points * [0, 1, 1]

    def spot(centre: np.ndarray, radius: float) -> np.ndarray:
        return ramp(np.linalg.norm(folded - centre, axis=1), radius, 0)

    skin.paint(SKIN, gloss=SKIN_GLOSS)
    flush = 0.5 * spot(eye + [0.014, -0.036, 0.005], 0.042) + 0.3 * spot(
        eye * [0, 1, 1] + [0, -0.035, 0.04], 0.025
    )
    skin.paint(SKIN * (0.98, 0.76, 0.76), flush + 0.4 * mask("ears"))
    skin.paint(SKIN * (0.72, 0.58, 0.56), 0.6 * mask("eyelids"))
    skin.paint(LIPS, ramp(mask("lips"), 0.15, 0.9), gloss=0.45)

    hand = ramp(folded[:, 0] - figure.joints[JOINTS["left_wrist"], 0], -0.01, 0.02)
    thumb = skin.weights[:, [JOINTS[f"{side}_thumb{k}"] for side in ("left", "right") for k in (2, 3)]].sum(1)
    normals = skin.normals() * np.where(skin.points[:, :1] < 0, [-1, 1, 1], 1)
    inwards = (1 - thumb) * -normals[:, 1] + thumb * (normals @ [0.24, -0.62, -0.75])
    skin.paint(PALM * (1, 0.96, 0.98), hand * ramp(inwards, -0.1, 0.6))
    skin.paint(0.85 * PALM + WHITE * (0.2, 0.15, 0.16), mask("fingernails"), gloss=0.5)

    knuckles = [figure.joints[JOINTS[f"left_{finger}{k}"]] for finger in FINGERS for k in (1, 2, 3)]
    skin.paint(
        SKIN * (0.9, 0.74, 0.74), 0.5 * np.max([spot(k, 0.017) for k in knuckles], 0) * ramp(inwards, 0, -0.5)
    )

    # Hollows are darker, which draws the folds of the palm and the fingers.
    towards = skin.averager() @ skin.points - skin.points
    hollow = hand * ramp((towards * skin.normals()).sum(1), -0.00015, 0.0005)
    skin.dim(1 - 0.2 * skin.averager() @ hollow)

    head = np.intersect1d(skin.faces, np.flatnonzero((skin.points[:, 1] > 0.12) & (folded[:, 0] < 0.13)))
    brightness = np.ones(len(skin.table))
    brightness[head] = 0.5 + 0.5 * daylight(skin, head)
    skin.dim(brightness)
    skin.paint(
        MOUTH, mask("inside-mouth") * ramp(skin.points[:, 2], mouth[2] - 0.004, mouth[2] - 0.012), gloss=0
    )


def eyeball(helper: Mesh, centre: np.ndarray) -> Mesh:
    radius = np.linalg.norm(helper.points - centre, axis=1).mean() - 0.0003
    turns = np.linspace(0, -2 * np.pi, 24, endpoint=False)
    off_axis = np.minimum([distance for distance, _ in EYE_RINGS], radius)[:, None]
    ahead = np.sqrt(radius**2 - off_axis**2) + 0 * turns
    offsets = np.stack([off_axis * np.cos(turns), off_axis * np.sin(turns), ahead], -1)
    # The gaze meets the viewer, a little inwards and upwards of the socket's axis.
    offsets = offsets @ Rotation.from_rotvec([-0.05, -0.01, 0]).as_matrix().T
    eye = Mesh.grid(rigid(centre + offsets, helper.table.mean(0), "left_eye"), closed=True)
    affine = np.linalg.lstsq(
        np.c_[helper.points, np.ones(len(helper.table))], helper.table[:, BLEND_DIRS], rcond=None
    )[0]
    eye.table[:, BLEND_DIRS] = (
        np.c_[eye.points, np.ones(len(eye.table))] @ affine * np.tile(np.arange(20) < 10, 3)
    )
    eye.paint(np.repeat([tint for _, tint in EYE_RINGS], len(turns), axis=0), gloss=1)
    eye.dim(1 - 0.55 * ramp(eye.points[:, 1] - centre[1], 0, 0.007))  # the upper lid's shadow
    return eye


def brow(skin: Mesh, eye: np.ndarray) -> Mesh:
    along = np.linspace(-0.06, 1.08, 26)
    middle = eye[:2] + CubicSpline(np.linspace(0, 1, len(BROW)), BROW)(along)
    half_height = np.interp(along, [0, 0.2, 0.65, 1.08], [0.0039, 0.0045, 0.0037, 0.0013])
    across = np.array([-1, -0.5, 0.4, 1])
    places = middle + (across[:, None] * half_height)[..., None] * [0, 1]
    table = Surface(skin.points, skin.faces).sample(skin.table, places.reshape(-1, 2))
    mesh = Mesh.grid(table.reshape(len(across), len(along), -1))
    mesh.inflate(0.0006)
    density = np.outer(np.abs(across) < 1, ramp(along, -0.1, 0.16) * ramp(along, 1.08, 0.96))
    mesh.paint(HAIR, 0.97 * density.ravel(), gloss=0)
    return mesh


def lashes(skin: Mesh, opening: np.ndarray) -> Mesh:
    """A dark line that rides on the upper lid's edge."""
    rows = opening[np.linspace(0, len(opening) - 1, 16).round().astype(int)]
    edge = Surface(skin.points, skin.faces).sample(skin.table, rows[:, [0, 2]] + [0, 0.0007])
    along = np.linspace(0, 1, len(rows))
    size = np.interp(along, [0, 0.25, 0.8, 1], [0.25, 0.9, 1.45, 1.2])[:, None]
    table = np.stack([edge] * 3)
    table[..., PLACE] += (
        np.array([(0, -0.001, 0), (0.0003, -0.0003, 0.0022), (0.0006, 0.001, 0.0012)])[:, None] * size
    )
    mesh = Mesh.grid(table)
    mesh.paint(LASH, gloss=0)
    return mesh


def teeth(like: np.ndarray, front: np.ndarray, heights: tuple[float, float], joint: str) -> Mesh:
    """An arch of teeth whose middle is at `front`, between two heights relative to it."""
    gaps = np.array([0, 0.0085, 0.0152, 0.0225, 0.0295, 0.036, 0.046])
    half = np.sort(np.concatenate([gaps, gaps[:-1] + 0.0009, gaps[1:] - 0.0009]))
    arc = np.concatenate([-half[:0:-1], half])
    angles = arc / 0.026
    arch = np.stack([0.025 * np.sin(angles), 0 * arc, 0.028 * (np.cos(angles) - 1)], -1)
    mesh = Mesh.grid(rigid(front + arch + np.array(heights)[:, None, None] * [0, 1, 0], like, joint))
    mesh.paint(TEETH, gloss=0.3)
    mesh.dim(np.tile((1 - 0.3 * np.isin(np.abs(arc), gaps)) * (1 - 0.7 * ramp(np.abs(arc), 0.008, 0.04)), 2))
    return mesh


def face_parts(skin: Mesh, figure: Figure, parts: dict[str, Mesh], mouth: np.ndarray) -> Mesh:
    eye = figure.joints[JOINTS["left_eye"]]
    with_eye = Mesh.join(skin, parts["helper-l-eye"])
    opening = eye_opening(with_eye.weights, Surface(with_eye.points, with_eye.faces), eye)
    left = Mesh.join(eyeball(parts["helper-l-eye"], eye), brow(skin, eye), lashes(skin, opening))
    tongue = parts["helper-tongue"]
    tongue.paint(TONGUE, gloss=0.2)
    tongue.dim(0.25 + 0.75 * ramp(tongue.points[:, 2], mouth[2] - 0.05, mouth[2] - 0.015))
    like = parts["helper-upper-teeth"].table.mean(0)
    upper = teeth(like, mouth - [0, 0, 0.009], (-0.0022, 0.009), "head")
    lower = teeth(like, mouth - [0, 0, 0.0115], (-0.011, -0.0015), "jaw")
    lower.dim(np.full(len(lower.table), 0.7))
    return Mesh.join(left, left.mirrored(), tongue, upper, lower)
