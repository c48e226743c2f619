"""`dictionary build`, on recordings made from the built-in signs."""

import csv
import json
import random
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.camera import Camera
from spoken2sign.cli import main
from spoken2sign.dictionary.build import build_dictionary
from spoken2sign.dictionary.store import Dictionary
from spoken2sign.dictionary.takes import ARM_JOINTS
from spoken2sign.errors import InputError
from spoken2sign.keypoints.record import HANDS, SHOULDERS
from spoken2sign.motion import Motion
from spoken2sign.notation import STARTER_FILES, starter_signs


@pytest.fixture(scope="module")
def strokes(body):
    wanted = {"HELLO", "THANK-YOU", "NAME", "fs-J", "fs-A", "fs-Z"}
    return {sign.gloss: sign.motion for sign in starter_signs(body) if sign.gloss in wanted}


@pytest.fixture(scope="module")
def rest(body):
    return Motion.from_pose(Anatomy(body).rest_pose()[None], 25)


@pytest.fixture(scope="module")
def filmed(strokes, rest):
    """As people record a sign: rest, raise, hold, stroke, hold, drop, rest. The stroke starts at frame 35."""

    def film(gloss):
        stroke, eased = strokes[gloss], (1 - torch.linspace(0, torch.pi, 12).cos()) / 2
        before = [rest[[0] * 10], rest.blend(stroke[:1], eased), stroke[[0] * 13]]
        after = [stroke[[-1] * 13], stroke[-1:].blend(rest, eased), rest[[0] * 10]]
        return Motion.concatenate([*before, stroke, *after])

    return film


@pytest.fixture
def clips(tmp_path, filmed):
    for name, gloss in {"hello": "HELLO", "thank you": "THANK-YOU"}.items():
        filmed(gloss).save(tmp_path / "clips" / f"{name}.npz")
    return tmp_path / "clips"


def build(source, *options):
    return main(
        ["dictionary", "build", source, "-o", source.parent / "out", "--sign-language", "ase", *options]
    )


def built(source):
    return Dictionary.load(source.parent / "out")


def best_motion(dictionary, gloss):
    return dictionary.motion(dictionary.takes(gloss)[0])


def save_keypoints(path, motion, body):
    """From the waist up, so that hanging hands are out of the picture."""
    points = body.keypoints(motion)
    x, y, _ = points[0, SHOULDERS, :].mean(0).tolist()
    xy = Camera((x, y, 2.5), 1400, (640, 480)).project(points).numpy()
    path.parent.mkdir(exist_ok=True)
    np.save(path, np.dstack([xy, xy[..., 1] < 480]))


def knuckle_gap(body, motion, other):
    """The farthest that the right hand of `other` gets from the path of that of `motion`, in metres."""
    paths = [body.keypoints(one)[:, HANDS[1].start + 9] for one in (other, motion)]
    return float(torch.cdist(*paths).amin(1).max())


@pytest.mark.parametrize("gloss", ["HELLO", "THANK-YOU", "NAME", "fs-J", "fs-Z"])
def test_a_take_is_the_stroke_without_raise_drop_and_holds(tmp_path, filmed, strokes, body, gloss):
    filmed(gloss).save(tmp_path / "clips" / f"{gloss}.npz")
    assert build(tmp_path / "clips") == 0
    take = best_motion(built(tmp_path / "clips"), gloss)
    assert len(take) <= len(strokes[gloss]) + 8
    assert knuckle_gap(body, take, strokes[gloss]) < 0.01
    assert knuckle_gap(body, strokes[gloss], take) < 0.01


def test_a_still_letter_is_brief_and_no_word(clips, filmed):
    filmed("fs-A").save(clips / "fs-A.npz")
    build(clips)
    assert best_motion(built(clips), "fs-A").seconds == 0.2
    assert (built(clips).alphabet(), built(clips).find_word("a")) == ({"a": "fs-A"}, None)


def test_a_turned_left_handed_signer_gives_the_same_take(clips, filmed):
    turned = filmed("HELLO").mirrored()
    turned.pose_rotvecs[:, 0] = torch.tensor([0.2, 0.7, 0.1])
    replace(turned, transl=turned.transl + 1).save(clips / "left.npz")
    build(clips)
    left, right = (best_motion(built(clips), gloss) for gloss in ("left", "hello"))
    assert torch.allclose(left.pose_rotvecs, right.pose_rotvecs, atol=1e-3)
    assert not left.transl.any()


def test_a_balanced_sign_follows_its_signers_habit(tmp_path, filmed):
    balanced = filmed("HELLO")
    balanced.pose_rotvecs[:, ARM_JOINTS[0]] = balanced.mirrored().pose_rotvecs[:, ARM_JOINTS[0]]
    balanced.save(tmp_path / "clips" / "both.npz")
    for gloss in ("HELLO", "fs-J"):
        filmed(gloss).mirrored().save(tmp_path / "clips" / f"{gloss}.npz")

    def mirrored(rows):
        (tmp_path / "l.csv").write_text("file,gloss,signer,mirror\n" + rows)
        build(tmp_path / "clips", "--labels", tmp_path / "l.csv")
        return [take.gloss for take in built(tmp_path / "clips").takes() if take.details["mirrored"]]

    assert mirrored("both,a,Ann\nHELLO,b,Ann\nfs-J,c,Ann") == ["a", "b", "c"]
    assert mirrored("both,a,Ann\nHELLO,b,Bo\nfs-J,c,Bo") == ["b", "c"]
    assert mirrored("both,a,Ann,yes\nHELLO,b,Bo,no\nfs-J,c,Bo") == ["a", "c"]


def test_keypoints_are_fitted_and_bad_clips_are_named(tmp_path, filmed, strokes, rest, body, capsys):
    source = tmp_path / "clips"
    save_keypoints(source / "hello.npy", filmed("HELLO").mirrored(), body)
    save_keypoints(source / "idle.npy", rest[[0] * 20], body)
    (source / "cut.npy").write_bytes((source / "hello.npy").read_bytes()[:5000])
    assert build(source) == 0
    errors = capsys.readouterr().err
    assert "idle.npy shows no sign" in errors
    assert "cut.npy is not a file of keypoint arrays" in errors
    take = best_motion(built(source), "hello")
    assert knuckle_gap(body, strokes["HELLO"], take) < 0.15
    assert torch.allclose(take.pose_rotvecs[:, ARM_JOINTS[0]], rest.pose_rotvecs[:, ARM_JOINTS[0]], atol=1e-3)

    main(["dictionary", "info", tmp_path / "out", "--json"])
    info = json.loads(capsys.readouterr().out)
    assert (info["signs"], info["glosses"], list(info["problems"])) == (1, ["hello"], ["cut.npy", "idle.npy"])
    assert str(tmp_path).encode() not in (tmp_path / "out" / "dictionary.sqlite").read_bytes()


def test_building_again_does_what_changed_and_keeps_choices(clips, filmed):
    for name in ("yes/one", "yes/two"):
        filmed("fs-J").save(clips / f"{name}.npz")
    build(clips)
    assert main(["dictionary", "pin", clips.parent / "out", "yes/two.npz"]) == 0
    filmed("NAME").save(clips / "yes/two.npz")
    (clips / "hello.npz").rename(clips / "hi.npz")
    report = build_dictionary(clips, clips.parent / "out", "ase")
    assert (report.added, report.replaced, report.removed) == (["hi.npz"], ["yes/two.npz"], ["hello.npz"])
    assert report.unchanged == ["thank you.npz", "yes/one.npz"]
    assert [(take.source, take.choice) for take in built(clips).takes("yes", 1)] == [("yes/two.npz", "pin")]


def test_a_recording_that_gets_damaged_keeps_its_take(clips, capsys):
    build(clips)
    (clips / "hello.npz").write_bytes((clips / "hello.npz").read_bytes()[:900])
    assert build(clips) == 0
    assert "hello.npz" in capsys.readouterr().err
    assert built(clips).glosses() == ["hello", "thank you"]


def test_labels_give_any_gloss_words_and_parts(tmp_path, filmed):
    long = Motion.concatenate([filmed("HELLO"), filmed("NAME")])
    long.save(tmp_path / "clips" / "Day 1" / "00412.npz")
    middle = filmed("HELLO").seconds
    (tmp_path / "l.csv").write_text(
        "file,gloss,words,start,end\n"
        f'Day 1\\00412.NPZ,$A/B+,"hi; good day",,{middle}\n412,Bank,,0:0{middle},\n'
        "clips/Day 1/00412.npz,bank\ngone.mp4,x\n"
    )
    report = build_dictionary(tmp_path / "clips", tmp_path / "out", "ase", labels=tmp_path / "l.csv")
    dictionary = built(tmp_path / "clips")
    assert list(report.problems) == ["gone.mp4"]
    assert dictionary.glosses() == ["$A/B+", "Bank", "bank"]
    assert dictionary.find_word("good day") == "$A/B+"
    assert [take.details["hands"] for take in dictionary.takes()] == [1, 2, 2]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("../secret.npz,a", "line 2: ../secret.npz is outside"),
        ("/etc/secret.npz,a", "is outside"),
        ("hello.npz,", "the gloss is empty"),
        ("hello.npz,a,2,1", "not before the end"),
        ("other.mp4,a", "None of the listed files"),
    ],
)
def test_bad_labels_change_nothing(clips, capsys, row, cause):
    (clips.parent / "l.csv").write_text(f"file,gloss,start,end\n{row}\n")
    assert build(clips, "--labels", clips.parent / "l.csv") == 2
    assert cause in capsys.readouterr().err
    assert not (clips.parent / "out").exists()


def test_camera_names_get_a_table_to_fill_in(clips, capsys):
    for name in ("IMG_4032", "=cmd", "100", "hello (2)"):
        shutil.copy(clips / "hello.npz", clips / f"{name}.npz")
    table = clips.parent / "out-labels.csv"
    assert build(clips) == 2
    assert str(table) in capsys.readouterr().err
    rows = [row[:2] for row in csv.reader(table.read_text("utf-8-sig").splitlines())]
    assert rows[1:5] == [
        ["100.npz", "100"],
        ["./=cmd.npz", ""],
        ["IMG_4032.npz", ""],
        ["hello (2).npz", "hello"],
    ]

    table.write_text(table.read_text().replace(".npz,,", ".npz,wave,"))
    assert build(clips) == 2  # and leaves the table as it is
    assert build(clips, "--labels", table) == 0
    assert built(clips).glosses() == ["100", "hello", "thank you", "wave"]


@pytest.mark.parametrize(("options", "cause"), [([], "gsg (German)"), (["--sign-language", "ASL"], "is ase")])
def test_the_sign_language_has_no_default(clips, capsys, options, cause):
    assert main(["dictionary", "build", clips, "-o", clips.parent / "out", *options]) == 2
    assert cause in capsys.readouterr().err


def test_no_build_wipes_what_is_not_its_own(clips, filmed, body):
    with pytest.raises(InputError, match="not a dictionary"):
        build_dictionary(clips, clips, "ase")
    build(clips)
    filmed("fs-J").save(clips.parent / "others" / "yes.npz")
    with pytest.raises(InputError, match="other clips"):
        build_dictionary(clips.parent / "others", clips.parent / "out", "ase")
    with (
        Dictionary.writing(clips.parent / "out", "ase", "en", body),
        pytest.raises(InputError, match="Another build"),
    ):
        build_dictionary(clips, clips.parent / "out", "ase")
    assert built(clips).glosses() == ["hello", "thank you"]


def test_a_source_without_any_sign_leaves_no_dictionary(tmp_path, rest, capsys):
    rest[[0] * 9].save(tmp_path / "clips" / "idle.npz")
    assert build(tmp_path / "clips") == 2
    assert "idle.npz shows no sign" in capsys.readouterr().err
    assert not (tmp_path / "out" / "dictionary.sqlite").exists()


def test_notation_is_stored_as_written(clips, strokes):
    shutil.copy(STARTER_FILES[0], clips / "letters.yaml")
    build(clips)
    assert len(built(clips).alphabet()) == 26
    assert torch.equal(best_motion(built(clips), "fs-Z").pose_rotvecs, strokes["fs-Z"].pose_rotvecs)


def write_index(folder, rows):
    header = "path,spoken_language,signed_language,start,end,words,glosses,priority\n"
    (folder / "index.csv").write_text(header + "\n".join(rows))


def test_a_lexicon_gives_its_times_words_and_priorities(clips):
    write_index(
        clips,
        [
            "hello.npz,de,gsg,0,0,hallo,GRUSS,1",
            "thank you.npz,de,gsg,400,3000,guten Tag,GRUSS,0",
            "hello.npz,en,ase,0,0,hello,HELLO,0",
        ],
    )
    build_dictionary(clips, clips.parent / "out", "gsg")
    dictionary = built(clips)
    assert dictionary.spoken_language == "de"
    assert [take.source for take in dictionary.takes()] == ["thank you.npz@0.4-3", "hello.npz"]
    assert dictionary.find_word("hallo") == dictionary.find_word("guten tag") == "GRUSS"
    with pytest.raises(InputError, match="holds ase with en, gsg with de"):
        build_dictionary(clips, clips.parent / "other", "bfi")


@pytest.mark.parametrize(
    ("glosses", "alphabet"), [("A ß SCH", {"a", "ß", "sch"}), ("I a you hello we", set())]
)
def test_a_lexicon_of_letters_is_an_alphabet(clips, glosses, alphabet):
    write_index(clips, [f"hello.npz,en,ase,0,0,{gloss},{gloss},0" for gloss in glosses.split()])
    build(clips)
    assert set(built(clips).alphabet()) == alphabet


def test_a_real_lexicon(shared_data, tmp_path):
    report = build_dictionary(shared_data / "pose-files" / "dummy_lexicon", tmp_path / "out", "sgg")
    takes = Dictionary.load(tmp_path / "out").takes()
    assert not report.problems
    assert {take.gloss: take.details["hands"] for take in takes} == {
        "Essen": 2,
        "Kinder": 1,
        "Kleine": 2,
        "Pizza": 2,
    }


@pytest.mark.slow
def test_a_build_survives_twenty_kills(clips, filmed, strokes, body):
    build(clips)
    generator = random.Random(0)
    for number in range(240):
        motion = filmed(generator.choice(sorted(strokes)))[20:-20]
        motion = motion.mirrored() if number % 9 else motion
        if number < 12:
            save_keypoints(clips / f"fitted {number}.npy", motion, body)
        else:
            motion.save(clips / f"sign {number}.npz")
    command = [
        sys.executable,
        "-m",
        "spoken2sign",
        "dictionary",
        "build",
        clips,
        "--sign-language",
        "ase",
        "-o",
    ]
    started = time.monotonic()
    subprocess.run([*command, clips.parent / "unbroken"], check=True)
    seconds, sizes = time.monotonic() - started, set()
    for moment in sorted(generator.uniform(0.1, 0.8) for _ in range(20)):
        with subprocess.Popen([*command, clips.parent / "out"]) as process:
            time.sleep(moment * seconds)
            process.kill()
        assert len(best_motion(built(clips), "hello"))
        sizes.add(len(built(clips).takes()))
    assert len(sizes) > 2, "the kills must fall within the build"
    build(clips)
    resumed, unbroken = built(clips), Dictionary.load(clips.parent / "unbroken")
    for one, other in zip(resumed.takes(), unbroken.takes(), strict=True):
        assert one.source == other.source
        points, wanted = body.keypoints(resumed.motion(one)), body.keypoints(unbroken.motion(other))
        assert torch.allclose(points, wanted, atol=1e-3)
