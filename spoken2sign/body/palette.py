"""The avatar's colours. Nothing heavy is imported, so that `--help` can list them."""

from PIL import ImageColor

from spoken2sign.errors import InputError

SKIN_TONES = {
    "light": "#f0cdb8",
    "medium": "#dba988",
    "tan": "#c08a62",
    "brown": "#9a6745",
    "dark": "#6b4531",
}
DARK_SHIRT = "#1f2a3d"
LIGHT_SHIRT = "#dfe5ea"
PALM = "#e8b59e"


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
