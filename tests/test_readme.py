"""The README's commands run as they are written, and the manual's links lead somewhere."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import av
import pytest
from toy_corpora import write_phoenix

from spoken2sign import Dictionary, Look, translate
from spoken2sign.cli import main

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
# Whole trainings are too slow here. test_pipeline.py and test_text2gloss.py run small ones.
SHORTENED = {"fit": ["--trainer.max_epochs=1", "--trainer.accelerator=cpu"], "run": ["--stage=corpus"]}


def frame_count(path):
    with av.open(path) as video:
        return sum(1 for _ in video.decode(video=0))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(not find_spec("openvino"), reason="needs the video extra")
def test_the_commands_run():
    translate("Thank you").save("videos/thank you.mp4", look=Look(size=256, captions=False))
    write_phoenix(Path("PHOENIX"))
    for line in re.findall(r"^spoken2sign (.+)", README, re.MULTILINE):
        arguments = shlex.split(line)
        assert main([*arguments, *SHORTENED.get(arguments[0], ())]) == 0, line
    assert frame_count("hello.mp4") > 50
    assert list(Dictionary.load("asl").glosses()) == ["thank you"]
    assert Path("thanks.html").is_file()
    assert list(Path("runs").glob("*/checkpoints/best.ckpt"))
    assert Path("runs/demo/corpus/sentences.csv").is_file()


def test_the_python_runs():
    exec(re.search(r"```python\n(.+?)```", README, re.DOTALL)[1], {})
    assert frame_count("where.mp4") > 25


def test_the_demo_signs_its_sentence():
    [line] = re.findall(r"\$\(BIN\)/spoken2sign (translate .+)", (ROOT / "Makefile").read_text())
    assert main(shlex.split(line)) == 0
    assert frame_count("demo.mp4") > 100


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_a_page_and_its_heading(page):
    for target, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.is_file(), target
        if heading:
            titles = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
