"""Saves stills of a motion, from the front and from the side, as one picture.

python scripts/contact_sheet.py MOTION.npz SHEET.png
"""

import sys

import numpy as np
import torch
from PIL import Image

from spoken2sign.body.model import Body
from spoken2sign.motion import Motion
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import render_frames


def contact_sheet(motion: Motion, body: Body, count: int = 6, size: int = 320) -> Image.Image:
    stills = motion[torch.linspace(0, len(motion) - 1, min(count, len(motion))).round().long()]
    looks = [Look(size=(size, size), view=view, captions=False) for view in (0, -90)]
    return Image.fromarray(np.vstack([np.hstack(list(render_frames(stills, body, look))) for look in looks]))


if __name__ == "__main__":
    contact_sheet(Motion.load(sys.argv[1]), Body.load()).save(sys.argv[2])
