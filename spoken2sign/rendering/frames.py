"""The built-in renderer: a motion becomes pictures, a few at a time, on several threads."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat

import numba
import numpy as np
import torch
from jaxtyping import UInt8

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.body.palette import parse_color
from spoken2sign.camera import Camera
from spoken2sign.motion import Motion
from spoken2sign.rendering.captions import captioned
from spoken2sign.rendering.framing import CHUNK_FRAMES, frame_signer
from spoken2sign.rendering.lighting import Studio
from spoken2sign.rendering.look import Look
from spoken2sign.rendering.raster import FOUR_SAMPLES, NEAREST, Canvas, kernel, project
from spoken2sign.rotations import roma
from spoken2sign.signing import Signing

Picture = UInt8[np.ndarray, "height width 3"]

MOST_THREADS = 8  # the encoder keeps up with no more
MOST_PIXELS = 2**24  # on all threads together, each of which takes 32 bytes a pixel


def render_frames(signing: Signing | Motion, body: Body, look: Look | None = None) -> Iterator[Picture]:
    """One RGB picture for each frame."""
    signing = signing if isinstance(signing, Signing) else Signing(signing)
    look = look or Look()
    motion, camera = frame_signer(signing.motion, body, look)
    backdrop = np.full((*look.size[::-1], 3), parse_color(look.background), dtype=np.uint8)
    frames = draw_avatar(Avatar.dress(body, look.skin, motion.betas), motion, camera, repeat(backdrop))
    return captioned(frames, signing) if look.captions else frames


def draw_avatar(
    avatar: Avatar, motion: Motion, camera: Camera, backdrops: Iterable[Picture], opacity: float = 1.0
) -> Iterator[Picture]:
    """The avatar as the camera sees it, over a copy of each frame's backdrop."""
    morphs = np.concatenate([avatar.morphs, avatar.pose_morphs]).reshape(-1, avatar.vertices.size)
    chest = avatar.body.joints(motion[:1])[0, JOINTS["spine3"]].detach().numpy() - camera.position
    width, height = camera.size
    px_per_metre = camera.focal_px / max(-chest[2], NEAREST)
    local = threading.local()

    def draw(amounts: np.ndarray, transforms: np.ndarray, backdrop: Picture) -> Picture:
        if not hasattr(local, "canvas"):
            local.canvas = Canvas(width, height, FOUR_SAMPLES)
            local.studio = Studio(avatar.faces, avatar.colors, avatar.gloss, chest)
        points, screen = avatar.vertices.copy(), np.empty_like(avatar.vertices)
        _morph(points.reshape(-1), morphs, amounts)
        _skin(points, avatar.joint_indices, avatar.joint_weights, transforms)
        project(points, float(camera.focal_px), width, height, screen)
        local.canvas.draw(screen, avatar.faces, local.studio.light(points))
        picture = np.array(backdrop, order="C")
        local.canvas.lay_over(picture, px_per_metre, opacity)
        return picture

    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    threads = max(1, min(cores, MOST_THREADS, MOST_PIXELS // (width * height)))
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Picture]] = deque()
        for pose, backdrop in zip(_poses(avatar, motion, camera), backdrops, strict=False):
            if backdrop.shape != (*camera.size[::-1], 3):
                raise ValueError(
                    f"A backdrop of shape {backdrop.shape} does not fit a camera of size {camera.size}."
                )
            pending.append(pool.submit(draw, *pose, backdrop))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _poses(avatar: Avatar, motion: Motion, camera: Camera) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each frame's morph amounts, and its skinning transforms into the camera's frame."""
    for start in range(0, len(motion), CHUNK_FRAMES):
        chunk = motion[start : start + CHUNK_FRAMES]
        rotmats, joints, rest_joints = avatar.body.skeleton(chunk)
        shifts = (joints - joints.new_tensor(camera.position))[..., None] - rotmats @ rest_joints[..., None]
        amounts = chunk.expression
        if len(avatar.pose_morphs):
            bends = roma.rotvec_to_rotmat(chunk.pose_rotvecs[:, 1:]) - torch.eye(3)
            amounts = torch.cat([amounts, bends.flatten(1)], dim=1)
        transforms = torch.cat([rotmats, shifts], dim=-1)
        if not (transforms.isfinite().all() and amounts.isfinite().all()):
            raise ValueError("The motion holds NaN or infinity.")
        yield from zip(amounts.detach().contiguous().numpy(), transforms.detach().numpy(), strict=True)


@kernel
def _morph(coordinates: np.ndarray, morphs: np.ndarray, amounts: np.ndarray) -> None:
    for morph in range(len(amounts)):
        amount = amounts[morph]
        if amount != 0:
            for index in range(len(coordinates)):
                coordinates[index] += amount * morphs[morph, index]


@kernel
def _skin(points: np.ndarray, joints: np.ndarray, weights: np.ndarray, transforms: np.ndarray) -> None:
    """Linear blend skinning in place, with (55, 3, 4) transforms. Weights come in falling order."""
    for vertex in range(len(points)):
        x, y, z = points[vertex, 0], points[vertex, 1], points[vertex, 2]
        points[vertex, 0] = points[vertex, 1] = points[vertex, 2] = 0
        for slot in range(joints.shape[1]):
            joint, weight = numba.uint64(joints[vertex, slot]), weights[vertex, slot]
            if weight == 0:
                break
            for axis in range(3):
                row = transforms[joint, axis]
                points[vertex, axis] += weight * (row[0] * x + row[1] * y + row[2] * z + row[3])
