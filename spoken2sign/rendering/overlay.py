"""A fit beside its evidence: the mesh over the source, and a side view, where errors of depth show."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat

import numpy as np
from PIL import Image, ImageDraw

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.keypoints.record import FACE, HANDS, POINT_COUNT, Keypoints
from spoken2sign.motion import Motion
from spoken2sign.rendering.frames import Picture, draw_avatar, render_frames
from spoken2sign.rendering.look import Look

HEIGHT, MOST_WIDTH = 512, 1280  # of the source's panel
SKIN, OPACITY = "#9fd4f5", 0.6  # a real skin tone could not be told from the signer's
BLANK = (226, 231, 236)
LEAST_CONFIDENCE = 0.3
DOT_COLORS = np.full(POINT_COUNT, "#ffd60a")
DOT_COLORS[FACE], DOT_COLORS[HANDS[0]], DOT_COLORS[HANDS[1]] = "#ffffff", "#ff4fd8", "#19e65a"
DOT_RADII = np.full(POINT_COUNT, 2.0)
DOT_RADII[FACE] = 1


def overlay_frames(
    source_frames: Iterable[Picture] | None, keypoints: Keypoints, motion: Motion, camera: Camera, body: Body
) -> Iterator[Picture]:
    """One picture for each frame of the motion, with the detected keypoints as dots.

    Where there is no source frame the mesh stands on a plain ground.
    """
    scale = min(HEIGHT / camera.size[1], MOST_WIDTH / camera.size[0])
    width, height = (2 * max(round(side * scale / 2), 16) for side in camera.size)
    source_frames = () if source_frames is None else source_frames
    sources = (
        np.asarray(Image.fromarray(frame).resize((width, height), Image.Resampling.BILINEAR))
        for frame in source_frames
    )
    backdrops = chain(sources, repeat(np.full((height, width, 3), BLANK, np.uint8)))
    panel = Camera(camera.position, camera.focal_px * scale, (width, height))
    fronts = draw_avatar(Avatar.dress(body, SKIN, motion.betas), motion, panel, backdrops, OPACITY)
    sides = render_frames(motion, body, Look(size=(height, height), view=-90, captions=False))
    for front, side, xy, confidence in zip(fronts, sides, keypoints.xy, keypoints.confidence, strict=True):
        seen = confidence > LEAST_CONFIDENCE
        picture = Image.fromarray(front)
        pen = ImageDraw.Draw(picture)
        places = (xy[seen] - np.divide(camera.size, 2)) * scale + (width / 2, height / 2)
        for (x, y), color, radius in zip(places, DOT_COLORS[seen], DOT_RADII[seen], strict=True):
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), str(color))
        yield np.hstack([np.asarray(picture), side])
