"""Draws docs/avatar.png, the picture at the top of the README, from the built-in dictionary.

python scripts/make_picture.py
"""

from pathlib import Path

import numpy as np
from PIL import Image

from spoken2sign import translate
from spoken2sign.body.model import Body
from spoken2sign.motion import Motion
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import render_frames
from spoken2sign.signing import Signing, TimedSign

OUTPUT = Path(__file__).parents[1] / "docs" / "avatar.png"
# A gloss, how far into its sign the still is taken, and a skin tone.
PANELS = (("HELLO", 0.8, "medium"), ("MY", 0.5, "dark"), ("NAME", 0.9, "light"), ("THANK-YOU", 0.1, "brown"))
PANEL_SIZE = (400, 420)


def still(gloss: str, share: float) -> Motion:
    signing = translate(gloss, glosses=True)
    sign = signing.signs[0]
    return signing.motion[[round((sign.start + share * (sign.end - sign.start)) * signing.motion.fps)]]


if __name__ == "__main__":
    # As one motion, so that all panels share a camera.
    motion = Motion.concatenate([still(gloss, share) for gloss, share, _ in PANELS])
    signs = tuple(
        TimedSign(gloss, "sign", k / motion.fps, (k + 1) / motion.fps) for k, (gloss, *_) in enumerate(PANELS)
    )
    panels = []
    for number, (*_, skin) in enumerate(PANELS):
        look = Look(size=(2 * PANEL_SIZE[0], 2 * PANEL_SIZE[1]), skin=skin)
        panels.append(list(render_frames(Signing(motion, signs), Body.load(), look))[number])
    Image.fromarray(np.hstack(panels)).reduce(2).save(OUTPUT, optimize=True)
