"""Dresses the figure: the mesh that is rendered and exported."""

import numpy as np

from spoken2sign.body.layout import JOINTS
from spoken2sign.body.outfit import ramp

from .clothes import dressed
from .face import color_skin, face_parts
from .figure import Figure
from .hair import hair
from .mesh import BLEND_DIRS, COLUMNS, GLOSS, PLACE, WEIGHTS, Mesh
from .model import triangulate
from .rig import strongest_four


def outfit_arrays(figure: Figure, model: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    table = np.zeros((len(figure.vertices), COLUMNS))
    table[:, PLACE], table[:, WEIGHTS] = figure.portrait, figure.weights
    table[:, BLEND_DIRS] = figure.portrait_directions.reshape(len(table), -1)
    faces = {name: triangulate(quads, figure.vertices) for name, quads in figure.source.quads.items()}
    skin = Mesh(table, faces["body"])
    parts = {name: skin.only(triangles) for name, triangles in faces.items() if name.startswith("helper")}
    inner_lip = 62 - 17
    mouth = (
        model["lmk_bary_coords"][inner_lip]
        @ model["v_template"][model["f"][model["lmk_faces_idx"][inner_lip]]]
    )
    mouth = mouth - [0, 0.0012, 0]

    skin.smooth(figure.source.mask("ears") * ramp(skin.points[:, 1], 0.29, 0.275), 5)  # rounds the lobes
    color_skin(skin, figure, mouth)
    # The hair comes first, since it shades the skin.
    head = Mesh.join(
        hair(skin, figure.joints[JOINTS["left_eye"]] * [0, 1, 1]), face_parts(skin, figure, parts, mouth)
    )
    mesh = Mesh.join(dressed(skin, parts["helper-tights"], figure.joints), head)
    return {
        "vertices": mesh.points.astype(np.float32),
        "faces": mesh.faces.astype(np.uint16),
        "blend_dirs": (np.round(mesh.table[:, BLEND_DIRS] * 2**15) / 2**15)
        .reshape(-1, 3, 20)
        .astype(np.float16),
        "weights": strongest_four(np.maximum(mesh.weights, 0).round(3)).astype(np.float16),
        "tints": np.maximum(mesh.tints, 0).astype(np.float16),
        "gloss": mesh.table[:, GLOSS].round(2).clip(0, 1).astype(np.float16),
    }
