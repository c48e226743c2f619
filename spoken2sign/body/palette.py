"""The avatar's colours. Nothing heavy is imported, so that `--help` can list them."""

from PIL import ImageColor

from spoken2sign.errors import InputError

SKIN_TONES = {
    "light": "#ebc1a8",
    "medium": "#deac8e",
    "tan": "#c6916e",
    "brown": "#a26f51",
    "dark": "#7b513d",
}
SHIRTS = ("#25324a", "#12151c", "#dfe5ea")  # the first against which the hands stand out is worn
PALM = "#e6b19b"


def parse_color(color: str, what: str = "colour") -> tuple[int, int, int]:
    """A CSS colour as sRGB values from 0 to 255."""
    try:
        red, green, blue = (min(value, 255) for value in ImageColor.getrgb(color.strip())[:3])
    except (ValueError, AttributeError) as error:
        raise InputError(
            f"{color!r} is not a {what}. Give a name such as 'white' or a code such as '#336699'."
        ) from error
    return red, green, blue


def parse_skin(skin: str) -> tuple[int, int, int]:
    tone = SKIN_TONES.get(str(skin).strip().lower(), skin)
    return parse_color(tone, f"skin tone ({', '.join(SKIN_TONES)}) or a colour")
