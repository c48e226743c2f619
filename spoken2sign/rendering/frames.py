"""The built-in renderer: a motion becomes pictures, a few at a time, on several threads."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat

import numba
import numpy as np
import roma
import torch
from jaxtyping import UInt8

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import Body
from spoken2sign.body.palette import parse_color
from spoken2sign.camera import Camera
from spoken2sign.motion import Motion
from spoken2sign.rendering import raster
from spoken2sign.rendering.captions import captioned
from spoken2sign.rendering.framing import CHUNK_FRAMES, frame_signer
from spoken2sign.rendering.look import Look
from spoken2sign.signing import Signing

Picture = UInt8[np.ndarray, "height width 3"]

MOST_THREADS = 8  # the encoder keeps up with no more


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
    morphs = avatar.morphs.reshape(len(avatar.morphs), -1)
    if avatar.body.skin.pose_dirs is not None:
        morphs = np.concatenate([morphs, avatar.body.skin.pose_dirs.flatten(0, 1).T.numpy()])
    morphs = np.ascontiguousarray(morphs)
    chest = avatar.body.joints(motion[:1])[0, JOINTS["spine3"]].detach().numpy()
    lit_centre, focal_px = (chest - camera.position).astype(np.float32), float(camera.focal_px)
    local = threading.local()

    def draw(amounts: np.ndarray, transforms: np.ndarray, backdrop: Picture) -> Picture:
        if not hasattr(local, "buffers"):
            local.buffers = raster.Buffers.of_size(*camera.size)
        buffers, faces, picture = local.buffers, avatar.faces, np.array(backdrop, order="C")
        points = raster.pose_mesh(
            avatar.vertices, morphs, amounts, avatar.joint_indices, avatar.joint_weights, transforms
        )
        table, in_light = raster.vertex_table(points, faces, avatar.colors, avatar.gloss, lit_centre)
        screen = raster.project(points, focal_px, *camera.size)
        raster.rasterise(
            in_light, faces, raster.CENTRE, raster.CENTRE, buffers.shadow_nearness, buffers.shadow_triangles
        )
        raster.rasterise(
            screen, faces, raster.SAMPLES_X, raster.SAMPLES_Y, buffers.nearness, buffers.triangles
        )
        raster.shade(screen, faces, table, buffers, focal_px, opacity, picture)
        return picture

    threads = min(numba.config.NUMBA_NUM_THREADS, MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Picture]] = deque()
        for pose, backdrop in zip(_poses(avatar.body, motion, camera), backdrops, strict=False):
            if backdrop.shape != (*camera.size[::-1], 3):
                raise ValueError(
                    f"A backdrop of shape {backdrop.shape} does not fit a camera of size {camera.size}."
                )
            pending.append(pool.submit(draw, *pose, backdrop))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _poses(body: Body, motion: Motion, camera: Camera) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each frame's morph amounts, and its skinning transforms into the camera's frame."""
    for start in range(0, len(motion), CHUNK_FRAMES):
        chunk = motion[start : start + CHUNK_FRAMES]
        rotmats, joints, rest_joints = body.skeleton(chunk)
        shifts = (joints - joints.new_tensor(camera.position))[..., None] - rotmats @ rest_joints[..., None]
        amounts = chunk.expression
        if body.skin.pose_dirs is not None:
            bends = roma.rotvec_to_rotmat(chunk.pose_rotvecs[:, 1:]) - torch.eye(3)
            amounts = torch.cat([amounts, bends.flatten(1)], dim=1)
        transforms = torch.cat([rotmats, shifts], dim=-1)
        if not (transforms.isfinite().all() and amounts.isfinite().all()):
            raise ValueError("The motion holds NaN or infinity.")
        yield from zip(amounts.detach().contiguous().numpy(), transforms.detach().numpy(), strict=True)
