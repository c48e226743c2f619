import pytest
import roma
import torch
from smplx_reference import random_motion

from spoken2sign.body.anatomy import Anatomy, hinge_radians
from spoken2sign.errors import InputError
from spoken2sign.motion import Motion


def random_angles(seed):
    low, high = hinge_radians("low"), hinge_radians("high")
    return low + (high - low) * torch.rand(50, len(low), generator=torch.Generator().manual_seed(seed))


def test_a_motion_survives_its_file(tmp_path):
    motion = random_motion()
    motion.save(tmp_path / "m.npz")
    loaded = Motion.load(tmp_path / "m.npz")
    assert loaded.fps == motion.fps
    for field in ("pose_rotvecs", "expression", "transl", "betas"):
        assert torch.equal(getattr(loaded, field), getattr(motion, field))


def test_a_cut_off_motion_file_is_refused(tmp_path):
    random_motion().save(path := tmp_path / "m.npz")
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="m.npz is not a motion"):
        Motion.load(path)


def test_blending_takes_the_short_way_at_constant_speed():
    start, end = random_motion()[:1], random_motion()[1:2]
    end.pose_rotvecs.mul_(3)
    steps = roma.rotvec_to_rotmat(start.blend(end, torch.linspace(0, 1, 5)).pose_rotvecs)
    whole = roma.rotvec_geodesic_distance(start.pose_rotvecs, end.pose_rotvecs)
    assert torch.allclose(
        roma.rotmat_geodesic_distance(steps[1:], steps[:-1]), whole.expand(4, -1) / 4, atol=1e-3
    )


def test_resampling_keeps_the_duration():
    motion = random_motion(10)
    faster = motion.resampled(50)
    assert faster.seconds == motion.seconds and torch.allclose(faster.transl[::2], motion.transl)


def test_mirroring_mirrors_the_joints(body):
    motion = Motion.from_pose(Anatomy(body).to_rotvecs(random_angles(0)), 25)
    right, left = body.keypoints(motion)[:, 112:], body.keypoints(motion.mirrored())[:, 91:112]
    assert torch.allclose(right * torch.tensor([-1, 1, 1]), left, atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_hinge_angles_and_rotations_give_the_same_pose(body, seed):
    anatomy = Anatomy(body)
    pose = anatomy.to_rotvecs(random_angles(seed))
    there, back = (
        body.joints(Motion.from_pose(p, 25)) for p in (pose, anatomy.to_rotvecs(anatomy.to_angles(pose)))
    )
    assert (there - back).norm(dim=-1).max() < 1e-3
