"""Runs inside Blender, on a folder with `scene.glb` and `settings.json`. This package is not there."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy

SAMPLES = 16
# Strength, and degrees from above and round towards the signer's left: a key, a fill and a rim light.
LIGHTS = ((2.6, 58, -32), (0.7, 85, 50), (1.6, 55, 160))


def build(folder: Path, settings: dict[str, Any]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, render = bpy.context.scene, bpy.context.scene.render
    # The importer turns seconds into frames at the scene's rate.
    render.fps = math.ceil(settings["fps"])
    render.fps_base = render.fps / settings["fps"]
    vars(numpy).setdefault("bool", bool)  # Debian 12's importer needs it, and its NumPy lacks it
    bpy.ops.import_scene.gltf(filepath=str(folder / "scene.glb"))

    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit = "HORIZONTAL"
    camera.lens = settings["focal_px"] * camera.sensor_width / settings["size"][0]
    scene.camera = add(camera, 90, 0)
    x, y, z = settings["position"]
    scene.camera.location = (x, -z, y)  # Blender's z is up
    for strength, tilt, turn in LIGHTS:
        light = bpy.data.lights.new("sun", "SUN")
        light.energy, light.angle = strength, math.radians(25)
        add(light, tilt, turn)
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.25, 0.25, 0.25, 1)

    render.engine = settings["engine"]
    render.resolution_x, render.resolution_y = settings["size"]
    render.film_transparent = render.use_persistent_data = True
    render.image_settings.color_mode = "RGBA"
    scene.view_settings.view_transform = "Standard"
    scene.display.shading.color_type = "VERTEX"
    scene.cycles.samples, scene.cycles.max_bounces = SAMPLES, 3
    # Some distributions build Blender without a denoiser.
    scene.cycles.use_denoising = bool(scene.cycles.denoiser)


def add(data: Any, tilt: float, turn: float) -> Any:
    placed = bpy.data.objects.new(data.name, data)
    placed.rotation_euler = (math.radians(tilt), 0, math.radians(turn))
    bpy.context.scene.collection.objects.link(placed)
    return placed


def main(folder: Path) -> None:
    settings = json.loads((folder / "settings.json").read_text())
    build(folder, settings)
    for frame in range(settings["frames"]):
        bpy.context.scene.frame_set(frame)
        bpy.context.scene.render.filepath = str(folder / f"{frame}.png")
        bpy.ops.render.render(write_still=True)
        print(settings["mark"], frame, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
