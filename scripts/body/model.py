"""Lays the figure out as an SMPL-X model file."""

import numpy as np
from smplx.vertex_ids import vertex_ids

from spoken2sign.body.layout import JOINTS, PARENTS

from .figure import Figure
from .landmarks import Surface, face_landmarks, named_vertices
from .rig import MIRROR

PARTS = ("body", "helper-l-eye", "helper-r-eye")
VERTICES_PER_JOINT = 128
HEAD_TURNS = 79  # SMPL-X lists the jaw line once for each degree that the head turns


def triangulate(quads: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    """Split along the shorter diagonal, which both sides of a symmetric mesh agree on."""
    corners = vertices[quads]
    lengths = np.linalg.norm(corners[:, :2] - corners[:, 2:], axis=-1)
    quads = np.where(lengths[:, :1] <= lengths[:, 1:], quads, np.roll(quads, 1, axis=1))
    return quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)


def vertex_order(figure: Figure) -> np.ndarray:
    """MakeHuman's index of each vertex of the model, such that SMPL-X's named ids mean the same places."""
    kept = np.concatenate([figure.source.vertices_of(part) for part in PARTS])
    order = kept.copy()
    for name, vertex in named_vertices(figure, kept).items():
        here, there = np.flatnonzero(order == vertex)[0], vertex_ids["smplx"][name]
        order[[here, there]] = order[[there, here]]
    return order


def joint_regressor(figure: Figure, order: np.ndarray) -> np.ndarray:
    """Small weights on nearby vertices that give each joint for every shape, whatever the expression."""
    regressor = np.zeros((len(JOINTS), len(figure.vertices)))
    for joint, place in enumerate(figure.joints):
        distances = np.linalg.norm(figure.vertices[order] - place, axis=1)
        near = order[np.argsort(distances)[:VERTICES_PER_JOINT]]
        moves = (figure.directions[near] - figure.joint_directions[joint]).reshape(len(near), -1)
        # The rest position and the sum of 1 are near exact; the directions give way to keep weights small.
        system = np.vstack([1e3 * (figure.vertices[near] - place).T, moves.T, 1e-3 * np.eye(len(near))])
        solution = np.linalg.solve(system.T @ system, np.ones(len(near)))
        regressor[joint, near] = solution / solution.sum()
    return (regressor + regressor[MIRROR][:, figure.source.mirror])[:, order] / 2


def model_arrays(figure: Figure, order: np.ndarray) -> dict[str, np.ndarray]:
    triangles = triangulate(np.vstack([figure.source.quads[part] for part in PARTS]), figure.vertices)
    landmark_triangles, coordinates = face_landmarks(figure, Surface(figure.vertices, triangles))
    position = np.zeros(len(figure.vertices), dtype=np.int32)
    position[order] = np.arange(len(order))
    directions = np.round(figure.directions[order] * 2**18) / 2**18  # steps of 4 micrometres compress well
    return {
        "v_template": figure.vertices[order].astype(np.float32),
        "f": position[triangles],
        "J_regressor": joint_regressor(figure, order).astype(np.float32),
        "weights": figure.weights[order].astype(np.float32),
        "kintree_table": np.stack([PARENTS, np.arange(len(PARENTS))]),
        "shapedirs": directions.astype(np.float32),
        "lmk_faces_idx": landmark_triangles[17:],
        "lmk_bary_coords": coordinates[17:].astype(np.float32),
        "dynamic_lmk_faces_idx": np.tile(landmark_triangles[:17], (HEAD_TURNS, 1)),
        "dynamic_lmk_bary_coords": np.tile(coordinates[:17], (HEAD_TURNS, 1, 1)).astype(np.float32),
    }
