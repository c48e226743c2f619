import sqlite3
import subprocess
import sys

import pytest
import torch

from spoken2sign.dictionary.store import FILE_NAME, Dictionary, Take
from spoken2sign.errors import InputError
from spoken2sign.motion import Motion


def random_motion(frames=3, seed=0):
    torch.manual_seed(seed)
    shapes = [(frames, 55, 3), (frames, 10), (frames, 3), (10,)]
    return Motion(*map(torch.randn, shapes), fps=29.97)


def put(dictionary, gloss, source, **fields):
    dictionary.put(source, "1", [(Take(gloss, source, **fields), random_motion())])


@pytest.fixture
def dictionary(tmp_path, body):
    with Dictionary.writing(tmp_path, "ase", "en", body) as opened:
        yield opened


@pytest.mark.parametrize("seed", range(3))
def test_a_take_comes_back_exactly(dictionary, tmp_path, seed):
    motion = random_motion(frames=1 + 7 * seed, seed=seed)
    take = Take("A/B $+ 好", "süß/1.mp4", ("a b",), quality=-0.5, confidence=0.25, details={"start": 0.4})
    dictionary.put(take.source, "abc", [(take, motion)])
    loaded = Dictionary.load(tmp_path)
    assert loaded.takes() == [take]
    assert (loaded.sign_language, loaded.spoken_language, loaded.body) == ("ase", "en", "open")
    assert loaded.fingerprints() == {"süß/1.mp4": "abc"}
    torch.testing.assert_close(vars(loaded.motion(loaded.takes()[0])), vars(motion), rtol=0, atol=0)


def test_takes_rank_by_pin_then_confidence_then_quality(dictionary):
    put(dictionary, "GO", "poor", quality=0.1)
    put(dictionary, "GO", "good", quality=0.9)
    put(dictionary, "GO", "sure", quality=0.5)
    good, sure, poor = dictionary.takes("GO")
    assert (good.source, poor.source) == ("good", "poor")
    dictionary.set_confidence(sure, 0.7)
    assert dictionary.takes("GO", limit=1)[0].source == "sure"
    dictionary.choose(good, "pin")
    dictionary.choose(poor, "pin")
    dictionary.choose(sure, "drop")
    ranked = [(take.source, take.choice) for take in dictionary.takes("GO")]
    assert ranked == [("poor", "pin"), ("good", None), ("sure", "drop")]


def test_a_choice_outlives_its_clip(dictionary):
    put(dictionary, "GO", "go.mp4", words=("leave",))
    dictionary.choose(dictionary.takes()[0], "drop")
    dictionary.remove("go.mp4")
    assert dictionary.takes() == []
    put(dictionary, "GO", "go.mp4", words=("leave",))
    assert dictionary.takes()[0].choice == "drop"
    assert dictionary.glosses() == []
    assert dictionary.find_word("leave") is None


def test_words_glosses_and_letters_are_told_apart(dictionary):
    for gloss in ("fs-I", "fs-SCH", "May", "may", "THANK-YOU"):
        put(dictionary, gloss, gloss)
    assert dictionary.find_word("I") is None
    assert dictionary.find_word("fs-I") is None
    put(dictionary, "ME", "me", words=("I",))
    assert [dictionary.find_word(word) for word in ("i", "May", "may")] == ["ME", "May", "may"]
    assert dictionary.find_word("Thank  you") == "THANK-YOU"
    assert dictionary.find_gloss("FS-sch") == "fs-SCH"
    assert dictionary.alphabet() == {"i": "fs-I", "sch": "fs-SCH"}
    assert dictionary.words_from("thank ", limit=1) == ["thank you"]


def test_a_failed_clip_leaves_the_earlier_take(dictionary):
    put(dictionary, "GO", "go.mp4")
    broken = random_motion()
    broken.transl[0, 0] = torch.nan
    with pytest.raises(ValueError, match="NaN"):
        dictionary.put("go.mp4", "2", [(Take("WENT", "go.mp4"), broken)])
    assert dictionary.glosses() == ["GO"]


def test_a_writer_killed_within_a_transaction_loses_nothing(dictionary, tmp_path):
    put(dictionary, "GO", "go.mp4")
    script = (
        "import os, sqlite3, sys; file = sqlite3.connect(sys.argv[1]); file.execute('PRAGMA cache_size = 1');"
        "file.execute('DELETE FROM takes'); file.execute('UPDATE motions SET floats = zeroblob(999999)');"
        "os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / FILE_NAME], check=True)
    assert (tmp_path / f"{FILE_NAME}-journal").exists()
    assert Dictionary.load(tmp_path).glosses() == ["GO"]


@pytest.mark.parametrize("kept", [0, 50, 8192, -4096, -1])
def test_a_cut_off_file_is_named(dictionary, tmp_path, kept):
    put(dictionary, "GO", "go.mp4")
    path = tmp_path / FILE_NAME
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{FILE_NAME} is cut off"):
        Dictionary.load(tmp_path)


def test_a_newer_format_is_refused(dictionary, tmp_path):
    sqlite3.connect(tmp_path / FILE_NAME).execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99, from a newer"):
        Dictionary.load(tmp_path)


def test_writing_refuses_a_second_builder_another_language_and_a_foreign_folder(tmp_path, body):
    def start(folder, language="ase"):
        with Dictionary.writing(folder, language, "en", body):
            pass

    with Dictionary.writing(tmp_path / "asl", "ase", "en", body), pytest.raises(InputError, match="Another"):
        start(tmp_path / "asl")
    with pytest.raises(InputError, match="is ase, not gsg"):
        start(tmp_path / "asl", "gsg")
    with pytest.raises(InputError, match="not a dictionary"):
        start(tmp_path)
