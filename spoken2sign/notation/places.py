"""Named places on the body and in front of it, as the left hand meets them. The right hand's are mirrored."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from jaxtyping import Float

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.notation.geometry import Points, unit

_FRONT = (0, 0, 1)
# A joint, centimetres from it (out, up, forward), and the direction in which the skin lies from there.
_ON_BODY = {
    "forehead": ("left_eye", (-3.1, 4.5, 0), _FRONT),
    "temple": ("left_eye", (0, 4, -2), (1, 0, 1)),
    "eye": ("left_eye", (1, -2, 0), (0.5, 0, 1)),
    "nose": ("left_eye", (-3.1, -3.6, 0), _FRONT),
    "mouth": ("left_eye", (-3.1, -6.8, 0), _FRONT),
    "chin": ("left_eye", (-3.1, -9.8, 0), _FRONT),
    "under-chin": ("left_eye", (-3.1, -9.5, 0.5), (0, -1, 0.3)),
    "cheek": ("left_eye", (0, -4.5, -2), (1, 0, 0.7)),
    "jaw": ("left_eye", (-1, -8, -1), (1, -0.2, 1)),
    "ear": ("left_eye", (0, -1.5, -7), (1, 0, 0)),
    "neck": ("neck", (0, 2, 0), _FRONT),
    "shoulder": ("left_shoulder", (-3, 1, 0), (0, 0.4, 1)),
    "other-shoulder": ("right_shoulder", (3, 1, 0), (0, 0.4, 1)),
    "chest": ("neck", (0, -14, 0), _FRONT),
    "chest-side": ("neck", (9, -14, 0), _FRONT),
    "other-chest-side": ("neck", (-9, -14, 0), _FRONT),
    "stomach": ("spine1", (0, 0, 0), _FRONT),
}
_IN_SPACE = {
    "centre": ("neck", (0, -19, 33)),
    "side": ("left_shoulder", (1, -13, 31)),
    "spelling": ("left_shoulder", (3, 4, 27)),
}
PLACES = (*_IN_SPACE, *_ON_BODY)
_CLOTH = 0.007  # metres between the skin and what touches the shirt
_NEARBY = 0.13


@dataclass(frozen=True)
class Place:
    point: Points
    facing: Points  # zero in free space
    obstacles: Float[np.ndarray, "spheres 4"]


@cache
def find_place(name: str, body: Body) -> Place:
    joint, centimetres, *direction = _ON_BODY.get(name) or _IN_SPACE[name]
    origin = body.rest_joints[JOINTS[joint]].numpy() + np.array(centimetres) / 100
    if not direction:
        return Place(origin, np.zeros(3), np.zeros((0, 4)))
    facing, on_head = unit(np.array(direction[0], dtype=float)), joint == "left_eye"
    vertices = body.skin.template.numpy()
    offsets = vertices - origin
    along, squared = offsets @ facing, (offsets**2).sum(1)
    off_ray = np.where((along > 0) & (along < (0.06 if on_head else 0.2)), squared - along**2, np.inf)
    padding = 0.001 if on_head else _CLOTH
    point = origin + facing * (along[np.argpartition(off_ray, 4)[:4]].max() + padding)
    nearby = vertices[((vertices - point) ** 2).sum(1) < _NEARBY**2]
    # The face's mesh is far finer than a finger needs: one vertex in each 8 mm cell will do.
    nearby = nearby[np.unique(np.round(nearby / 0.008) @ [1, 1e3, 1e6], return_index=True)[1]]
    return Place(point, facing, np.column_stack([nearby, np.full(len(nearby), padding)]))
