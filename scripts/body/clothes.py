"""A long-sleeved jumper, trousers and shoes.

The jumper is cut from the skin, and takes the place of what it covers, so nothing can poke through it.
"""

import numpy as np

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.outfit import HEM, SHIRT, TROUSERS, covered_by_shirt, ramp

from .mesh import Mesh

COLLAR_WIDTH, CUFF_WIDTH = 0.014, 0.035
OVERLAP = 0.012  # metres of skin that are kept under the cuffs and the collar


def drape(mesh: Mesh, amount: np.ndarray | float, rounds: int) -> None:
    """Cloth spans hollows and rests on what stands out."""
    averager = mesh.averager()
    for _ in range(rounds):
        hollow = ((averager @ mesh.points - mesh.points) * mesh.normals()).sum(1)
        mesh.inflate(0.5 * amount * np.maximum(hollow, 0))


def span_chest(cloth: Mesh) -> None:
    """Lays the front on a sheet whose distance from the spine is a polynomial of height and bearing."""
    x, y, z = cloth.points.T
    radius, bearing = np.hypot(x, z + 0.04), np.arctan2(x, z + 0.04)
    front = (
        ramp(np.abs(bearing), 1.7, 1.1)
        * ramp(np.abs(x), 0.18, 0.14)
        * ramp(y, 0.08, 0.02)
        * ramp(y, -0.38, -0.3)
    )
    terms = np.polynomial.polynomial.polyvander2d(bearing**2, 10 * y, (3, 3))
    spanned = terms @ np.linalg.lstsq(terms * front[:, None], radius * front, rcond=None)[0]
    x += front * (spanned - radius) * np.sin(bearing)
    z += front * (spanned - radius) * np.cos(bearing)


def jumper(skin: Mesh, joints: np.ndarray) -> Mesh:
    hem = joints[JOINTS["pelvis"], 1] - HEM
    near = np.minimum(covered_by_shirt(skin.points, joints), skin.points[:, 1] - hem) > -0.02
    cloth = skin.only(skin.faces[near[skin.faces].any(1)])
    x, y, z = cloth.points[cloth.edges()[:, 0]].T
    # The finely meshed details of the chest would show through.
    cloth = cloth.collapsed(
        (cloth.lengths() < 0.0055) & (np.abs(x) < 0.14) & (np.abs(y + 0.05) < 0.08) & (z > 0.03)
    )
    x, y, z = cloth.points.T.copy()
    covered = covered_by_shirt(cloth.points, joints)
    loose, trunk = ramp(covered, 0.015, 0.06), ramp(np.abs(x), 0.2, 0.15)
    cloth.smooth(trunk * ramp(z, 0, 0.04) * ramp(y, 0.05, 0) * ramp(y, hem, hem + 0.04), 12)
    drape(cloth, loose, 40)
    cloth.smooth(loose, 4)
    # It hangs straighter than the waist, but lies close in front, where hands touch it.
    waist = trunk * np.interp(y, [hem, hem + 0.16, -0.03], [0.002, 0.014, 0]) * np.abs(cloth.normals()[:, 0])
    cloth.inflate(
        waist
        + loose * np.interp(np.abs(x), [0.2, 0.3, 0.43, 0.55], [0, 0.005, 0.009, 0.006])
        + 0.008 * ramp(y, hem + 0.12, hem)
    )
    span_chest(cloth)
    cloth.paint(SHIRT, gloss=0)

    knit = cloth.slab(
        lambda points: np.minimum(covered_by_shirt(points, joints) - 0.004, points[:, 1] - hem), 0.002
    )
    cloth.paint(0.75 * SHIRT)
    cloth = cloth.only(cloth.faces[(covered < 2 * CUFF_WIDTH)[cloth.faces].any(1)]).subdivided()

    def on_ribbing(points: np.ndarray) -> np.ndarray:
        metres = covered_by_shirt(points, joints)
        return np.minimum(metres, np.where(np.abs(points[:, 0]) < 0.3, COLLAR_WIDTH, CUFF_WIDTH) - metres)

    return Mesh.join(knit, cloth.slab(on_ribbing, 0.0042))


def trousers(suit: Mesh, joints: np.ndarray) -> Mesh:
    cloth = suit.cut(joints[JOINTS["pelvis"], 1] - HEM + 0.02 - suit.points[:, 1])
    drape(cloth, 1, 30)
    cloth.inflate(-0.006 * ramp(cloth.points[:, 1] - joints[JOINTS["pelvis"], 1], -HEM - 0.04, -HEM))
    cloth.paint(TROUSERS, gloss=0)
    cloth.paint(TROUSERS / 3, ramp(cloth.points[:, 1] - joints[JOINTS["left_ankle"], 1], 0.03, 0.01))
    return cloth


def dressed(skin: Mesh, suit: Mesh, joints: np.ndarray) -> Mesh:
    """`suit` is MakeHuman's tight body suit."""
    bare = skin.cut(OVERLAP - covered_by_shirt(skin.points, joints))
    return Mesh.join(bare, jumper(skin, joints), trousers(suit, joints))
