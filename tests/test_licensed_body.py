"""Files in the layouts of the licensed SMPL-X downloads. Their geometry is the open body's, altered."""

import numpy as np
import pytest
import torch
from smplx_reference import assert_matches_smplx, random_motion

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.layout import JOINTS
from spoken2sign.body.model import OPEN_BODY, Body
from spoken2sign.cli import main
from spoken2sign.errors import InputError
from spoken2sign.motion import Motion
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import render_frames
from spoken2sign.rendering.framing import frame_signer


def licensed_arrays(directions):
    """Version 1.0 has 10 + 10 directions and 1.1 has 300 + 100. Both hold pickled tables too."""
    arrays, random = dict(np.load(OPEN_BODY)), np.random.default_rng(0)
    count, own = len(arrays["v_template"]), arrays["shapedirs"]
    shapedirs = np.full((count, 3, directions), 0.01, np.float32)
    first_expression = 10 if directions == 20 else 300
    shapedirs[..., :10], shapedirs[..., first_expression : first_expression + 10] = (
        own[..., :10],
        own[..., :9:-1],
    )
    return arrays | {
        "v_template": (arrays["v_template"] + own[..., 0] - own[..., 7]).astype(np.float64),
        "shapedirs": shapedirs,
        "posedirs": arrays["v_template"][..., None] * random.normal(0, 1e-3, (3, 486)).astype(np.float32),
        "f": arrays["f"].astype(np.uint32),
        "kintree_table": arrays["kintree_table"].astype(np.uint32),
        "joint2num": np.array({"Pelvis": 0}, dtype=object),
        "part2num": np.array({"Global": 0}, dtype=object),
        **{f"hands_mean{side}": random.normal(0, 0.1, 45) for side in "lr"},
        **{f"hands_components{side}": np.eye(45) for side in "lr"},
    }


@pytest.fixture(scope="module")
def version_1_0(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "SMPLX_NEUTRAL.npz"
    np.savez(path, **licensed_arrays(20))
    yield path
    path.unlink()


def test_version_1_0_matches_smplx(version_1_0):
    body = Body.load(version_1_0.parent)
    assert not body.has_named_expressions
    assert_matches_smplx(body, version_1_0)


def test_version_1_1_matches_smplx(tmp_path):
    path = tmp_path / "SMPLX_FEMALE.npz"
    np.savez(path, **licensed_arrays(400))
    assert_matches_smplx(Body.load(path), path)
    path.unlink()


@pytest.mark.parametrize(("joints", "name"), [(24, "SMPL;"), (52, "SMPL+H"), (16, "MANO"), (5, "FLAME")])
def test_another_model_is_named(tmp_path, capsys, joints, name):
    np.savez(tmp_path / "model.npz", weights=np.ones((100, joints)), v_template=np.zeros((100, 3)))
    assert main(["translate", "hello", "--body", tmp_path / "model.npz", "-o", tmp_path / "out.npz"]) == 2
    message = capsys.readouterr().err
    assert name in message and "model.npz" in message and "SMPLX_NEUTRAL.npz" in message


def test_files_that_are_no_model_are_refused(tmp_path):
    (tmp_path / "SMPLX_NEUTRAL.pkl").write_bytes(b"\x80")
    (tmp_path / "cut.npz").write_bytes(OPEN_BODY.read_bytes()[:100_000])
    random_motion().save(tmp_path / "motion.npz")
    causes = {
        "SMPLX_NEUTRAL.pkl": "pickle",
        "cut.npz": "damaged",
        "motion.npz": "not an SMPL-X",
        ".": "no file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            Body.load(tmp_path / name)


def test_it_is_dressed(version_1_0):
    body, look = Body.load(version_1_0), Look(size=(700, 400), captions=False)
    motion = Motion.from_pose(torch.zeros(1, 55, 3), 25)
    picture = next(render_frames(motion, body, look))
    joints, camera = body.joints(motion)[0], frame_signer(motion, body, look)[1]

    def color(joint, up=0.0, ahead=0.0):
        x, y = camera.project(joints[JOINTS[joint]] + torch.tensor([0, up, ahead])).int()
        return picture[y, x].astype(int)

    sleeve, cheek, hair = color("left_elbow"), color("left_eye", -0.035), color("left_eye", 0.1, -0.03)
    assert sleeve.max() < 90 and sleeve[2] > sleeve[0]
    assert cheek[0] > 170 and cheek[0] > cheek[2]
    assert hair.max() < 110 and hair[0] > hair[2]
    assert color("left_middle1")[0] > 130


def test_its_pose_correctives_are_drawn(tmp_path):
    arrays = dict(np.load(OPEN_BODY))
    # Turning the left foot, which is out of view, moves everything to the side.
    posedirs = np.zeros((len(arrays["v_template"]), 3, 486), np.float32)
    posedirs[:, 0, 9 * (JOINTS["left_foot"] - 1)] = -0.1
    np.savez(tmp_path / "body.npz", **arrays | {"posedirs": posedirs, "shapedirs": 2 * arrays["shapedirs"]})
    body, motion = Body.load(tmp_path / "body.npz"), Motion.from_pose(torch.zeros(2, 55, 3), 25)
    (tmp_path / "body.npz").unlink()
    motion.pose_rotvecs[1, JOINTS["left_foot"], 1] = torch.pi / 2
    look = Look(size=200, background="white", captions=False)
    before, after = (
        np.nonzero((frame < 255).any(-1)[:100])[1].mean() for frame in render_frames(motion, body, look)
    )
    assert after - before > 5
    assert len(Avatar.dress(body).pose_morphs) == 486
