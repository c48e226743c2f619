"""Dresses a body that has no modelled outfit, going by its joints, skin weights and face landmarks."""

import numpy as np
import torch
from jaxtyping import Float, Int

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.body.outfit import (
    HAIR,
    HAIR_GLOSS,
    HEM,
    LIPS,
    MOUTH,
    SHIRT,
    SKIN,
    SKIN_GLOSS,
    SKULL_CENTRE,
    TROUSERS,
    Outfit,
    covered_by_shirt,
    hairline,
    open_outfit,
    ramp,
)
from spoken2sign.motion import SHAPE_COUNT

EYES = [JOINTS["left_eye"], JOINTS["right_eye"]]
CLOTH_THICKNESS = 0.003  # metres


def makeover(body: Body) -> tuple[Outfit, Int[np.ndarray, "vertices"]]:
    """The body painted, with the open body's hair and eyes, and the body's vertex that each one follows."""
    template, weights, joints = (
        body.skin.template.numpy(),
        body.skin.weights.numpy(),
        body.rest_joints.numpy(),
    )
    landmarks = np.einsum(
        "lc,lcx->lx", body.landmark_weights.numpy(), template[body.landmark_vertices.numpy()]
    )
    faces = body.faces.numpy()
    faces = faces[(weights[:, EYES].sum(1) < 0.9)[faces].any(1)]

    points, faces, covered = _split(template, faces, covered_by_shirt(template, joints))
    anchors = np.tile(np.arange(len(template)), 2)
    tints = np.where(covered[:, None, None], SHIRT, _face_paint(points, landmarks, joints[EYES].mean(0)))
    tints = _paint(tints, TROUSERS, ramp(joints[JOINTS["pelvis"], 1] - points[:, 1], HEM - 0.01, HEM + 0.01))
    blend_dirs = body.skin.blend_dirs.numpy()
    pieces = [Outfit(points, faces, blend_dirs[anchors], weights[anchors], tints, SKIN_GLOSS * ~covered)]

    borrowed = open_outfit()
    wig = _part(borrowed, np.isclose(borrowed.gloss, HAIR_GLOSS, atol=0.005))
    additions = [(wig._replace(vertices=_onto_skull(wig.vertices, body)), JOINTS["head"])]
    additions.append((_mouth_wall(landmarks[60:68].mean(0)), JOINTS["head"]))
    for eye in EYES:
        ball, own = _part(borrowed, borrowed.weights[:, eye] > 0.99), template[weights[:, eye] >= 0.9]
        if len(own):
            scale = np.ptp(own[:, 0]) / np.ptp(ball.vertices[:, 0])
            additions.append(
                (ball._replace(vertices=_apex(own) + scale * (ball.vertices - _apex(ball.vertices))), eye)
            )
    for piece, joint in additions:
        carried = np.flatnonzero(weights[:, joint] > 0.5)
        nearest = carried[
            torch.cdist(torch.from_numpy(piece.vertices).float(), body.skin.template[carried]).argmin(1)
        ]
        shape_only = blend_dirs[nearest] * (np.arange(blend_dirs.shape[-1]) < SHAPE_COUNT)
        rigid = np.eye(len(JOINTS))[[joint] * len(nearest)]
        pieces.append(piece._replace(faces=piece.faces + len(anchors), blend_dirs=shape_only, weights=rigid))
        anchors = np.concatenate([anchors, nearest])

    joined = Outfit.of({name: np.concatenate([getattr(p, name) for p in pieces]) for name in Outfit._fields})
    used = np.isin(np.arange(len(anchors)), joined.faces)
    return _part(joined, used), anchors[used]


def _split(
    points: np.ndarray, faces: np.ndarray, field: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two copies of the points. Triangles where the field is positive use the second, lifted one.

    Vertices beside the field's zero slide onto it, so that the two meet in a clean line.
    """
    start, end = faces[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2).T
    crossing = (field[start] * field[end] < 0) & (np.abs(field[start]) <= np.abs(field[end]))
    start, end = start[crossing], end[crossing]
    points, settled = points.copy(), field.copy()
    points[start] += (field[start] / (field[start] - field[end]))[:, None] * (points[end] - points[start])
    settled[start] = 0
    corners, normals = points[faces], np.zeros_like(points)
    np.add.at(normals, faces, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
    lifted = points + CLOTH_THICKNESS * (settled > 0)[:, None] * _unit(normals)
    faces = faces + len(points) * (settled[faces].sum(1, keepdims=True) > 0)
    return np.vstack([points, lifted]), faces, np.repeat([False, True], len(points))


def _face_paint(
    points: np.ndarray, landmarks: np.ndarray, eyes: np.ndarray
) -> Float[np.ndarray, "points 4 3"]:
    def near_line(numbers: range, metres: float) -> np.ndarray:
        line = np.linspace(landmarks[numbers][:-1], landmarks[numbers][1:], 5).reshape(-1, 3)
        distances = torch.cdist(torch.from_numpy(points).double(), torch.from_numpy(line).double()).amin(1)
        return ramp(distances.numpy(), 1.5 * metres, 0.5 * metres)

    tints = _paint(np.tile(SKIN, (len(points), 1, 3)), HAIR, ramp(hairline(points - eyes), 0.01, 0.03))
    for brow, lid in ((range(17, 22), range(36, 40)), (range(22, 27), range(42, 46))):
        tints = _paint(tints, HAIR, np.maximum(0.92 * near_line(brow, 0.0042), 0.8 * near_line(lid, 0.0015)))
    x, y, z = points.T
    upper, lower = landmarks[48:55], landmarks[[48, 59, 58, 57, 56, 55, 54]]
    inside = np.minimum(np.interp(x, *upper[:, :2].T) - y, y - np.interp(x, *lower[:, :2].T))
    return _paint(tints, LIPS, ramp(inside, 0, 0.002) * (z > landmarks[48, 2] - 0.01))


def _onto_skull(points: np.ndarray, body: Body) -> np.ndarray:
    """Points round the open body's skull, at the same heights above this one's."""

    def skull(body: Body) -> tuple[np.ndarray, np.ndarray]:
        eyes = body.rest_joints[EYES].mean(0).numpy()
        offsets = body.skin.template.numpy() - eyes
        return eyes + SKULL_CENTRE, offsets[
            (hairline(offsets) > -0.004) | (offsets[:, 1] > 0.025)
        ] - SKULL_CENTRE

    def radii(scalp: np.ndarray) -> np.ndarray:
        nearness = torch.from_numpy(directions @ _unit(scalp).T).mul(80).softmax(1).numpy()
        return nearness @ np.linalg.norm(scalp, axis=1, keepdims=True)

    (old_centre, old_scalp), (new_centre, new_scalp) = skull(Body.load()), skull(body)
    directions = _unit(points - old_centre)
    return points - old_centre + new_centre + directions * (radii(new_scalp) - radii(old_scalp) + 0.001)


def _mouth_wall(lips: np.ndarray) -> Outfit:
    """SMPL-X's head is hollow, and the background would show between its lips."""
    corners = lips + np.array([(-28, -30, -30), (28, -30, -30), (28, 12, -24), (-28, 12, -24)]) / 1000
    faces, unset = np.array([(0, 1, 2), (0, 2, 3)]), np.zeros(4)
    return Outfit(corners, faces, unset, unset, np.tile(MOUTH / 2, (4, 1, 1)), unset)


def _part(outfit: Outfit, chosen: np.ndarray) -> Outfit:
    faces = (np.cumsum(chosen) - 1)[outfit.faces[chosen[outfit.faces].all(1)]]
    return Outfit.of(
        {name: faces if name == "faces" else rows[chosen] for name, rows in outfit._asdict().items()}
    )


def _apex(ball: np.ndarray) -> np.ndarray:
    return np.append((ball.min(0) + ball.max(0))[:2] / 2, ball[:, 2].max())


def _paint(tints: np.ndarray, tint: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return tints + cover[:, None, None] * (tint - tints)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-20)
