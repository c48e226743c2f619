"""Draws the current gloss, and the sentence that it belongs to, at the bottom of each frame."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spoken2sign.files import ASSETS
from spoken2sign.signing import Signing, TimedSentence, TimedSign

EAST_ASIAN = "\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef"
PLATE, INK = (16, 20, 28, 205), (255, 255, 255, 255)
GLOSS_SIZE, SENTENCE_SIZE = 0.046, 0.033  # of the picture's shorter side
SMALLEST_PX = 9
WIDTH_SHARE = 0.88
HOLD_SECONDS = 0.4  # a gloss stays through the transition after it, so that the caption does not flicker


def captioned(frames: Iterable[np.ndarray], signing: Signing) -> Iterator[np.ndarray]:
    """The same frames, drawn on in place where they are writeable."""
    signs = [sign for sign in signing.signs if sign.kind != "skipped"]
    for number, frame in enumerate(frames):
        frame = np.require(frame, requirements="W")
        time = (number + 0.5) / signing.motion.fps
        height, width = frame.shape[:2]
        gloss_px, sentence_px = (
            max(SMALLEST_PX, round(size * min(width, height))) for size in (GLOSS_SIZE, SENTENCE_SIZE)
        )
        bottom = height - sentence_px // 3
        if sentence := _current(signing.sentences, time):
            lines = _even_lines(sentence.text, sentence_px, int(WIDTH_SHARE * width))
            # A long sentence passes line by line, so that it never covers the hands.
            line = int(len(lines) * (time - sentence.start) / max(sentence.end - sentence.start, 1e-6))
            _paste(frame, lines[min(line, len(lines) - 1)], sentence_px, bottom)
        if signing.sentences:
            bottom -= _plate_height(sentence_px) + sentence_px // 6
        if sign := _current(signs, time):
            lines = _lines(sign.gloss, gloss_px, int(WIDTH_SHARE * width))
            _paste(frame, lines[0] + "…" * (len(lines) > 1), gloss_px, bottom)
        yield frame


def _current[Span: (TimedSign, TimedSentence)](spans: Sequence[Span], time: float) -> Span | None:
    started = bisect_right(spans, time, key=lambda span: span.start)
    return spans[started - 1] if started and time < spans[started - 1].end + HOLD_SECONDS else None


@cache
def _load_font(name: str, px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(ASSETS / "fonts" / name, px)


def _font(text: str, px: int) -> ImageFont.FreeTypeFont:
    return _load_font(
        "NotoSansCJK-subset.otf" if re.search(f"[{EAST_ASIAN}]", text) else "DejaVuSans.ttf", px
    )


@lru_cache(maxsize=16)
def _even_lines(text: str, px: int, width: int) -> list[str]:
    """Each line stays equally long on screen, so the last must not be a lone word."""
    count, widths = len(_lines(text, px, width)), range(width // 2, width + 1, px)
    narrower = (_lines(text, px, less) for less in widths if count > 1)
    return next((lines for lines in narrower if len(lines) == count), _lines(text, px, width))


@lru_cache(maxsize=16)
def _lines(text: str, px: int, width: int) -> list[str]:
    """Breaks after spaces, between East Asian characters, and inside words that are too long for any line."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    font, lines = _font(text, px), [""]
    for word in re.findall(f"[{EAST_ASIAN}][，。！？、]? ?|[^ {EAST_ASIAN}]+ ?", text):
        for piece in [word] if font.getlength(word.rstrip()) <= width else word:
            if lines[-1] and font.getlength((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _plate_height(px: int) -> int:
    return round(1.4 * px)


@lru_cache(maxsize=8)
def _plate(text: str, px: int) -> Image.Image:
    font = _font(text, px)
    plate = Image.new("RGBA", (round(font.getlength(text)) + px, _plate_height(px)))
    pen = ImageDraw.Draw(plate)
    pen.rounded_rectangle((0, 0, plate.width - 1, plate.height - 1), px // 4, PLATE)
    pen.text((plate.width / 2, round(1.07 * px)), text, INK, font, anchor="ms")
    return plate


def _paste(frame: np.ndarray, text: str, px: int, bottom: int) -> None:
    if text:
        plate = _plate(text, px)
        rows = frame[max(bottom - plate.height, 0) : bottom]
        strip = Image.fromarray(rows)
        strip.paste(plate, ((strip.width - plate.width) // 2, 0), plate)
        rows[:] = strip
