from argparse import Namespace

import numpy as np
import pytest
import roma
import torch
from filming import errors_mm, film, posed, waving

from spoken2sign.body.anatomy import HINGE_INDEX
from spoken2sign.body.model import OPEN_BODY
from spoken2sign.cli import main
from spoken2sign.errors import InputError
from spoken2sign.fitting.fitter import Fitter
from spoken2sign.fitting.prior import Prior
from spoken2sign.fitting.state import ARMS, FINGERS


def usual_degrees(path, name, hinge):
    first = {"arm": ARMS, "hand": FINGERS}[name][0].start
    return float(
        Prior.load(path).mixtures[name].merged().means[0, HINGE_INDEX[f"left_{hinge}"] - first].rad2deg()
    )


def test_a_learned_prior_knows_the_habit_that_one_camera_cannot_see(body, tmp_path):
    def elbows_back(frames):
        swing = torch.sin(torch.arange(frames) / 5)
        return posed(body, frames, both_shoulder_forward=-20, both_elbow_flex=100 + 20 * swing)

    elbows_back(300).save(tmp_path / "motions" / "a.npz")
    assert main(["prior", tmp_path / "motions", "-o", tmp_path / "prior.npz"]) == 0
    truth = elbows_back(20)
    learned, shipped = (
        errors_mm(body, Fitter(prior=Prior.load(path))([film(body, truth)])[0].motion, truth)[0]
        for path in (tmp_path / "prior.npz", None)
    )
    assert learned < 15 and learned < shipped / 2
    # A pose that the examples lack is still fitted.
    assert Fitter(prior=Prior.load(tmp_path / "prior.npz"))([film(body, waving(body, 10))])[0].error < 0.015


@pytest.mark.parametrize("version", [1, 2])
def test_vposer_gives_the_arms(body, tmp_path, version):
    layers = [torch.nn.Linear(*size) for size in ((32, 16), (16, 16), (16, 126))]
    rotmats = roma.rotvec_to_rotmat(posed(body, 1, both_elbow_flex=50).pose_rotvecs[0, 1:22])
    layers[2].weight.data *= 0.1
    layers[2].bias.data = rotmats[..., :2].flatten()
    names = (
        [f"bodyprior_dec_{n}" for n in ("fc1", "fc2", "out")]
        if version == 1
        else [f"vp_model.decoder_net.{n}" for n in (0, 3, 5)]
    )
    weights = {
        f"{name}.{key}": value
        for name, layer in zip(names, layers, strict=True)
        for key, value in layer.state_dict().items()
    }
    (tmp_path / "snapshots").mkdir()
    if version == 1:
        torch.save(weights, tmp_path / "snapshots" / "TR00.pt", _use_new_zipfile_serialization=False)
    else:
        torch.save(
            {"state_dict": weights, "hyper_parameters": Namespace(rate=1)},
            tmp_path / "snapshots" / "V02.ckpt",
        )
    assert main(["prior", "--vposer", tmp_path, "-o", tmp_path / "prior.npz"]) == 0
    assert usual_degrees(tmp_path / "prior.npz", "arm", "elbow_flex") == pytest.approx(50, abs=4)


def test_a_snapshot_cannot_run_code(tmp_path, capsys):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"state_dict": Payload()}, tmp_path / "bad.ckpt")
    assert main(["prior", "--vposer", tmp_path / "bad.ckpt", "-o", tmp_path / "prior.npz"]) == 2
    assert "not a VPoser" in capsys.readouterr().err and not (tmp_path / "ran").exists()


def test_the_hand_pca_gives_the_hands(body, tmp_path):
    pose, arrays = posed(body, 1, both_index2_flex=70).to_arrays(), dict(np.load(OPEN_BODY))
    arrays["shapedirs"] = arrays["shapedirs"] * 1.5  # no longer the open body
    for side in ("left", "right"):
        arrays[f"hands_mean{side[0]}"], arrays[f"hands_components{side[0]}"] = (
            pose[f"{side}_hand_pose"][0],
            0.05 * np.eye(45),
        )
    np.savez(tmp_path / "SMPLX_NEUTRAL.npz", **arrays)
    assert main(["prior", "--hand-pca", "--body", tmp_path, "-o", tmp_path / "prior.npz"]) == 0
    assert usual_degrees(tmp_path / "prior.npz", "hand", "index2_flex") == pytest.approx(70, abs=2)
    assert main(["prior", "--hand-pca", "-o", tmp_path / "prior.npz"]) == 2


def test_other_files_are_neither_loaded_nor_overwritten(body, tmp_path):
    for name in "ab":
        waving(body, 3).save(tmp_path / f"{name}.npz")
    with pytest.raises(InputError, match="not a pose prior"):
        Prior.load(tmp_path / "a.npz")
    assert main(["prior", tmp_path / "a.npz", "-o", tmp_path / "b.npz"]) == 2
    assert "body_pose" in np.load(tmp_path / "b.npz")
