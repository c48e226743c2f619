"""Renders a `.glb` in Blender, which runs as a process of its own."""

import json
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen
from typing import Literal

import numpy as np
from PIL import Image

from spoken2sign.body.palette import parse_color
from spoken2sign.camera import Camera
from spoken2sign.errors import InputError

Engine = Literal["CYCLES", "BLENDER_WORKBENCH"]  # Cycles needs no display and no OpenGL

VARIABLE = "SPOKEN2SIGN_BLENDER"
SCRIPT = Path(__file__).with_name("blender_scene.py")
MAC_BLENDER = "/Applications/Blender.app/Contents/MacOS/Blender"
FRAME_MARK = "spoken2sign frame "


def blender_command() -> list[str]:
    """Runs the scene's script in what the variable names, or else in Blender."""
    if named := os.environ.get(VARIABLE):
        if not (program := shutil.which(named)):
            raise InputError(
                f"{VARIABLE} is {named}, which is no program. Name Blender, or a Python with bpy."
            )
    elif not (program := shutil.which("blender") or shutil.which(MAC_BLENDER)):
        raise InputError(
            f"Blender was not found. Install it and put `blender` on the PATH, or set {VARIABLE}."
        )
    if Path(program).name.lower().startswith("python"):
        return [program, "-P", str(SCRIPT)]
    return [
        program,
        "--background",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python",
        str(SCRIPT),
        "--",
    ]


def render_glb(
    glb: bytes, frames: int, fps: float, camera: Camera, background: str, engine: Engine
) -> Iterator[np.ndarray]:
    """RGB pictures, each as soon as it is drawn."""
    command, backdrop = blender_command(), Image.new("RGBA", camera.size, parse_color(background))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.glb").write_bytes(glb)
        settings = asdict(camera) | {"frames": frames, "fps": fps, "engine": engine, "mark": FRAME_MARK}
        (folder / "settings.json").write_text(json.dumps(settings))
        last_lines: deque[str] = deque(maxlen=5)
        done = 0
        with Popen([*command, name], stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, errors="replace") as process:
            try:
                for line in process.stdout or ():
                    if FRAME_MARK not in line:
                        last_lines.append(line.strip())
                        continue
                    path = folder / f"{done}.png"
                    with Image.open(path) as picture:
                        frame = np.array(Image.alpha_composite(backdrop, picture).convert("RGB"))
                    path.unlink()
                    done += 1
                    yield frame
            finally:
                process.kill()
        if done < frames:
            raise InputError(
                f"{command[0]} stopped after {done} of {frames} frames: {' '.join(last_lines)} "
                "Repair Blender, or leave out `--renderer blender`."
            )
