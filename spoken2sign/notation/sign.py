"""What a notation file says, once it is checked."""

from dataclasses import dataclass
from typing import Literal

from spoken2sign.body.layout import FINGERS

Vector = tuple[float, ...]  # x to the signer's left, y up, z forward
Handshape = tuple[float, ...]  # degrees, in the order of `SHAPE_HINGES`

DIRECTIONS = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    "forward": (0, 0, 1),
    "back": (0, 0, -1),
}
# The angles that a handshape lists for each digit.
SHAPE_HINGES = {
    "thumb": ("thumb1_flex", "thumb1_spread", "thumb1_twist", "thumb2_flex", "thumb2_spread", "thumb3_flex"),
} | {name: (f"{name}1_flex", f"{name}2_flex", f"{name}3_flex", f"{name}1_spread") for name in FINGERS[1:]}


@dataclass(frozen=True)
class Pose:
    """One hand at one moment."""

    shape: Handshape
    palm: Vector
    fingers: Vector  # from the wrist to the knuckles
    part: str  # what is put at the place, and what the hand turns about
    place: str | None  # on the body or in space; with no place, the pose starts from the one before
    on_left_hand: bool  # `place` names a part of the left hand
    side: Vector | None  # from which the place is touched, if not the usual one
    move: Vector  # metres
    arc: Vector  # how far the path to this pose bulges, in metres
    where: str  # file, line and sign, for errors


@dataclass(frozen=True)
class Sign:
    gloss: str
    words: tuple[str, ...]
    right: tuple[Pose, ...]
    left: tuple[Pose, ...] | Literal["mirror", "alternate"]  # no poses: the arm rests
    circle: tuple[Vector, ...]  # none, or from the centre to the start and to a quarter turn later
    repeat: int
    speed: float
    hold: float  # seconds for which the last pose stays
    expression: Vector
