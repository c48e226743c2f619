"""Named places on the body and in front of it, as the left hand meets them. The right hand's are mirrored."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from jaxtyping import Float

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.notation.geometry import Points, frame, unit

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
    "centre": ("neck", (0, -14, 31)),
    "side": ("left_shoulder", (1, -10, 30)),
    "spelling": ("left_shoulder", (3, 4, 27)),
}
PLACES = (*_IN_SPACE, *_ON_BODY)
_MAX_DROP = 0.04  # a hand that is farther than this from the surface has been moved off it
_NEARBY = 0.16  # metres round a place in which skin is in a hand's way

Spheres = Float[np.ndarray, "spheres 4"]  # centre and radius


@dataclass(frozen=True)
class Place:
    point: Points
    facing: Points = field(default_factory=lambda: np.zeros(3))  # zero in free space
    obstacles: Spheres = field(default_factory=lambda: np.zeros((0, 4)))

    def clearance(self, spheres: Spheres) -> float:
        """The slide along `facing`, out of the obstacles or onto them, after which the spheres touch."""
        ours, theirs = spheres[:, :3], self.obstacles[:, :3]
        along = theirs @ self.facing - (ours @ self.facing)[:, None]
        apart_squared = (ours**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * ours @ theirs.T
        reach_squared = (spheres[:, 3:] + self.obstacles[:, 3]) ** 2 - apart_squared + along**2
        in_the_way = reach_squared > 0
        along, reach = along[in_the_way], np.sqrt(reach_squared[in_the_way])
        enter, leave, slide = along - reach, along + reach, 0.0
        if not ((enter < 0) & (leave > 0)).any():
            beneath = leave[(leave <= 0) & (leave > -_MAX_DROP)]
            return beneath.max() if len(beneath) else 0.0
        while (touching := (enter < slide) & (slide < leave)).any():
            slide = leave[touching].max()
        return slide


def past_midline(spheres: Float[np.ndarray, "*batch spheres 4"]) -> Float[np.ndarray, "*batch"]:
    """How far a hand reaches into the half of its mirror image."""
    return (spheres[..., 3] - spheres[..., 0]).max(-1).clip(0)


@cache
def find_place(name: str, body: Body) -> Place:
    joint, centimetres, *direction = _ON_BODY.get(name) or _IN_SPACE[name]
    origin = body.rest_joints[JOINTS[joint]].numpy() + np.array(centimetres) / 100
    if not direction:
        return Place(origin)
    facing, vertices = unit(np.array(direction[0], dtype=float)), _dressed_vertices(body)
    # The surface becomes spheres just under it, small ones on the face and larger ones under the shirt.
    depth, radius = (0.06, 0.005) if joint == "left_eye" else (0.2, 0.012)
    offsets = vertices - origin
    along, squared = offsets @ facing, (offsets**2).sum(1)
    off_ray = np.where((along > 0) & (along < depth), squared - along**2, np.inf)
    point = origin + facing * along[np.argpartition(off_ray, 4)[:4]].max()
    nearby = vertices[((vertices - point) ** 2).sum(1) < _NEARBY**2]
    # Of all the vertices in a column along `facing`, a hand can meet only the foremost.
    nearby = nearby[np.argsort(-nearby @ facing)]
    columns = np.round(nearby @ frame(facing, np.array([0, 1.0, 0.1]))[:, 1:] / (radius + 0.002))
    nearby = nearby[np.unique(columns @ [1, 1e3], return_index=True)[1]]
    return Place(point, facing, np.column_stack([nearby - radius * facing, np.full(len(nearby), radius)]))


@cache
def _dressed_vertices(body: Body) -> Points:
    return Avatar.dress(body).vertices
