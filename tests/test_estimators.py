"""The real estimators, on videos of the avatar."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from test_footage import write_clip

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import analyse, find_clips
from spoken2sign.keypoints.mmpose import INSTALL
from spoken2sign.keypoints.record import HANDS, NOSE
from spoken2sign.notation import starter_signs
from spoken2sign.rendering import Look
from spoken2sign.rendering.frames import render_frames

pytestmark = pytest.mark.skipif(not find_spec("openvino"), reason="needs the video extra")


@pytest.fixture(scope="module")
def pictures(body):
    """The avatar waves its right hand, 256 pixels high."""
    [hello] = [sign.motion for sign in starter_signs(body) if sign.gloss == "HELLO"]
    return list(render_frames(hello.resampled(15), body, Look(size=256, captions=False)))


@pytest.fixture(scope="module")
def videos(pictures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")

    def placed(canvas, x, y):
        frames = np.tile(canvas, (len(pictures), 1, 1, 1))
        frames[:, y : y + 256, x : x + 256] = pictures
        return frames

    backdrop = np.tile(pictures[0][0, 0], (720, 1280, 1))
    bystander = backdrop[:400, :660].copy()
    bystander[:, :400] = Image.fromarray(pictures[0]).resize((400, 400))
    write_clip(folder / "alone.mp4", pictures, fps=15)
    write_clip(folder / "small.mp4", placed(backdrop, 1000, 440), fps=15)
    write_clip(folder / "beside.mp4", placed(bystander, 400, 100), fps=15)
    write_clip(folder / "title.mp4", [backdrop[:256, :256]] * 5 + pictures, fps=15)
    write_clip(folder / "nobody.mp4", [backdrop[:256, :256]] * 3, fps=15)
    (folder / "broken.mp4").write_bytes(b"no video")
    clips = find_clips(folder)
    return {clip.name: clip for clip in clips}, analyse(clips)


def test_a_broken_video_is_named_and_costs_no_other(videos):
    clips, failures = videos
    assert list(failures) == ["broken"]
    assert "broken.mp4" in str(failures["broken"])
    assert clips["alone"].keypoints().confidence[:, HANDS[1]].mean() > 0.5
    with pytest.raises(InputError, match="No signer was found in .*nobody.mp4"):
        clips["nobody"].keypoints()


@pytest.mark.parametrize(
    ("name", "corner"), [("small", (1000, 440)), ("beside", (400, 100)), ("title", (0, 0))]
)
def test_the_signer_is_found_anywhere(videos, name, corner):
    alone = videos[0]["alone"].keypoints()
    found = videos[0][name].keypoints()[-len(alone) :]
    points = [NOSE, HANDS[1].start + 9]
    errors = np.linalg.norm(found.xy[:, points] - corner - alone.xy[:, points], axis=-1)
    assert (np.median(errors, axis=0) < 6).all()


def test_a_renamed_copy_is_not_analysed_again(videos, pictures, tmp_path):
    shutil.copy(videos[0]["alone"].path, tmp_path / "copy.MOV")
    write_clip(tmp_path / "other.mp4", pictures[:2])
    assert [clip.is_analysed() for clip in find_clips(tmp_path)] == [True, False]


@pytest.mark.slow
def test_mmpose_installs_by_the_recipe_and_runs(pictures, tmp_path):
    """In an environment of its own, on top of this one."""
    assert all(
        command in (Path(__file__).parents[1] / "docs" / "clips.md").read_text() for command in INSTALL
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    ours = Path(pytest.__file__).parents[1]
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({str(ours)!r})")
    python = tmp_path / "venv" / "bin" / "python"
    for command in INSTALL:
        subprocess.run([python, "-m", *command.split(), "-q", "--no-compile"], check=True)
    write_clip(tmp_path / "a.mp4", pictures[:3])
    write_clip(tmp_path / "b.mp4", pictures[3:5])
    subprocess.run([python, Path(__file__).with_name("tiny_mmpose.py"), tmp_path], check=True)
