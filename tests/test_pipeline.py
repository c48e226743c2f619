import csv
import json
import shlex
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from filelock import FileLock
from toy_corpora import command

from spoken2sign.backtranslation.network import load_judge
from spoken2sign.cli import main
from spoken2sign.cli.configs import shipped_configs
from spoken2sign.cli.run import layers_of
from spoken2sign.dictionary.store import Dictionary
from spoken2sign.errors import InputError
from spoken2sign.motion import Motion
from spoken2sign.pipeline import paper
from spoken2sign.pipeline.folder import Run
from spoken2sign.pipeline.runner import Runner
from spoken2sign.pipeline.settings import parse_overrides, resolve
from spoken2sign.pipeline.stages import PROTOCOLS, Plan
from spoken2sign.segmentation.segmentor import load_segmentor
from spoken2sign.synthetic import generate_corpus
from spoken2sign.text2gloss.translator import load_translator

PIPELINES = [name for name in shipped_configs() if name.startswith("pipeline/")]
TINY = [
    *("--config=pipeline/small", "--sign_language=ase", "--data.size=512x512", "--trainer.max_epochs=2"),
    *("--trainer.accelerator=cpu", "--backtranslation.model.search.longest=4", "--paper.corpus=phoenix"),
    *("--text2gloss.model.backbone.d_model=32", "--text2gloss.model.search.longest=3"),
    "--judge_decoder.model.search.longest=4",
]
JUDGED = [*PROTOCOLS, "report"]


def plan_of(folder, configs, *overrides):
    layers = [layer for name in configs for layer in layers_of(name)]
    return Plan(resolve(layers, parse_overrides(overrides)), folder, layers_of)


class Rehearsal:
    """The real plan and runner, with commands that only leave their stage's output."""

    def __init__(self, folder):
        self.root, self.folder, self.config = folder / "corpus", folder / "run", "pipeline/small"
        self.root.mkdir()
        (self.root / "sentences.csv").write_text("one")

    def runner(self, *overrides, fail_in=None):
        given = (f"--data.root={self.root}", "--sign_language=ase", *overrides)
        plan, self.ran = plan_of(self.folder, [str(self.config)], *given), []

        def execute(words, log):
            self.ran.append(log.stem)
            output = plan.stages[log.stem].output
            output = output if output.suffix else output / "file"
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_text(shlex.join(words))
            if log.stem == fail_in:
                raise KeyboardInterrupt
            return 0.0

        return Runner(plan, execute, lambda line: None)

    def __call__(self, *overrides, only=None, fail_in=None):
        self.runner(*overrides, fail_in=fail_in).run(only)
        return set(self.ran)


@pytest.fixture
def rehearse(tmp_path):
    return Rehearsal(tmp_path)


def test_only_a_changed_stage_and_those_after_it_run_again(rehearse):
    assert len(rehearse()) == 19 and rehearse() == set()
    assert rehearse("--trainer.devices=2", "--segmentor.data.workers=3") == set()
    change = "--connector.trainer.max_epochs=3"
    foreseen = {name for name, state in rehearse.runner(change).states().items() if state}
    assert (
        foreseen
        == rehearse(change)
        == {"connector", "signing", "random_signs", "translated", "floor", "report"}
    )
    assert rehearse() == {"report"}  # the earlier results come back
    assert rehearse("--judge_decoder.model.label_smoothing=0") == {
        "judge_decoder",
        "backtranslation",
        *JUDGED,
    }


def test_the_content_of_inputs_decides_and_not_their_place_or_time(rehearse, tmp_path):
    everything = rehearse()
    (rehearse.root / "sentences.csv").write_text("one")
    rehearse.root = rehearse.root.rename(tmp_path / "moved corpus")
    rehearse.folder = rehearse.folder.rename(tmp_path / "moved run")
    assert rehearse() == set()
    (rehearse.root / "sentences.csv").write_text("two")
    assert rehearse() == everything


def test_an_edited_config_file_or_output_is_noticed(rehearse, tmp_path):
    config = tmp_path / "mine.yaml"
    config.write_text("extends: backtranslation/small\n")
    rehearse(option := f"--backtranslation.config={config}")
    config.write_text("extends: backtranslation/small\nseed_everything: 1\n")
    assert rehearse(option) == {"backtranslation", *JUDGED}
    (rehearse.folder / "dictionary/file").write_text("a take was pinned")
    assert rehearse(option) == {"signing", "random_signs", "translated", "floor", "report"}
    (rehearse.folder / "ceiling/scores.json").unlink()
    assert "ceiling" in rehearse(option)


def test_a_stopped_stage_keeps_its_work_unless_its_settings_change(rehearse):
    for overrides, is_kept in (((), True), (("--fitting.model.weights.smooth=0",), False)):
        shutil.rmtree(rehearse.folder, ignore_errors=True)
        with pytest.raises(KeyboardInterrupt):
            rehearse(fail_in="fitting")
        with pytest.raises(InputError, match="has not finished"):
            Run.load(rehearse.folder).output("fitting")
        (rehearse.folder / "fitting/begun").touch()
        ran = rehearse(*overrides)
        assert "fitting" in ran and "segmentor" not in ran
        assert (rehearse.folder / "fitting/begun").exists() == is_kept


def test_a_supplied_output_replaces_its_stage_and_what_only_that_needs(rehearse, tmp_path):
    (cuts := tmp_path / "cuts.csv").write_text("one")
    assert not {"segmentor", "cutting"} & rehearse(option := f"--cutting.use={cuts}")
    assert f"--boundaries={cuts}" in (rehearse.folder / "takes/file").read_text()
    cuts.write_text("two")
    assert "takes" in (ran := rehearse(option)) and "fitting" not in ran
    assert "retriever" not in rehearse.runner("--retriever=null").plan.stages


def test_one_stage_runs_alone_once_its_inputs_are_there(rehearse):
    with pytest.raises(InputError, match="needs keypoints"):
        rehearse(only="fitting")
    assert rehearse(only="keypoints") == {"keypoints"}
    with FileLock(rehearse.folder / ".locks/segmentor"):
        assert rehearse(only="fitting") == {"fitting"}
        with pytest.raises(InputError, match="Another run"):
            rehearse()


def test_a_dry_run_of_the_demo_writes_nothing_and_says_synthetic(tmp_path, capsys):
    assert main(["run", "--config", "pipeline/demo", "-o", tmp_path / "out", "--dry-run"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) > 40 and all("synthetic" in line for line in lines) and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--config=pipeline/phoenix"], "Add --data.root"),
        (["--segmentr.use=x"], "Write segmentor"),
        (["--segmentor=x.ckpt"], "--segmentor.use x.ckpt"),
        (["--segmentor.use=nowhere"], "nothing at nowhere"),
        (["--segmentor.config=absent"], "no config absent"),
        (["--stage=fiting"], "fitting"),
        (["--data.root"], "not a setting with a value"),
        (["--judge_decoder.model.pretrained=@backtranslation"], "its own output"),
        (["--data.root=/"], "inside /"),
        (["-o", __file__.rpartition("/")[0]], "Name a new or empty folder"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, capsys, options, message):
    assert main(["run", "--config=pipeline/demo", "-o", tmp_path / "out", *options]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def shipped_plan(name, folder):
    configs = ["pipeline/phoenix", name] if "ablations" in name else [name]
    given = [] if name == "pipeline/demo" else ["--data.root=corpus", "--sign_language=gsg"]
    return plan_of(folder, configs, *given)


@pytest.mark.parametrize("name", PIPELINES)
def test_each_shipped_pipeline_has_a_row_in_the_paper(name, tmp_path):
    plan = shipped_plan(name, tmp_path)
    corpus, setting = plan.settings.get("paper.corpus"), plan.settings.get("paper.setting", paper.FRONTAL)
    if corpus in ("wlasl", "msasl") or name.endswith("connector"):
        assert set(paper.COMPONENTS[corpus]) <= set(plan.stages)
    else:
        assert set(PROTOCOLS) <= set(plan.stages) and setting in paper.BACK_TRANSLATION[corpus or "phoenix"]


@pytest.mark.slow
def test_every_shipped_command_is_one_that_its_verb_accepts(tmp_path, capsys):
    plans = [shipped_plan(name, tmp_path) for name in PIPELINES]
    commands = {tuple(one[1:]) for plan in plans for stage in plan.stages.values() for one in stage.commands}
    for arguments in sorted(one for one in commands if one[0] in ("fit", "predict")):
        with pytest.raises(SystemExit, match="0"):
            pytest.fail(f"{main([*arguments, '--print_config'])}: {capsys.readouterr().err}")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Every val and test sentence has a word and a gloss that no train sentence has."""
    root = generate_corpus(tmp_path_factory.mktemp("pipeline") / "corpus", sentences=20, signers=2)
    (root / "segments.csv").unlink()
    header, *rows = csv.reader((root / "sentences.csv").read_text().splitlines())
    for row in rows:
        row[2:4] = row[2:4] if row[4] == "train" else (f"{row[2]} LEAKED", f"leaked {row[3]}")
    (root / "sentences.csv").write_text("\n".join(map(",".join, [header, *rows])))
    return root


@pytest.fixture(scope="module")
def run(corpus):
    assert main(["run", *TINY, f"--data.root={corpus}", "-o", folder := corpus.parent / "run"]) == 0
    return folder


def test_a_run_reports_every_protocol_beside_the_paper(run):
    report, page = json.loads((run / "report.json").read_text()), (run / "report.md").read_text()
    assert report["synthetic"] and report["split"] == "test" and "The corpus is synthetic" in page
    assert all(0 <= report[name]["bleu4"] <= 100 and report[name]["sentences"] == 2 for name in PROTOCOLS)
    assert report["ceiling"]["travel_ratio"] == report["refitted"]["duration_ratio"] == 1
    assert report["refitted"]["travel_ratio"] == pytest.approx(1, abs=0.25)
    assert f"| translated | test | bleu4 | {report['translated']['bleu4']:.2f} | 25.46 |" in page
    assert {"protocols.png", "training.png", "translated-1.mp4"} <= {
        path.name for path in run.glob("report/*")
    }


def test_the_dictionary_and_the_models_know_the_train_split_only(run, corpus):
    rows = csv.DictReader((corpus / "sentences.csv").read_text().splitlines())
    train = {f"{row['name']}.npz" for row in rows if row["split"] == "train"}
    assert {take.source for take in Dictionary.load(run / "dictionary").takes()} == train
    output = Run.load(run).required
    judge, lexicon = (
        load_judge(output("backtranslation")),
        load_translator(output("text2gloss")).network.lexicon,
    )
    known = [judge.recogniser.glosses, judge.writer.tokens.pieces, judge.writer.tokens.glosses]
    known += [lexicon.words, lexicon.glosses, load_segmentor(output("segmentor")).network.glosses]
    assert all("want" in str(names).lower() and "leaked" not in str(names).lower() for names in known)


def test_a_run_s_folder_serves_translate_and_evaluate(run):
    signs = command("translate", "i want water", "--run", run, "--json")["signs"]
    assert {sign["gloss"] for sign in signs} <= set(Dictionary.load(run / "dictionary").glosses())
    scores = command("evaluate", run / "signing/motion", "--run", run)
    assert scores["test"] == json.loads((run / "report.json").read_text())["translated"]


def test_a_stage_s_refusal_reaches_the_user(tmp_path, capsys):
    assert main(["run", *TINY, f"--data.root={tmp_path / 'nowhere'}", "-o", tmp_path / "out"]) == 2
    assert "In the stage keypoints: There is no CSV table" in capsys.readouterr().err


def weights(folder):
    return {path.parts[-3]: torch.load(path)["state_dict"] for path in folder.glob("*/checkpoints/last.ckpt")}


@pytest.mark.slow
def test_other_val_and_test_data_change_no_weight(run, corpus, tmp_path):
    other = shutil.copytree(corpus, tmp_path / "corpus")
    clips = dict(np.load(other / "keypoints.npz"))
    np.savez(
        other / "keypoints.npz",
        **{name: clip[::-1] if name[-1] in "89" else clip for name, clip in clips.items()},
    )
    table = other / "sentences.csv"
    table.write_text(table.read_text().replace("leaked", "other").replace("LEAKED", "WATER"))
    assert main(["run", *TINY, f"--data.root={other}", "-o", tmp_path / "run"]) == 0
    assert len(weights(run)) == 7
    torch.testing.assert_close(weights(tmp_path / "run"), weights(run), rtol=0, atol=0)


@pytest.mark.slow
def test_evaluate_trains_a_judge_on_another_system_s_files(run, tmp_path):
    files = shutil.copytree(run / "fitting/motion", tmp_path / "theirs")
    for path in files.glob("*.npz"):
        Motion.load(path)[3:].save(path)
    scores = command("evaluate", files, "--run", run, "--train", "-o", tmp_path / "out")
    assert scores["test"]["missing"] == 0
    ours, theirs = (
        weights(folder)["backtranslation"]["network.recogniser.encoder.merge.weight"]
        for folder in (run, tmp_path / "out/judge")
    )
    assert not torch.equal(ours, theirs)


@pytest.mark.slow
def test_killed_in_every_stage_a_run_reaches_the_same_result(run, corpus, tmp_path):
    folder = tmp_path / "run"
    arguments = [sys.executable, "-m", "spoken2sign", "run", *TINY, f"--data.root={corpus}", "-o", folder]
    for stage in Run.load(run).outputs:
        # As soon as it has something to show: a first checkpoint, a first fit, a first picture.
        work = "checkpoints/last.ckpt" if (run / stage / "checkpoints").exists() else "**/[!.]*.*"
        work = "motion/[!.]*.npz" if (run / stage / "motion").exists() else work
        with subprocess.Popen(arguments) as process:
            while not any((folder / stage).glob(work)):
                assert process.poll() is None
                time.sleep(0.005)
            process.kill()
    subprocess.run(arguments, check=True)
    torch.testing.assert_close(weights(folder), weights(run), rtol=0, atol=0)
    for name in ("report.json", "report.md", *(f"{protocol}/test.jsonl" for protocol in PROTOCOLS)):
        assert (folder / name).read_text() == (run / name).read_text()
