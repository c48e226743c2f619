"""The dressed mesh."""

import numpy as np
import pytest
import torch

from spoken2sign.body.anatomy import HINGES, Anatomy, hinge_radians
from spoken2sign.body.avatar import LUMINANCE, Avatar
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.palette import SKIN_TONES
from spoken2sign.motion import Motion


@pytest.fixture(scope="module")
def avatar(body):
    return Avatar.dress(body)


def poses_within_limits(body, count):
    share = torch.rand(count, len(HINGES), generator=torch.Generator().manual_seed(0))
    return Motion.from_pose(
        Anatomy(body).to_rotvecs(hinge_radians("low").lerp(hinge_radians("high"), share)), 25
    )


def test_hands_are_exactly_the_bodys(body):
    motion = poses_within_limits(body, 3)
    motion.betas[:] = torch.linspace(-1, 1, 10)
    on_fingers = body.skin.weights[:, JOINTS["left_index1"] :].sum(1) > 0.5
    dressed = torch.from_numpy(Avatar.dress(body, betas=motion.betas).pose(motion))
    for bare, worn in zip(body.vertices(motion)[:, on_fingers][:, ::10], dressed, strict=True):
        assert torch.cdist(bare.double(), worn.double()).amin(1).max() < 3e-4


def test_face_stays_near_the_landmarks_in_every_expression(body, avatar):
    motion = Motion.from_pose(torch.zeros(10, 55, 3), 25)
    motion.expression[:] = torch.eye(10)
    distances = torch.cdist(body.keypoints(motion)[:, 40:91], torch.from_numpy(avatar.pose(motion))).amin(2)
    assert distances.max() < 0.006


def test_no_skin_lies_under_the_clothes_to_poke_through(avatar):
    x, y, _ = avatar.vertices.T
    clothed = (y < 0.05) & (np.abs(x) < avatar.joints[JOINTS["left_wrist"], 0] - 0.04)
    assert clothed.sum() > 1000
    assert (avatar.colors[clothed] @ LUMINANCE).max() < 0.05


@pytest.mark.parametrize("skin", [*SKIN_TONES, "#302018"])
def test_hands_stand_out_from_the_shirt(body, skin):
    avatar = Avatar.dress(body, skin)
    x = avatar.vertices[:, 0]
    hands, shirt = (
        np.median(avatar.colors[part] @ LUMINANCE) + 0.05 for part in (x > 0.7, (x > 0.3) & (x < 0.5))
    )
    assert max(hands / shirt, shirt / hands) > 2.5
    assert (shirt < 0.1) == (skin in SKIN_TONES)
