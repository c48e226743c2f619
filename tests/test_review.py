import base64
import io
import re
import shlex
import shutil

import numpy as np
import pytest
from PIL import Image
from test_footage import write_clip

from spoken2sign.cli import main
from spoken2sign.dictionary.build import SOURCE_NOTE
from spoken2sign.dictionary.store import Dictionary, Take
from spoken2sign.notation import starter_signs

ODD = "-<b>it's $HOME</b>"


@pytest.fixture
def folder(tmp_path, body, monkeypatch):
    """Two takes of one sign, the worse from a red video, and one with an odd name."""
    monkeypatch.chdir(tmp_path)
    motion = starter_signs(body)[0].motion
    (tmp_path / "clips").mkdir()
    write_clip(tmp_path / "clips" / "bad.mp4", [np.full((64, 64, 3), (255, 0, 0), np.uint8)] * len(motion))
    filmed = {"file": "bad.mp4", "centre": [32, 32], "shoulder_width": 16, "stroke": [0, len(motion)]}
    filmed |= {"mirrored": False, "span": None, "size": None, "fps": None}
    takes = [
        Take("a", "good.mp4", quality=0.9),
        Take("a", "bad.mp4", quality=0.2, details=filmed),
        Take(ODD, ODD, quality=0.5),
    ]
    with Dictionary.writing("my signs", "ase", "en", body) as dictionary:
        dictionary.set_note(SOURCE_NOTE, "../clips")
        for take in takes:
            dictionary.put(take.source, "", [(take, motion)])
    return tmp_path / "my signs"


def choices(folder):
    return {take.source: take.choice for take in Dictionary.load(folder).takes() if take.choice}


def test_the_worst_take_comes_first_with_its_source(folder):
    assert main(["dictionary", "review", folder, "-o", "page.html"]) == 0
    page = (folder.parent / "page.html").read_text()
    assert page.index("bad.mp4") < page.index("$HOME") < page.index("good.mp4")
    assert str(folder.parent) not in page
    worst, _, best = (
        np.array(Image.open(io.BytesIO(base64.b64decode(data)))) for data in re.findall('base64,(.*?)"', page)
    )
    assert np.allclose(worst[80, 80], (255, 0, 0), atol=10)
    assert len(worst) * 2 == len(best) * 3  # no row for a recording that is not there


def test_the_pages_buttons_write_commands_that_work(folder):
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    main(["dictionary", "review", "my signs", "-o", "page.html"])
    with playwright.sync_playwright() as browsers:
        page = browsers.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((folder.parent / "page.html").as_uri())
        assert page.locator("h2").all_text_contents() == ["a", ODD, "a"]
        for number, choice in [(2, "pin"), (0, "pin"), (1, "drop")]:
            page.locator(f"[value={choice}]").nth(number).click()
        commands = page.locator("pre").text_content().splitlines()
    assert [main(shlex.split(command)[1:]) for command in commands] == [0, 0]
    assert choices(folder) == {"bad.mp4": "pin", ODD: "drop"}


def test_choices_are_made_and_undone_together(folder, capsys):
    assert main(["dictionary", "drop", folder, "good.mp4", "bda.mp4"]) == 2
    assert "Did you mean bad.mp4" in capsys.readouterr().err
    assert main(["dictionary", "drop", folder, "a"]) == 2
    assert choices(folder) == {}
    main(["dictionary", "drop", folder, "good.mp4", "bad.mp4"])
    assert Dictionary.load(folder).find_word("a") is None
    main(["dictionary", "restore", folder, "bad.mp4"])
    assert choices(folder) == {"good.mp4": "drop"}


def test_info_without_a_folder_lists_the_built_in_signs(capsys):
    assert main(["dictionary", "info"]) == 0
    assert "a, b, c, d" in capsys.readouterr().out
