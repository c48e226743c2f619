from dataclasses import replace

import numpy as np
import pytest
import roma
import torch
from toy_signs import performed

from spoken2sign import InputError
from spoken2sign.camera import Camera
from spoken2sign.keypoints.record import SHOULDERS
from spoken2sign.networks import views
from spoken2sign.networks.samples import Sample
from spoken2sign.networks.views import Views, motion_points, project


@pytest.fixture(scope="module")
def motion(body):
    return performed("HELLO", body, 0)


def test_the_side_view_is_a_true_turn_of_the_body(motion, body):
    pose = motion.pose_rotvecs.clone()
    turn = roma.rotvec_to_rotmat(torch.tensor([0, -torch.pi / 3, 0]))
    pose[:, 0] = roma.rotmat_to_rotvec(turn @ roma.rotvec_to_rotmat(pose[:, 0]))
    camera = Camera((0, -views.SHOULDERS_ABOVE_AXIS, views.CAMERA_METRES), views.FOCAL_PX, (256, 256))
    wanted = camera.project(torch.from_numpy(motion_points(replace(motion, pose_rotvecs=pose), body)))
    _, side = Views("motion", (0, 60))(Sample("one", motion=motion))
    seen = side.confidence[0] > 0
    assert np.flatnonzero(~seen).tolist() == list(range(11, 23))
    np.testing.assert_allclose(side.xy[:, seen], wanted[:, seen], atol=0.01)


def test_training_turns_both_views_alike_by_up_to_20_degrees(body, motion):
    points = np.zeros((1, 133, 3), np.float32)
    points[:, SHOULDERS, 2] = 0.1, -0.1  # a line towards the camera, whose shadow gives the angle

    def degrees(view):
        left, right = view.xy[0, SHOULDERS, 0]
        return np.degrees(np.arcsin((right - left) / 0.2 * views.CAMERA_METRES / views.FOCAL_PX))

    both, random = Views("motion", (0, 60), 20), np.random.default_rng(0)
    front, side = np.array([list(map(degrees, both.look(points, 25, random))) for _ in range(200)]).T
    np.testing.assert_allclose(side - front, 60, atol=0.05)
    assert -20.01 < front.min() < -18 and 18 < front.max() < 20.01
    sample = Sample("one", motion=motion)
    np.testing.assert_array_equal(both(sample)[0].xy, project(motion_points(motion, body), 25).xy)
    assert not np.array_equal(both(sample, random)[0].xy, both(sample, random)[0].xy)


def test_shape_and_place_do_not_show(motion, body):
    other = replace(motion, betas=torch.ones(10), transl=motion.transl + 3)
    np.testing.assert_array_equal(motion_points(other, body), motion_points(motion, body))


@pytest.mark.parametrize("settings", [{"max_turn": 20}, {"angles": (0, 60)}])
def test_2d_keypoints_cannot_be_turned(settings):
    with pytest.raises(InputError, match="source to motion"):
        Views("keypoints", **settings)
