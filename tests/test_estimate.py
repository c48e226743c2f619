"""The prediction loop, through `estimate`, `predict` and Python."""

import os
import subprocess
import sys
from types import SimpleNamespace

import av
import numpy as np
import pytest
from filming import errors_mm, film, save_clip, waving

import spoken2sign
from spoken2sign.cli import main
from spoken2sign.fitting.data import groups_left, share_out
from spoken2sign.motion import Motion

LENGTHS = {"a": 12, "b": 5, "sub/c": 9}


@pytest.fixture
def clips(tmp_path, body):
    for name, frames in LENGTHS.items():
        save_clip(tmp_path / "clips" / f"{name}.npy", film(body, waving(body, frames)))
    return tmp_path / "clips"


def stamps(folder):
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in folder.rglob("*.npz")}


def test_estimate_writes_motion_files_and_redoes_only_what_changed(clips, tmp_path, body, capsys):
    out, command = tmp_path / "out", ["estimate", clips, "--size", "640x720", "--fps", "30"]
    (clips / "broken.npy").write_bytes(b"no array")
    assert main([*command, "-o", out]) == 0
    printed = capsys.readouterr()
    assert "broken.npy" in printed.err and len(printed.out.splitlines()) == 3
    arrays = np.load(out / "a.npz")
    assert set(arrays) == set(waving(body).to_arrays()) and arrays["fps"] == 30
    assert errors_mm(body, Motion.load(out / "a.npz"), waving(body, 12))[0] < 30

    before = stamps(out)
    save_clip(clips / "b.npy", film(body, waving(body, 7)))
    assert main([*command, "-o", out]) == 0
    assert [name for name, stamp in stamps(out).items() if stamp != before[name]] == ["b.npz"]
    assert len(Motion.load(out / "b.npz")) == 7


def test_an_input_that_gives_nothing_is_an_error(clips, tmp_path, capsys):
    np.save(tmp_path / "empty.npy", np.zeros((5, 133, 3)))
    assert main(["estimate", tmp_path / "empty.npy", "--size", "64x64", "-o", tmp_path / "out"]) == 2
    assert capsys.readouterr().err.count("No signer") == 1
    assert main(["estimate", tmp_path / "empty.npy", clips / "b.npy", "-o", tmp_path / "out"]) == 2
    assert list(stamps(tmp_path / "out")) == ["b.npz"]


def test_a_users_file_is_never_overwritten(clips, capsys):
    np.savez(clips / "b.npz", mine=np.arange(3))
    assert main(["estimate", clips / "b.npy", "-o", clips]) == 2
    assert "overwritten" in capsys.readouterr().err and "mine" in np.load(clips / "b.npz")


def test_the_overlay_has_a_picture_for_each_frame(clips, tmp_path):
    assert main(["estimate", clips / "b.npy", "--overlay", "-o", tmp_path]) == 0
    with av.open(str(tmp_path / "b.overlay.mp4")) as video:
        assert len(list(video.decode(video=0))) == LENGTHS["b"]


def test_python_gives_fits_by_name(clips):
    fits = spoken2sign.estimate(clips, size=(640, 720))
    assert {name: len(fit.motion) for name, fit in fits.items()} == LENGTHS
    fits["a"].motion.transl[:] = 0  # ordinary tensors


def test_ranks_get_similar_numbers_of_frames():
    clips = [SimpleNamespace(frame_count=count) for count in np.random.default_rng(0).integers(20, 400, 50)]
    shares = share_out(clips, 4)
    loads = [sum(clip.frame_count for clip in share) for share in shares]
    assert sorted(map(id, sum(shares, []))) == sorted(map(id, clips)) and max(loads) < 1.03 * min(loads)


def test_two_processes_write_each_clip_once_and_resume(clips, tmp_path, body):
    alone, out = tmp_path / "alone", tmp_path / "out"
    command = [
        "predict",
        "--config",
        "fitting/smplsign_x",
        "--data.root",
        str(clips),
        "--trainer.default_root_dir",
    ]
    assert main([*command, alone]) == 0

    def two_processes():
        arguments = [
            sys.executable,
            "-m",
            "spoken2sign",
            *command,
            out,
            "--trainer.devices",
            "2",
            "--trainer.accelerator",
            "cpu",
        ]
        subprocess.run(arguments, check=True, timeout=300, env=os.environ | {"OMP_NUM_THREADS": "1"})

    two_processes()
    before = stamps(out)
    assert before.keys() == stamps(alone).keys() == {f"{name}.npz" for name in LENGTHS}
    for name in before:
        ours, theirs = (body.keypoints(Motion.load(folder / name)) for folder in (out, alone))
        assert (ours - theirs).abs().max() < 1e-3
    (out / "b.npz").unlink()  # as if killed; one rank is left with nothing to do
    two_processes()
    assert [name for name, stamp in stamps(out).items() if stamp != before[name]] == ["b.npz"]


def test_a_batch_that_was_cut_short_resumes_to_the_same_bits(clips, tmp_path):
    command = ["estimate", clips, "-o", out := tmp_path / "out"]
    assert main(command) == 0
    before, whole = stamps(out), dict(np.load(out / "b.npz"))
    (out / "b.npz").unlink()  # the shortest clip is written last
    assert main(command) == 0
    np.testing.assert_equal(dict(np.load(out / "b.npz")), whole)
    assert [name for name, stamp in stamps(out).items() if stamp != before[name]] == ["b.npz"]


def test_new_clips_among_finished_ones_do_not_refit_their_neighbours():
    clips = [SimpleNamespace(name=name, frame_count=10) for name in "abcdefghi"]
    groups = groups_left(clips, done=set("bcdfg"), frames=30)
    assert ["".join(clip.name for clip in group) for group in groups] == ["ghi", "ae"]


def test_a_weight_set_on_the_command_line_refits(clips, tmp_path):
    command = [
        "predict",
        "--config",
        "fitting/smplsign_x",
        "--data.root",
        clips / "b.npy",
        "--trainer.default_root_dir",
        tmp_path / "out",
    ]
    expressions = []
    for overrides in ([], ["--model.weights.face", "0"]):
        assert main([*command, *overrides]) == 0
        expressions.append(bool(Motion.load(tmp_path / "out" / "b.npz").expression.any()))
    assert expressions == [True, False]
