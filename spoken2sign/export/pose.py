"""The `.pose` files of `pose-format`."""

import io

import numpy as np
import torch
lazy from pose_format import Pose, PoseHeader
lazy from pose_format.numpy import NumPyPoseBody
lazy from pose_format.pose_header import VERSION, PoseHeaderDimensions
lazy from pose_format.utils.cocowholebody133_header import cocowholebody_components

from spoken2sign.body.model import Body
from spoken2sign.motion import Motion
from spoken2sign.rendering import Look
from spoken2sign.rendering.framing import frame_signer

CHUNK_FRAMES = 512


def to_pose(motion: Motion, body: Body, look: Look) -> bytes:
    """The 133 COCO-WholeBody points in the video's pixels, with z as the depth behind the shoulders."""
    motion, camera = frame_signer(motion, body, look)
    starts = range(0, len(motion), CHUNK_FRAMES)
    points = torch.cat([body.keypoints(motion[start : start + CHUNK_FRAMES]) for start in starts])
    shoulders = points[:, 5:7, 2].mean()
    depth = (shoulders - points[..., 2:]) * camera.focal_px / (camera.position[2] - shoulders)
    data = torch.cat([camera.project(points), depth], dim=-1)[:, None].numpy()
    components = cocowholebody_components()
    for component in components:
        component.format = "XYZC"
    header = PoseHeader(VERSION, PoseHeaderDimensions(*look.size, depth=look.size[0]), components)
    with io.BytesIO() as file:
        Pose(header, NumPyPoseBody(motion.fps, data, np.ones(data.shape[:-1], np.float32))).write(file)
        return file.getvalue()
