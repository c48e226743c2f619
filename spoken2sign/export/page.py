"""One web page that plays the `.glb`."""

import base64
import html
import json
import math
from dataclasses import asdict
from string import Template

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.model import Body
from spoken2sign.body.palette import parse_color
from spoken2sign.export.gltf import to_glb
from spoken2sign.files import ASSETS
from spoken2sign.rendering import Look
from spoken2sign.rendering.framing import DISTANCE, frame_signer
from spoken2sign.signing import Signing

TITLE_LENGTH = 80


def to_html(signing: Signing, body: Body, look: Look) -> str:
    glb = to_glb(signing, Avatar.dress(body, look.skin, signing.motion.betas))
    _, camera = frame_signer(signing.motion, body, Look())
    x, y, z = camera.position
    timeline = {
        "signs": [asdict(sign) for sign in signing.signs if sign.kind != "skipped"],
        "sentences": [asdict(sentence) for sentence in signing.sentences],
    }
    return Template((ASSETS / "viewer.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(
            " ".join(sentence.text for sentence in signing.sentences)[:TITLE_LENGTH] or "Signing"
        ),
        background="#{:02x}{:02x}{:02x}".format(*parse_color(look.background)),
        captions="" if look.captions else "hidden",
        target=f"{x:.3f}m {y:.3f}m {z - DISTANCE:.3f}m",
        orbit=f"{look.view % 360:.1f}deg 90deg {DISTANCE}m",
        angle=f"{math.degrees(2 * math.atan(camera.size[1] / 2 / camera.focal_px)):.1f}deg",
        timeline=html.escape(json.dumps(timeline)),
        model=base64.b64encode(glb).decode(),
    )
