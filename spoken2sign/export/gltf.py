"""Binary glTF 2.0: the skinned avatar, its face as morph targets, and one animation."""

import json
import struct
from dataclasses import asdict
from typing import Any

import numpy as np

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import EXPRESSION_NAMES, JOINT_NAMES, PARENTS
from spoken2sign.rotations import roma
from spoken2sign.signing import Signing

COMPONENT_TYPES = {"uint8": 5121, "uint32": 5125, "float32": 5126}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
ELEMENT_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
MATERIAL: dict[str, Any] = {
    "name": "avatar",
    "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.7},
    # The default sheen would grey the dark sleeves that the hands stand out against.
    "extensions": {"KHR_materials_specular": {"specularFactor": 0.3}},
}


class _Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def add(self, array: np.ndarray, target: int | None = None, bounded: bool = False) -> int:
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        return self._accessor(array, bounded, bufferView=self._view(array, target))

    def add_sparse(self, array: np.ndarray) -> int:
        """A morph target moves only the face."""
        array = array.astype(np.float32)
        rows = np.union1d(np.flatnonzero(array.any(1)), [0]).astype(np.uint32)  # glTF forbids an empty list
        indices = {"bufferView": self._view(rows), "componentType": COMPONENT_TYPES["uint32"]}
        sparse = {"count": len(rows), "indices": indices, "values": {"bufferView": self._view(array[rows])}}
        return self._accessor(array, bounded=True, sparse=sparse)

    def _view(self, array: np.ndarray, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes}
        self.views.append(view | ({"target": target} if target else {}))
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        return len(self.views) - 1

    def _accessor(self, array: np.ndarray, bounded: bool, **source: Any) -> int:
        kind = {"componentType": COMPONENT_TYPES[array.dtype.name], "type": ELEMENT_TYPES[array.shape[1:]]}
        rows = array.reshape(len(array), -1)
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if bounded else {}
        self.accessors.append({"count": len(array), **kind, **bounds, **source})
        return len(self.accessors) - 1


def to_glb(signing: Signing, avatar: Avatar) -> bytes:
    """Nodes 0 to 54 are the joints, and node 55 is the mesh. The animation's `extras` list the signs."""
    buffer, motion, mesh_node = _Buffer(), signing.motion, len(JOINT_NAMES)
    quats = _without_sign_flips(roma.rotvec_to_unitquat(motion.pose_rotvecs).numpy())
    root_path = avatar.joints[0] + motion.transl.numpy()
    bones = np.vstack([root_path[:1], (avatar.joints - avatar.joints[PARENTS])[1:]])
    nodes: list[dict[str, Any]] = []
    for joint, name in enumerate(JOINT_NAMES):
        nodes.append(
            {"name": name, "translation": bones[joint].tolist(), "rotation": quats[0, joint].tolist()}
        )
        if joint:
            nodes[PARENTS[joint]].setdefault("children", []).append(joint)
    nodes.append({"name": "avatar", "mesh": 0, "skin": 0})
    unbind = np.tile(np.eye(4), (len(JOINT_NAMES), 1, 1))
    unbind[:, 3, :3] = -avatar.joints  # glTF stores a matrix column by column

    times = buffer.add(np.arange(len(motion)) / motion.fps, bounded=True)
    tracks = [(joint, "rotation", quats[:, joint]) for joint in range(len(JOINT_NAMES))]
    tracks += [(0, "translation", root_path), (mesh_node, "weights", motion.expression.numpy().ravel())]
    animation = {
        "name": "signing",
        "samplers": [{"input": times, "output": buffer.add(values)} for *_, values in tracks],
        "channels": [
            {"sampler": number, "target": {"node": node, "path": path}}
            for number, (node, path, _) in enumerate(tracks)
        ],
        "extras": {"signs": [*map(asdict, signing.signs)], "sentences": [*map(asdict, signing.sentences)]},
    }
    document = {
        "asset": {"version": "2.0", "generator": "spoken2sign"},
        "scene": 0,
        "scenes": [{"nodes": [0, mesh_node]}],
        "nodes": nodes,
        "meshes": [_mesh(avatar, buffer)],
        "materials": [MATERIAL],
        "extensionsUsed": list(MATERIAL["extensions"]),
        "skins": [
            {"joints": list(range(mesh_node)), "skeleton": 0, "inverseBindMatrices": buffer.add(unbind)}
        ],
        "animations": [animation],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.data), b"BIN\0")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(buffer.data)) + chunks + buffer.data


def _mesh(avatar: Avatar, buffer: _Buffer) -> dict[str, Any]:
    attributes = {
        "POSITION": avatar.vertices,
        "NORMAL": _normals(avatar.vertices, avatar.faces),
        "COLOR_0": avatar.colors,
        "JOINTS_0": avatar.joint_indices.astype(np.uint8),
        "WEIGHTS_0": avatar.joint_weights,
    }
    primitive = {
        "attributes": {
            name: buffer.add(values, VERTEX_BUFFER, bounded=name == "POSITION")
            for name, values in attributes.items()
        },
        "indices": buffer.add(avatar.faces.ravel().astype(np.uint32), INDEX_BUFFER),
        "material": 0,
        "targets": [{"POSITION": buffer.add_sparse(morph)} for morph in avatar.morphs],
    }
    unnamed = [f"expression{number}" for number in range(len(avatar.morphs))]
    names = EXPRESSION_NAMES if avatar.body.has_named_expressions else unnamed
    return {"name": "avatar", "primitives": [primitive], "extras": {"targetNames": names}}


def _normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    first, second, third = vertices[faces.T].astype(np.float64)
    normals = np.tile([0, 0, 1e-15], (len(vertices), 1))  # a vertex of no face still needs a unit normal
    np.add.at(normals, faces, np.cross(second - first, third - first)[:, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _without_sign_flips(quats: np.ndarray) -> np.ndarray:
    """q and -q are one rotation, but Blender interpolates the components, and would spin between the two."""
    flips = np.where((quats[1:] * quats[:-1]).sum(-1, keepdims=True) < 0, -1, 1).cumprod(0)
    return np.concatenate([quats[:1], quats[1:] * flips])
