"""The unknowns of a fit, as the columns of one row per frame. A clip's own repeat in each of its rows."""

import torch
from jaxtyping import Float
from torch import Tensor

from spoken2sign.body.anatomy import HINGE_INDEX, HINGES
from spoken2sign.body.layout import SIDES
from spoken2sign.motion import SHAPE_COUNT

State = Float[Tensor, "frames columns"]

ANGLES = range(len(HINGES))  # radians
SLIDE = range(ANGLES.stop, ANGLES.stop + 3)  # of the whole body, in metres
# From here on, one value serves a whole clip.
ORIENTATION = range(SLIDE.stop, SLIDE.stop + 3)  # turns about y, then x, then z
SHAPE = range(ORIENTATION.stop, ORIENTATION.stop + SHAPE_COUNT)
CAMERA = range(SHAPE.stop, SHAPE.stop + 4)  # x, y, the log of the zoom, and one over the distance
COLUMN_COUNT = CAMERA.stop
YAW, ZOOM, NEARNESS = ORIENTATION[0], CAMERA[2], CAMERA[3]

TRUNK = range(HINGE_INDEX["left_collar_forward"])
ARMS = [range(HINGE_INDEX[f"{side}_collar_forward"], HINGE_INDEX[f"{side}_thumb1_flex"]) for side in SIDES]
FINGERS = [
    range(HINGE_INDEX[f"{side}_thumb1_flex"], HINGE_INDEX[f"{side}_pinky3_flex"] + 1) for side in SIDES
]
WRISTS = [arm[-3:] for arm in ARMS]


def part(state: Tensor, columns: range) -> Tensor:
    """A view of some columns."""
    return state[..., columns.start : columns.stop]


def by_column(*values: tuple[range, float | list[float] | Tensor]) -> Float[Tensor, "columns"]:
    """A row that is zero but for these columns."""
    row = torch.zeros(COLUMN_COUNT)
    for columns, value in values:
        part(row, columns).copy_(torch.as_tensor(value))
    return row
