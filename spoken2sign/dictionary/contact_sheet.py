"""One picture of a take: a few moments of its recording, and of the avatar from the front and the side."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.palette import parse_color
from spoken2sign.camera import Camera
from spoken2sign.dictionary.store import Take
from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import Clip, frames_of
from spoken2sign.keypoints.footage import Footage
from spoken2sign.keypoints.record import HANDS
from spoken2sign.motion import Motion
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import draw_avatar
from spoken2sign.rendering.framing import DISTANCE, turned

MOMENTS = 4  # of each take
TILE = 160  # pixels
SIDE_VIEW = -65  # degrees, from the side of the leading hand
FIELD = 2.8  # shoulder widths across a tile, for the signer and the avatar alike
LINES = [[9, 7, 5, 6, 8, 10], [3, 1, 0, 2, 4]] + [
    [hand.start, *range(first, first + 4)] for hand in HANDS for first in range(hand.start + 1, hand.stop, 4)
]


def contact_sheet(take: Take, motion: Motion, clip: Clip | None, avatar: Avatar) -> Image.Image:
    """A row for the recording, if there is one, and one for each view."""
    moments = np.linspace(0, len(motion) - 1, MOMENTS).round().astype(int).tolist()
    tiles = _source_tiles(take, clip, moments, motion.fps) if clip else []
    motion = motion[moments]
    both_views = Motion.concatenate([motion, turned(motion, SIDE_VIEW)])
    left, right = avatar.body.joints(motion[:1])[0, [JOINTS["left_shoulder"], JOINTS["right_shoulder"]]]
    x, y, z = ((left + right) / 2).tolist()
    camera = Camera(
        (x, y, z + DISTANCE), TILE * DISTANCE / (FIELD * float((left - right).norm())), (TILE, TILE)
    )
    backdrop = np.full((TILE, TILE, 3), parse_color(Look().background), np.uint8)
    tiles += map(Image.fromarray, draw_avatar(avatar, both_views, camera, [backdrop] * len(both_views)))
    sheet = Image.new("RGB", (MOMENTS * TILE, len(tiles) // MOMENTS * TILE))
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (number % MOMENTS * TILE, number // MOMENTS * TILE))
    return sheet


def _source_tiles(take: Take, clip: Clip, moments: list[int], fps: float) -> list[Image.Image]:
    details = take.details
    (x, y), half = details["centre"], FIELD * details["shoulder_width"] / 2
    corner, size = np.array([x - half, y - half]), details["size"] and tuple(details["size"])
    clip = replace(clip, size=size, fps=details["fps"])
    first = frames_of(details["span"], fps).start + details["stroke"][0]
    try:
        if clip.has_pictures:
            pictures = islice(Footage.open(clip.path, clip.fps).pictures(first=first), moments[-1] + 1)
            found = {moment: picture for moment, picture in enumerate(pictures) if moment in moments}
            box = (round(x - half), round(y - half), round(x + half), round(y + half))
            tiles = [Image.fromarray(found[moment]).crop(box).resize((TILE, TILE)) for moment in moments]
        else:
            keypoints = clip.keypoints()[first + np.array(moments)]
            tiles = list(
                map(
                    _stick_figure,
                    (keypoints.xy - corner) * TILE / (2 * half),
                    keypoints.confidence,
                    strict=True,
                )
            )
    except InputError, LookupError:  # it has changed since the build
        return []
    return [ImageOps.mirror(tile) for tile in tiles] if details["mirrored"] else tiles


def _stick_figure(xy: np.ndarray, confidence: np.ndarray) -> Image.Image:
    tile = Image.new("RGB", (2 * TILE, 2 * TILE), "white")
    draw = ImageDraw.Draw(tile)
    for line in LINES:
        color = "gray" if line[0] < HANDS[0].start else "blue" if line[0] < HANDS[1].start else "red"
        for bone in map(list, pairwise(line)):
            if confidence[bone].all():
                draw.line((2 * xy[bone]).ravel().tolist(), color, 2)
    return tile.reduce(2)
