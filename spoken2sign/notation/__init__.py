"""Signs written as handshape, place, orientation and movement, and the motion that they describe."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from spoken2sign.body.model import Body
from spoken2sign.files import ASSETS
from spoken2sign.motion import Motion
from spoken2sign.notation.animate import animate
from spoken2sign.notation.reader import read_file
from spoken2sign.notation.sign import Sign

STARTER_FILES = tuple(ASSETS / "ase" / f"{name}.yaml" for name in ("letters", "digits", "signs"))


@dataclass(frozen=True)
class NotatedSign:
    gloss: str
    words: tuple[str, ...]
    sign: Sign = field(repr=False)
    body: Body = field(repr=False)

    @cached_property
    def motion(self) -> Motion:
        """The stroke alone, right hand dominant. Raises `InputError` if an arm cannot do it."""
        return animate(self.sign, self.body)


def read_signs(path: str | Path, body: Body) -> list[NotatedSign]:
    """The signs of a notation file, which may use the built-in handshapes and add its own."""
    return [NotatedSign(sign.gloss, sign.words, sign, body) for sign in read_file(Path(path))]


def starter_signs(body: Body) -> list[NotatedSign]:
    """The built-in ASL letters, digits and everyday signs."""
    return [sign for path in STARTER_FILES for sign in read_signs(path, body)]
