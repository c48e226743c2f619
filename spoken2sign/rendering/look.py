import math
from dataclasses import dataclass
from numbers import Integral, Real

from spoken2sign.body.palette import parse_color, parse_skin
from spoken2sign.errors import InputError

SMALLEST_SIDE, LARGEST_SIDE = 32, 4096


@dataclass(frozen=True)
class Look:
    """How a video looks."""

    size: tuple[int, int] = (512, 512)  # width, height
    background: str = "#a8bccf"  # a CSS colour
    skin: str = "medium"  # one of SKIN_TONES, or a CSS colour
    view: float = 0.0  # degrees that the camera walks round towards the signer's left
    captions: bool = True

    def __post_init__(self) -> None:
        sides = self.size if isinstance(self.size, tuple | list) else (self.size, self.size)
        if len(sides) != 2 or not all(
            isinstance(side, Integral) and SMALLEST_SIDE <= int(side) <= LARGEST_SIDE and side % 2 == 0
            for side in sides
        ):
            raise InputError(
                f"The picture cannot be {'x'.join(map(str, sides))}. Give a width and a height "
                f"from {SMALLEST_SIDE} to {LARGEST_SIDE} pixels, both even, as browsers need for video."
            )
        object.__setattr__(self, "size", tuple(map(int, sides)))
        if not isinstance(self.view, Real) or not math.isfinite(self.view):
            raise InputError(
                f"The view cannot be {self.view!r}. Give degrees, such as 0 (front) or 90 (side)."
            )
        parse_color(self.background, "background colour")
        parse_skin(self.skin)
