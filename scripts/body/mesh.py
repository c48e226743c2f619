"""A triangle mesh whose vertices carry everything that an outfit needs, and the modelling tools for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from spoken2sign.body.layout import JOINTS

from .rig import FLIP, MIRROR, unit

PLACE, BLEND_DIRS, WEIGHTS, TINTS, GLOSS, COLUMNS = (
    slice(0, 3),
    slice(3, 63),
    slice(63, 118),
    slice(118, 130),
    130,
    131,
)


@dataclass
class Mesh:
    """A row of `table` is a vertex. New vertices mix rows, so they follow shape, expression and pose."""

    table: np.ndarray
    faces: np.ndarray

    @classmethod
    def grid(cls, table: np.ndarray, closed: bool = False) -> Self:
        """Sheets of (..., rows, columns) vertices. The front is where columns run right and rows run up."""
        index = np.arange(table[..., 0].size).reshape(table.shape[:-1])
        if closed:
            index = np.concatenate([index, index[..., :1]], -1)
        quads = np.stack(
            [index[..., :-1, :-1], index[..., :-1, 1:], index[..., 1:, 1:], index[..., 1:, :-1]], -1
        )
        return cls(table.reshape(-1, COLUMNS), quads[..., [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3))

    @classmethod
    def join(cls, *meshes: "Mesh") -> Self:
        starts = np.cumsum([0] + [len(mesh.table) for mesh in meshes])
        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
        return cls(np.vstack([mesh.table for mesh in meshes]), np.vstack(faces))

    @property
    def points(self) -> np.ndarray:
        return self.table[:, PLACE]

    @property
    def weights(self) -> np.ndarray:
        return self.table[:, WEIGHTS]

    @property
    def tints(self) -> np.ndarray:
        return self.table[:, TINTS].reshape(-1, 4, 3)

    def paint(self, tint: np.ndarray, cover: np.ndarray | float = 1.0, gloss: float | None = None) -> None:
        cover = np.broadcast_to(cover, len(self.table))
        self.table[:, TINTS] += cover[:, None] * ((tint * np.ones(3)).reshape(-1, 12) - self.table[:, TINTS])
        if gloss is not None:
            self.table[:, GLOSS] += cover * (gloss - self.table[:, GLOSS])

    def dim(self, brightness: np.ndarray) -> None:
        self.table[:, TINTS] *= brightness[:, None]

    def inflate(self, metres: np.ndarray | float) -> None:
        self.table[:, PLACE] += np.reshape(metres, (-1, 1)) * self.normals()

    def inside_out(self) -> "Mesh":
        return Mesh(self.table, self.faces[:, ::-1])

    def normals(self) -> np.ndarray:
        corners, sums = self.points[self.faces], np.zeros_like(self.points)
        np.add.at(
            sums, self.faces, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
        )
        return unit(sums + 1e-20)

    def edges(self) -> np.ndarray:
        return self.faces[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)

    def border(self) -> np.ndarray:
        """The edges that only one triangle has."""
        edges = self.edges()
        return edges[~np.isin(edges @ [len(self.table), 1], edges @ [1, len(self.table)])]

    def averager(self) -> sparse.csr_array:
        """Replaces each vertex by the mean of its neighbours; those on a border stay."""
        size = len(self.table)
        inner = ~np.isin(np.arange(size), self.border())
        links = sparse.csr_array((inner[self.edges()[:, 0]] * 1.0, self.edges().T), (size, size))
        links = links + sparse.diags_array(1.0 * (links.sum(1) == 0))
        return sparse.diags_array(1 / links.sum(1)) @ links

    def smooth(self, amount: np.ndarray, rounds: int) -> None:
        averager = self.averager()
        for _ in range(rounds):
            self.table += 0.5 * amount[:, None] * (averager @ self.table - self.table)

    def only(self, faces: np.ndarray) -> "Mesh":
        used, renumbered = np.unique(faces, return_inverse=True)
        return Mesh(self.table[used], renumbered.reshape(-1, 3))

    def cut(self, field: np.ndarray) -> "Mesh":
        """The part where a per-vertex field is positive, with a clean edge."""
        rows, crossings, faces = list(self.table), {}, []
        for face in self.faces[(field[self.faces] > 0).any(1)].tolist():
            outline = []
            for start, end in zip(face, face[1:] + face[:1], strict=True):
                if field[start] > 0:
                    outline.append(start)
                if (field[start] > 0) != (field[end] > 0):
                    edge = frozenset((start, end))
                    if edge not in crossings:
                        crossings[edge] = len(rows)
                        share = np.clip(field[start] / (field[start] - field[end]), 0.02, 0.98)
                        rows.append(rows[start] + share * (rows[end] - rows[start]))
                    outline.append(crossings[edge])
            faces += [[outline[0], *outline[k : k + 2]] for k in range(1, len(outline) - 1)]
        return Mesh(np.array(rows), self.faces).only(np.array(faces))

    def lengths(self) -> np.ndarray:
        return np.linalg.norm(np.subtract(*self.points[self.edges().T]), axis=1)

    def collapsed(self, chosen: np.ndarray) -> "Mesh":
        """With each connected group of the chosen edges drawn together into one vertex."""
        size = len(self.table)
        links = sparse.coo_array((np.ones(chosen.sum()), self.edges()[chosen].T), (size, size))
        groups = sparse.csgraph.connected_components(links, directed=False)[1]
        means = sparse.csr_array((1 / np.bincount(groups)[groups], (groups, np.arange(size))))
        faces = groups[self.faces]
        return Mesh(means @ self.table, faces[(faces != np.roll(faces, 1, axis=1)).all(1)])

    def subdivided(self) -> "Mesh":
        """Four triangles for each, rounded without shrinking."""
        pairs, middles = np.unique(np.sort(self.edges()), axis=0, return_inverse=True)
        corners = np.hstack([self.faces, middles.reshape(-1, 3) + len(self.table)])
        faces = corners[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]].reshape(-1, 3)
        mesh = Mesh(np.vstack([self.table, self.table[pairs].mean(1)]), faces)
        averager = mesh.averager()
        for step in (0.6, -0.6) * 3:
            mesh.table += step * (averager @ mesh.table - mesh.table)
        return mesh

    def slab(self, field: Callable[[np.ndarray], np.ndarray], lift: float) -> "Mesh":
        """Like `cut`, but lifted, and with a wall from its border downwards, which gives cloth thickness."""
        layers = [Mesh(self.table.copy(), self.faces) for _ in range(2)]
        for layer, metres in zip(layers, (lift, -0.005), strict=True):
            layer.inflate(metres)
        top, bottom = (layer.cut(field(self.points)) for layer in layers)
        quads = np.hstack([top.border()[:, ::-1], top.border() + len(top.table)])
        return Mesh.join(top, Mesh.join(top, bottom).only(quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)))

    def mirrored(self) -> "Mesh":
        table = self.table.copy()
        table[:, 0] *= -1
        table[:, BLEND_DIRS] *= np.repeat(FLIP, 20)
        table[:, WEIGHTS] = self.weights[:, MIRROR]
        return Mesh(table, self.faces).inside_out()


def rigid(points: np.ndarray, like: np.ndarray, joint: str) -> np.ndarray:
    """Rows that move with one joint, and change shape (but not expression) as the rows `like` do."""
    table = np.zeros((*points.shape[:-1], COLUMNS))
    table[..., PLACE] = points
    table[..., BLEND_DIRS] = like[..., BLEND_DIRS] * np.tile(np.arange(20) < 10, 3)
    table[..., WEIGHTS.start + JOINTS[joint]] = 1
    return table
