"""Places the camera."""

import math
from dataclasses import replace

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import pad

from spoken2sign.body.layout import JOINTS, SIDES
from spoken2sign.body.model import Body
from spoken2sign.camera import Camera
from spoken2sign.motion import Motion
from spoken2sign.rendering.look import Look
from spoken2sign.rotations import roma

DISTANCE = 2.4  # metres, about as far as a person one signs to
CHUNK_FRAMES = 256
CAPTION_SHARE = 0.13  # of the height, at the bottom, kept free of signing hands
CAPTIONED_WAIST = 0.07  # metres above the pelvis that captions may cover
PASSING_SPEED = 0.1  # metres a second
# Room round each joint in metres: for the head and hair, a sleeve, and a fingertip beyond its last joint.
HEAD_ROOM, ARM_ROOM, FINGER_ROOM = 0.215, 0.07, 0.045
HALF_WIDTH = 0.33  # at the least, so that the avatar's size seldom changes from one video to the next
# The picture's four edges as planes through the camera, narrow to wide. The 1 adds a ball's radius.
EDGE_NORMALS = torch.tensor(
    [(x, y, tilt / 20, 1) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)) for tilt in range(10)]
)


def turned(motion: Motion, degrees: float) -> Motion:
    """The motion as a camera sees it that has walked round the pelvis towards the signer's left."""
    if degrees == 0:
        return motion
    turn = motion.transl.new_tensor([0, -math.radians(degrees), 0]).expand(len(motion), 3)
    rotvecs = motion.pose_rotvecs.clone()
    rotvecs[:, 0] = roma.rotvec_composition([turn, rotvecs[:, 0]])
    return replace(motion, pose_rotvecs=rotvecs, transl=motion.transl @ roma.rotvec_to_rotmat(turn[0]).T)


def frame_signer(motion: Motion, body: Body, look: Look) -> tuple[Motion, Camera]:
    """The motion turned to the view, and one still camera that holds the upper body and every raised hand."""
    motion = turned(motion, look.view)
    # Each chunk has a frame to spare at both ends, which shows where the hands are heading.
    chunks = (
        torch.arange(start - 1, min(start + CHUNK_FRAMES, len(motion)) + 1)
        for start in range(0, len(motion), CHUNK_FRAMES)
    )
    balls = torch.cat(
        [
            _outermost(body.joints(motion[frames.clamp(0, len(motion) - 1)]), motion.fps, look.captions)
            for frames in chunks
        ]
    )
    points, radii = balls[:, :3], balls[:, 3:]
    centre = body.joints(motion[:1])[0, JOINTS["pelvis"]] - motion.transl[0] + motion.transl.mean(0)

    # Perspective depends on where the camera stands, and that on what it must hold; a few rounds settle both.
    width, height = look.size
    caption_share = CAPTION_SHARE if look.captions else 0.0
    depths = (DISTANCE + centre[2] - points[:, 2:]).clamp(min=0.3) / DISTANCE
    aim = centre[:2].clone()
    for _ in range(6):
        low = ((points[:, :2] - radii - aim) / depths).amin(0)
        high = ((points[:, :2] + radii - aim) / depths).amax(0)
        low[0] = min(low[0], centre[0] - aim[0] - HALF_WIDTH)
        high[0] = max(high[0], centre[0] - aim[0] + HALF_WIDTH)
        if abs(math.sin(math.radians(look.view))) < 0.2:  # from the front, keep the signer in the middle
            high[0] = max(high[0], -low[0])
            low[0] = -high[0]
        px_per_metre = min(width / (high[0] - low[0]), height * (1 - caption_share) / (high[1] - low[1]))
        spare = height * (1 - caption_share) / px_per_metre - (high[1] - low[1])
        aim += torch.stack([(low[0] + high[0]) / 2, high[1] + spare / 4 - height / 2 / px_per_metre])
    position = (float(aim[0]), float(aim[1]), float(centre[2]) + DISTANCE)
    return motion, Camera(position, float(px_per_metre) * DISTANCE, look.size)


def _outermost(joints: Float[Tensor, "frames 55 3"], fps: float, captions: bool) -> Float[Tensor, "balls 4"]:
    """Centres and radii of the few balls that can touch the picture's edges."""
    waist = joints[:, JOINTS["pelvis"]] + torch.tensor([0, CAPTIONED_WAIST if captions else 0, 0])
    groups = [(waist, 0.0), (joints[:, JOINTS["head"]], HEAD_ROOM)]
    for side in SIDES:
        groups += [
            (_hand_in_view(joints, side, fps), FINGER_ROOM),
            (joints[:, JOINTS[f"{side}_elbow"]], ARM_ROOM),
        ]
    balls = torch.cat([pad(points, (0, 1), value=radius) for points, radius in groups])
    return balls[(balls @ EDGE_NORMALS.T).argmax(0)]


def _hand_in_view(joints: Float[Tensor, "frames 55 3"], side: str, fps: float) -> Float[Tensor, "points 3"]:
    """The points of one hand that the picture must hold, in all frames but the first and last.

    It may leave by the bottom edge when it hangs at the side, and on its way from there or back.
    """
    wrist = joints[:, JOINTS[f"{side}_wrist"]] - joints[:, JOINTS["pelvis"]]
    steps, wrist, joints = wrist[:, 1].diff() * fps, wrist[1:-1], joints[1:-1]
    hand = joints[
        :, [JOINTS[f"{side}_wrist"], *range(JOINTS[f"{side}_index1"], JOINTS[f"{side}_thumb3"] + 1)]
    ]
    hanging = (wrist[:, 1] < 0) & (wrist[:, ::2].norm(dim=1) < 0.4)
    # A sign's lowest point is a turn or a hold, so a hand that keeps rising or falling sets no lower bound.
    passing = (steps[:-1] * steps[1:] > 0) & (steps[:-1].abs() > PASSING_SPEED)
    hand[passing, :, 1] = hand[passing, :, 1].clamp(min=joints[passing, JOINTS["spine2"], 1:2])
    return hand[~hanging].flatten(0, 1)
