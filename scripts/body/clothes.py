"""A long-sleeved shirt, trousers and shoes, tailored from MakeHuman's body suit."""

import numpy as np

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.outfit import SHIRT, TROUSERS, ramp

from .mesh import PLACE, Mesh

CUFF = 0.024  # metres from the wrist
HEM = 0.085  # metres below the pelvis


def covered_by_shirt(points: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Roughly the metres to the nearest cuff or to the neckline; negative on bare skin."""
    x, y, z = (points - joints[JOINTS["neck"]]).T
    below_neckline = 0.016 - 0.52 * z + 3.0 * x**2 * ramp(z, -0.03, 0.05) - y
    from_cuff = joints[JOINTS["left_wrist"], 0] - CUFF - np.abs(x)
    return np.minimum(np.maximum(below_neckline, np.minimum(np.abs(x) - 0.09, 0.04 - y)), from_cuff)


def draped(suit: Mesh, rounds: int, ease: np.ndarray | float) -> Mesh:
    """Cloth spans hollows and rests on what stands out: smooth, push back out, and repeat."""
    cloth, averager = Mesh(suit.table.copy(), suit.faces), suit.averager()
    for _ in range(rounds):
        normals = cloth.normals()
        cloth.table[:, PLACE] += (
            normals * np.maximum(((averager @ cloth.points - cloth.points) * normals).sum(1), 0)[:, None] / 2
        )
    cloth.table += (averager @ cloth.table - cloth.table) / 2
    cloth.table[:, PLACE] += np.reshape(ease, (-1, 1)) * cloth.normals()
    return cloth


def clothes(suit: Mesh, joints: np.ndarray) -> Mesh:
    x, y, z = suit.points.T
    hem = joints[JOINTS["pelvis"], 1] - HEM
    chest = ramp(np.abs(x), 0.17, 0.12) * ramp(np.abs(y + 0.04), 0.13, 0.05) * ramp(z, 0, 0.04)
    averager = suit.averager()
    for _ in range(12):
        suit.table += 0.5 * chest[:, None] * (averager @ suit.table - suit.table)
    sleeve = ramp(np.abs(x), 0.2, 0.35) * ramp(np.abs(x), 0.66, 0.6)
    cloth = draped(suit, 30, 0.0015 + 0.004 * sleeve + 0.003 * chest)

    trousers = cloth.cut(hem + 0.02 - cloth.points[:, 1])
    trousers.paint(TROUSERS, gloss=0)
    trousers.paint(TROUSERS / 3, ramp(trousers.points[:, 1] - joints[JOINTS["left_ankle"], 1], 0.03, 0.01))

    cloth.table[:, PLACE] += (
        0.005 * ramp(cloth.points[:, 1], hem + 0.2, hem + 0.04)[:, None] * cloth.normals()
    )
    shirt = cloth.cut(cloth.points[:, 1] - hem + 0.05).subdivided()
    shirt = shirt.cut(np.minimum(covered_by_shirt(shirt.points, joints), shirt.points[:, 1] - hem))
    shirt.paint(SHIRT, gloss=0)
    band = shirt.cut(0.016 - covered_by_shirt(shirt.points, joints))
    band.table[:, PLACE] += 0.0018 * band.normals()
    band.paint(0.72 * SHIRT)
    return Mesh.join(trousers, shirt, shirt.rim(0.006), band, band.rim(0.008))
