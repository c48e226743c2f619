"""Reads and checks a notation file."""

import math
import unicodedata
from functools import cache
from pathlib import Path
from typing import Literal

from spoken2sign.body.anatomy import HINGE_INDEX, HINGES
from spoken2sign.body.layout import EXPRESSION_NAMES
from spoken2sign.files import ASSETS
from spoken2sign.notation.fields import Field
from spoken2sign.notation.hand import PARTS
from spoken2sign.notation.places import PLACES
from spoken2sign.notation.sign import DIRECTIONS, SHAPE_HINGES, Handshape, Pose, Sign, Vector

MAX_POSES = 20
MAX_REPEAT = 10
MAX_CENTIMETRES = 100
DEFAULT_HOLD = 0.08  # seconds
_SIGN_FIELDS = ("words", "right", "left", "circle", "repeat", "speed", "hold", "face")
_POSE_FIELDS = ("shape", "palm", "fingers", "part", "at", "from", "move", "arc")
_NOWHERE = (0.0, 0.0, 0.0)

Handshapes = dict[str, Handshape]


def read_file(path: Path) -> list[Sign]:
    root = Field.read(path)
    sections = root.mapping(("handshapes", "signs"))
    if "signs" not in sections or not (signs := sections["signs"].mapping()):
        root.fail("there are no signs. List them under `signs:`.")
    shapes = built_in_handshapes()
    if "handshapes" in sections:
        shapes = _handshapes(sections["handshapes"], shapes)
    return [_sign(unicodedata.normalize("NFC", gloss), field, shapes) for gloss, field in signs.items()]


@cache
def built_in_handshapes() -> Handshapes:
    return _handshapes(Field.read(ASSETS / "ase" / "handshapes.yaml").mapping()["handshapes"], {})


def _handshapes(section: Field, known: Handshapes) -> Handshapes:
    shapes = dict(known)
    for name, field in section.mapping().items():
        digits = field.mapping(("like", *SHAPE_HINGES))
        like = shapes[digits["like"].choice(shapes, "handshape")] if "like" in digits else None
        angles: list[float] = []
        for digit, hinges in SHAPE_HINGES.items():
            if digit in digits:
                angles += _angles(digits[digit], hinges)
            elif like:
                angles += like[len(angles) : len(angles) + len(hinges)]
            else:
                field.fail(f"{digit} is missing. Give its angles, or take them from a handshape with `like`.")
        shapes[name] = tuple(angles)
    return shapes


def _angles(field: Field, names: tuple[str, ...]) -> list[float]:
    if len(values := field.items()) != len(names):
        field.fail(f"expected {len(names)} angles in degrees: [{', '.join(names)}].")
    hinges = [HINGES[HINGE_INDEX[f"right_{name}"]] for name in names]
    return [value.number(hinge.low, hinge.high) for value, hinge in zip(values, hinges, strict=True)]


def _sign(gloss: str, field: Field, shapes: Handshapes) -> Sign:
    fields = field.mapping(_SIGN_FIELDS)
    if "right" not in fields:
        field.fail("`right` is missing. Give the poses of the dominant hand.")
    left = _left(fields["left"], shapes) if "left" in fields else ()
    right = _poses(fields["right"], shapes, may_touch_left=bool(left) and isinstance(left, tuple))
    if isinstance(left, tuple) and len(left) not in (0, 1, len(right)):
        fields["left"].fail(f"give one pose to hold, or {len(right)} as for the right hand.")
    circle = tuple(map(_distance, fields["circle"].items())) if "circle" in fields else ()
    if "circle" in fields and (len(circle) != 2 or len(right) != 1):
        fields["circle"].fail("a circle needs one pose as its centre, and two radii, as in [up 4, left 4].")
    repeat = fields["repeat"].number(1, MAX_REPEAT) if "repeat" in fields else 1
    if repeat % 1:
        fields["repeat"].fail("expected a whole number.")
    face = fields["face"].amounts(EXPRESSION_NAMES, "expression", 1, 1) if "face" in fields else {}
    return Sign(
        gloss=gloss,
        words=_words(fields["words"]) if "words" in fields else (),
        right=right,
        left=left,
        circle=circle,
        repeat=int(repeat),
        speed=fields["speed"].number(0.25, 4) if "speed" in fields else 1,
        hold=fields["hold"].number(0, 5) if "hold" in fields else DEFAULT_HOLD,
        expression=tuple(face.get(name, 0) for name in EXPRESSION_NAMES),
    )


def _words(field: Field) -> tuple[str, ...]:
    words = (word.strip() for item in field.items() for word in item.text().split(","))
    return tuple(unicodedata.normalize("NFC", word.lower()) for word in words if word)


def _left(field: Field, shapes: Handshapes) -> tuple[Pose, ...] | Literal["mirror", "alternate"]:
    if not field.is_text:
        return _poses(field, shapes, may_touch_left=False)
    return "mirror" if field.choice(("mirror", "alternate"), "symmetry") == "mirror" else "alternate"


def _poses(field: Field, shapes: Handshapes, may_touch_left: bool) -> tuple[Pose, ...]:
    if not 1 <= len(items := field.items()) <= MAX_POSES:
        field.fail(f"give from 1 to {MAX_POSES} poses.")
    poses: list[Pose] = []
    kept: dict[str, Field] = {}
    for item in items:
        given = item.mapping(_POSE_FIELDS)
        if not poses and (
            missing := [name for name in ("shape", "at", "palm", "fingers") if name not in given]
        ):
            item.fail(f"the first pose needs {' and '.join(missing)}.")
        if not poses and "arc" in given:
            item.fail("`arc` bends the path to a pose, so the first pose cannot have it.")
        if "from" in given and "at" not in given:
            item.fail("`from` is the side from which a place is touched, so it needs `at`.")
        kept |= given
        palm, fingers = _direction(kept["palm"]), _direction(kept["fingers"])
        if abs(sum(a * b for a, b in zip(palm, fingers, strict=True))) > 0.9:
            item.fail("the palm and the fingers point along one line. Set them about square to each other.")
        place, on_left_hand = _place(given["at"], may_touch_left) if "at" in given else (None, False)
        poses.append(
            Pose(
                shape=shapes[kept["shape"].choice(shapes, "handshape")],
                palm=palm,
                fingers=fingers,
                part=kept["part"].choice(PARTS, "part of the hand") if "part" in kept else "palm",
                place=place,
                on_left_hand=on_left_hand,
                side=_direction(given["from"]) if "from" in given else None,
                move=_distance(given["move"]) if "move" in given else _NOWHERE,
                arc=_distance(given["arc"]) if "arc" in given else _NOWHERE,
                where=item.where,
            )
        )
    return tuple(poses)


def _place(field: Field, may_touch_left: bool) -> tuple[str, bool]:
    first, _, part = field.text().partition(" ")
    if first.casefold() != "left" or not part:
        return field.choice(PLACES, "place"), False
    if not may_touch_left:
        field.fail("only the right hand can be put on the left, and `left` must then list its own poses.")
    return field.choice(PARTS, "part of the left hand", part), True


def _vector(field: Field, default: float | None) -> Vector:
    amounts = field.amounts(DIRECTIONS, "direction", MAX_CENTIMETRES, default)
    x = y = z = 0.0
    for name, amount in amounts.items():
        left, up, forward = DIRECTIONS[name]
        x, y, z = x + left * amount, y + up * amount, z + forward * amount
    return x, y, z


def _distance(field: Field) -> Vector:
    return tuple(centimetres / 100 for centimetres in _vector(field, None))


def _direction(field: Field) -> Vector:
    vector = _vector(field, 1)
    if not (length := math.hypot(*vector)):
        field.fail("these directions cancel out. Remove one.")
    return tuple(value / length for value in vector)
