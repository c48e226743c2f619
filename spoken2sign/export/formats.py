"""Saves a signing in each format that is asked for."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

import numpy as np
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import track

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.export import Renderer, check_outputs
from spoken2sign.export.annotations import to_eaf, to_vtt
from spoken2sign.export.gltf import to_glb
from spoken2sign.export.page import to_html
from spoken2sign.export.pose import to_pose
from spoken2sign.files import whole_file
from spoken2sign.rendering import Look, blender
from spoken2sign.rendering.framing import frame_signer
from spoken2sign.signing import Signing
lazy from spoken2sign.rendering.captions import captioned
lazy from spoken2sign.rendering.frames import render_frames
lazy from spoken2sign.rendering.video import write_gif, write_video


def save(signing: Signing, body: Body, paths: Sequence[Path], look: Look, renderer: Renderer) -> None:
    """The files appear together, once all are written."""
    check_outputs(paths)
    if renderer not in get_args(Renderer):
        raise InputError(f"There is no renderer {renderer!r}. Give 'built-in' or 'blender'.")
    with ExitStack() as files:
        for path in paths:
            beside = (other for other in paths if other.parent == path.parent)
            video = next((other.name for other in beside if other.suffix.lower() == ".mp4"), None)
            try:
                partial = files.enter_context(whole_file(path))
                if partial.suffix in (".mp4", ".gif"):
                    _write_film(signing, body, look, renderer, partial, path.name)
                elif partial.suffix == ".npz":
                    signing.motion.save(partial)
                else:
                    partial.write_bytes(_encode(signing, body, look, partial.suffix, video))
            except OSError as error:
                raise InputError(
                    f"{path} cannot be written: {error.strerror or error}. "
                    "Check its folder, the permissions and the disk's free space."
                ) from error


def _encode(signing: Signing, body: Body, look: Look, suffix: str, video: str | None) -> bytes:
    encoders = {
        ".glb": lambda: to_glb(signing, Avatar.dress(body, look.skin, signing.motion.betas)),
        ".html": lambda: to_html(signing, body, look).encode(),
        ".pose": lambda: to_pose(signing.motion, body, look),
        ".vtt": lambda: to_vtt(signing).encode(),
        ".eaf": lambda: to_eaf(signing, video),
    }
    return encoders[suffix]()


def _write_film(signing: Signing, body: Body, look: Look, renderer: Renderer, path: Path, name: str) -> None:
    frames = (blender_frames if renderer == "blender" else render_frames)(signing, body, look)
    if sys.stderr.isatty():
        frames = iter(
            track(frames, escape(name), len(signing.motion), console=Console(stderr=True), transient=True)
        )
    (write_gif if path.suffix == ".gif" else write_video)(frames, path, signing.motion.fps)


def blender_frames(
    signing: Signing, body: Body, look: Look, engine: blender.Engine = "CYCLES"
) -> Iterator[np.ndarray]:
    """The built-in renderer's scene and captions, drawn by Blender from the `.glb`."""
    motion, camera = frame_signer(signing.motion, body, look)
    glb = to_glb(Signing(motion), Avatar.dress(body, look.skin, motion.betas))
    frames = blender.render_glb(glb, len(motion), motion.fps, camera, look.background, engine)
    return captioned(frames, signing) if look.captions else frames
