import io
import json
import subprocess
import sys

import av
import pytest
from made_dictionary import make_dictionary

import spoken2sign
from spoken2sign import Motion
from spoken2sign.cli import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(["translate", *arguments]) == status
        return capsys.readouterr()

    return run


def test_a_video_a_motion_and_their_signs(run):
    picture = ["--size", "96x64", "--background", "red", "--no-captions", "--view", "-30", "--skin", "dark"]
    printed = run("Hello, the Anna", "-o", "new/a.MP4", "-o", "a.npz", "--json", *picture)
    signs, motion = json.loads(printed.out)["signs"], Motion.load("a.npz")
    assert [list(sign) for sign in signs] == [["gloss", "kind", "start", "end"]] * 3
    assert [sign["kind"] for sign in signs] == ["sign", "skipped", "spelled"]
    assert "Anna" in printed.err and "the" in printed.err
    with av.open("new/a.MP4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert (len(frames), frames[0].shape) == (len(motion), (64, 96, 3))
    assert frames[0][0, 0].tolist() == pytest.approx([255, 0, 0], abs=5)
    assert signs[-1]["end"] < motion.seconds


def test_the_command_and_python_agree(run):
    run("-4", "--speed", "0.5", "--left-handed", "-o", "a.npz")
    ours = spoken2sign.translate("-4", speed=0.5, left_handed=True).motion
    assert Motion.load("a.npz").pose_rotvecs.equal(ours.pose_rotvecs)
    assert json.loads(run("-4°", "--json").out)["signs"][1]["gloss"] == "4"


def test_check_lists_the_words_with_no_sign(run):
    assert run("Hello the zebra, zebra 北京", "--check").out == "zebra\n北京\t(cannot be fingerspelled)\n"
    assert run("Hello", "--check").out == ""
    assert json.loads(run("zebra", "--check", "--json").out) == {
        "missing": [{"word": "zebra", "spelled": True}]
    }


def test_a_missing_word_is_refused_or_listed(run, tmp_path):
    options = ["--dictionary", make_dictionary(tmp_path / "bsl", "you"), "-o", "a.npz"]
    assert "'not'" in run("you not", *options, status=2).err
    assert not (tmp_path / "a.npz").exists()
    assert "having no sign: not" in run("you not", *options, "--missing", "skip").err


def test_lines_from_standard_input(run, monkeypatch, tmp_path):
    def given(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))

    given("\ufeffHello\r\n\r\nThank you. José\r\n".encode())
    assert [part["text"] for part in json.loads(run("--json").out)["sentences"]] == [
        "Hello",
        "Thank you.",
        "José",
    ]
    given(b"Hello\nThank you. You\n")
    assert [
        len(json.loads(line)["signs"]) for line in run("-", "-o", "{n}.npz", "--json").out.splitlines()
    ] == [1, 2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1.npz", "2.npz"]
    given("José".encode("latin-1"))
    assert "not UTF-8" in run("-", "--json", status=2).err


def test_a_table_sets_the_order_and_keeps_the_captions(run, tmp_path):
    (tmp_path / "a.csv").write_text(
        'Text;Glosses\r\n"Anna; that is me.";ME NAME fs-ANNA\r\nHello;\r\n;YOU\r\n'
    )
    result = json.loads(run("--csv", "a.csv", "--json").out)
    assert [sign["gloss"] for sign in result["signs"]] == ["ME", "NAME", "ANNA", "HELLO", "YOU"]
    assert [part["text"] for part in result["sentences"]] == ["Anna; that is me.", "Hello", "YOU"]
    assert "--csv a.csv" in run("a.csv", "--json", status=2).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Hello"], "nowhere"),
        (["Hello", "-o", "a.npz", "-o", "a.avi"], "a.avi is of no known format"),
        (["Hello", "-o", "."], "is a folder"),
        (["Hello", "-o", "a.npz", "-o", "{n}.vtt"], "Only some outputs"),
        (["Hello", "-o", "a.npz", "--check"], "writes no file"),
        (["Hello", "-o", "a.npz", "--speed", "nan"], "speed cannot be"),
        (["Hello", "-o", "a.mp4", "--size", "100000"], "picture cannot be"),
        (["Hello", "-o", "a.npz", "--dictionary", "nothing"], "No dictionary at nothing"),
        (["Hello", "-o", "a.npz", "--csv", "a.csv"], "both"),
        (["--csv", "a.csv", "--json"], "no file at a.csv"),
        (["Jos\udce9", "-o", "a.npz"], "encoding lacks"),
        (["", "-o", "a.npz"], "nothing to sign"),
        (["you " * 30_000, "-o", "a.npz"], "limit is 100,000"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(run, tmp_path, arguments, cause):
    printed = run(*arguments, status=2)
    assert cause in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "lightning", "transformers", "numpy"}),
        (["Hello Anna", "-o", "a.npz"], {"torch._dynamo", "lightning", "transformers", "numba", "av"}),
    ],
)
def test_a_cold_start_loads_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "spoken2sign", "translate", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.split("|")[-1].strip() for line in lines}
    assert "argparse" in loaded and not loaded & unwanted


def test_every_public_name_exists():
    assert all(getattr(spoken2sign, name).__name__ == name for name in spoken2sign.__all__)
