"""The open body, and its export as the `smplx` package reads it."""

import numpy as np
import pytest
import smplx
import torch
from smplx_reference import assert_matches_smplx, random_motion

from spoken2sign.body.layout import EXPRESSION_NAMES, JOINTS
from spoken2sign.body.model import Body
from spoken2sign.cli import main
from spoken2sign.keypoints.record import FACE
from spoken2sign.motion import Motion


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "smplx" / "SMPLX_NEUTRAL.npz"
    assert main(["body", "export", "-o", path]) == 0
    return path


def test_kinematics_skinning_and_keypoints_match_smplx(exported, body):
    assert_matches_smplx(body, exported)


def test_export_is_read_back_as_the_open_body(exported, body):
    again, motion = Body.load(exported.parents[1]), random_motion()
    assert again.has_named_expressions
    assert torch.equal(again.vertices(motion), body.vertices(motion))


def test_export_works_with_the_defaults_of_smplx(exported):
    model = smplx.create(str(exported.parents[1]), "smplx")
    relaxed, curled = (model(right_hand_pose=torch.eye(6)[1:2] * amount).joints[0] for amount in (0, 1))
    moved = (curled - relaxed)[:55].norm(dim=1) > 1e-3
    assert moved.nonzero().flatten().tolist() == [JOINTS["right_index2"], JOINTS["right_index3"]]
    assert curled[JOINTS["right_index3"], 1] < relaxed[JOINTS["right_index3"], 1]


def test_export_replaces_only_its_own_file(exported, tmp_path, capsys):
    licensed = tmp_path / "SMPLX_NEUTRAL.npz"
    np.savez(licensed, precious=np.ones(3))
    assert main(["body", "export", "-o", licensed]) == 2
    assert "is not the open body" in capsys.readouterr().err
    assert "precious" in np.load(licensed)
    assert main(["body", "export", "-o", tmp_path / "body.pkl"]) == 2
    assert main(["body", "export", "-o", exported]) == 0


def test_body_is_symmetric(body):
    motion = random_motion()
    mirrored = body.joints(motion.mirrored()) * torch.tensor([-1, 1, 1])
    assert (
        mirrored[:, JOINTS["left_index3"]] - body.joints(motion)[:, JOINTS["right_index3"]]
    ).abs().max() < 1e-4


def face_moves_mm(body):
    motion = Motion.from_pose(torch.zeros(11, 55, 3), 25)
    motion.expression[1:] = torch.eye(10)
    landmarks = 1000 * body.keypoints(motion)[:, FACE]
    return landmarks[1:] - landmarks[0]


@pytest.mark.parametrize(
    ("name", "landmark", "axis", "least_mm"),
    [
        ("brows_up", 24, 1, 3),
        ("brows_down", 22, 1, -3),
        ("lids_closed", 43, 1, -7),
        ("eyes_wide", 43, 1, 1.5),
        ("smile", 54, 1, 4),
        ("pucker", 54, 0, -4),
        ("lips_pressed", 57, 1, 1.5),
        ("teeth", 62, 1, 1.5),
        ("corners_down", 54, 1, -3),
        ("cheeks_puffed", 54, 2, 1.5),
    ],
)
def test_each_expression_moves_the_landmarks_as_its_name_says(body, name, landmark, axis, least_mm):
    assert face_moves_mm(body)[EXPRESSION_NAMES.index(name), landmark, axis] / least_mm > 1


def test_expressions_can_be_told_apart_from_the_front(body):
    assert torch.linalg.svdvals(face_moves_mm(body)[..., :2].flatten(1)).min() > 1.5
