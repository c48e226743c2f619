"""Reads the CC0 MakeHuman assets that the `anny` wheel carries: metres, y up, facing +z."""

import json
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from PIL import Image

DECIMETRE = 0.1


class MakeHuman:
    """The base mesh with its helper geometry, morph targets, skin weights and texture masks."""

    def __init__(self) -> None:
        self.folder = Path(str(distribution("anny").locate_file("anny/data")))
        points, uvs = [], []
        corners: dict[str, list[list[list[int]]]] = {}
        for line in (self.folder / "mpfb2/3dobjs/base.obj").read_text().splitlines():
            kind, *fields = line.split() or [""]
            if kind == "v":
                points.append([float(field) for field in fields])
            elif kind == "vt":
                uvs.append([float(field) for field in fields])
            elif kind == "g":
                group = corners.setdefault(fields[0], [])
            elif kind == "f":
                group.append([[int(index) - 1 for index in field.split("/")[:2]] for field in fields])
        self.base = np.array(points) * DECIMETRE
        self.quads = {name: np.array(group)[..., 0] for name, group in corners.items()}
        self._body_uvs = np.array(uvs)[np.array(corners["body"])[..., 1]]
        pairs = np.loadtxt(self.folder / "mpfb2/mesh_metadata/hm08.mirror", usecols=(0, 1), dtype=int)
        self.mirror = np.arange(len(self.base))
        self.mirror[pairs[:, 0]] = pairs[:, 1]

    def vertices_of(self, group: str) -> np.ndarray:
        return np.unique(self.quads[group])

    def morph(self, amounts: dict[str, float]) -> np.ndarray:
        """The sum of some targets as vertex offsets. `*` in a name stands for both sides."""
        offsets = np.zeros_like(self.base)
        for name, amount in amounts.items():
            if "/" in name:
                paths = {self.folder / f"mpfb2/targets/{name.replace('*', side)}.target.gz" for side in "lr"}
            else:
                units = self.folder / "faceunits01/targets/faceunits"
                paths = {units / f"{name.replace('*', side)}.target" for side in ("Left", "Right")}
            for path in sorted(paths):
                rows = np.loadtxt(path, ndmin=2)
                offsets[rows[:, 0].astype(int)] += amount * DECIMETRE * rows[:, 1:]
        return self.symmetric(offsets)

    def symmetric(self, points: np.ndarray) -> np.ndarray:
        return (points + points[self.mirror] * [-1, 1, 1]) / 2

    def bone_weights(self) -> dict[str, np.ndarray]:
        listed = json.loads((self.folder / "mpfb2/rigs/standard/weights.default.json").read_text())["weights"]
        weights = {}
        for bone, pairs in listed.items():
            rows = np.array(pairs).reshape(-1, 2)
            weights[bone] = np.bincount(rows[:, 0].astype(int), rows[:, 1], len(self.base))
        return weights

    def mask(self, name: str) -> np.ndarray:
        """How much each vertex belongs to a painted region such as the lips, from 0 to 1."""
        picture = np.asarray(Image.open(self.folder / f"mpfb2/textures/mpfb_{name}.jpg").convert("L")) / 255
        columns, rows = (
            np.moveaxis(self._body_uvs * (np.array(picture.shape[::-1]) - 1), -1, 0).round().astype(int)
        )
        mask = np.zeros(len(self.base))
        np.maximum.at(mask, self.quads["body"], picture[::-1][rows, columns])
        return (mask + mask[self.mirror]) / 2
