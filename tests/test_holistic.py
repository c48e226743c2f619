"""MediaPipe's models: their regions, their files, and that they keep to the machine."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec

import numpy as np
import pytest
from test_footage import write_clip

from spoken2sign import InputError, Look, translate
from spoken2sign.cli import main
from spoken2sign.keypoints.clips import analyse, find_clips
from spoken2sign.keypoints.holistic.regions import Region
from spoken2sign.keypoints.holistic.weights import model_file, models_folder

pytestmark = pytest.mark.skipif(not find_spec("openvino"), reason="needs the video extra")


@pytest.fixture
def video(tmp_path):
    write_clip(tmp_path / "grey.mp4", [np.full((64, 64, 3), 77, np.uint8)] * 2)
    return tmp_path / "grey.mp4"


@pytest.mark.parametrize("across", [40, 30 + 20j, -25j])
def test_a_spot_in_a_cut_is_placed_where_it_was(across):
    picture = np.zeros((80, 120, 3), np.uint8)
    picture[33, 67] = 255
    region = Region(60 + 40j, across)
    y, x = np.unravel_index(region.cut(picture, 200)[..., 0].argmax(), (200, 200))
    assert abs(region.place(complex(x, y) / 200) - (67 + 33j)) < 0.3


def test_a_region_turns_with_its_points():
    points = np.array([0, 4, 4 - 10j, -10j])
    upright = Region.around(points, 1, scale=2, lift=0.1)
    assert upright == pytest.approx((2 - 6j, 20))
    turn = np.exp(0.7j)
    assert Region.around(points * turn, turn, 2, 0.1) == pytest.approx(np.array(upright) * turn)
    assert upright.holds(points, 0.65)
    assert not upright.holds(points, 0.55)


def test_finding_keypoints_loads_no_telemetry_and_opens_no_socket(tmp_path):
    translate("Hello", speed=2).save(tmp_path / "hello.mp4", look=Look(size=256, captions=False))
    script = """
import os, pathlib, sys

def stop(event, arguments):
    if event.startswith("socket.") or (event == "import" and "telemetry" in arguments[0]):
        print(event, arguments[0], flush=True)
        os._exit(1)

sys.addaudithook(stop)
from spoken2sign.keypoints import holistic
from spoken2sign.keypoints.footage import Footage

print(holistic.detect(Footage.open(pathlib.Path("hello.mp4")))["hand_score"].max() > 0.5)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "True\n", done.stderr


def test_missing_models_name_the_command(video, tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKEN2SIGN_MODELS", str(tmp_path / "models"))
    with pytest.raises(InputError, match="Run `spoken2sign download`"):
        analyse(find_clips(video))


def test_a_damaged_model_is_named(video, tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKEN2SIGN_MODELS", str(shutil.copytree(models_folder(), tmp_path / "models")))
    model_file("pose_detection").write_bytes(b"no model")
    assert "pose_detection.tflite is damaged" in str(analyse(find_clips(video))["grey"])


@pytest.mark.parametrize(("offered", "message"), [(True, "not the one"), (False, "could not download")])
def test_a_failed_download_writes_no_model(offered, message, tmp_path, monkeypatch, capsys):
    if offered:
        with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
            about = "mediapipe-0.10.21.dist-info"
            wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
    settings = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path, "PIP_CONFIG_FILE": os.devnull}
    for name, value in (settings | {"SPOKEN2SIGN_MODELS": tmp_path / "models"}).items():
        monkeypatch.setenv(name, str(value))
    assert main(["download"]) == 2
    assert message in capsys.readouterr().err
    assert not models_folder().exists()
