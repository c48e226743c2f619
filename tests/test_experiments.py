import csv
import importlib
import json
import math
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
import yaml
from lightning.pytorch import Callback
from toy_corpora import (
    CHINESE,
    GERMAN,
    QUICK,
    command,
    quick,
    write_dictionary,
    write_folder,
    write_mbart,
    write_phoenix,
    write_prepared,
)

from spoken2sign.cli import main
from spoken2sign.cli.configs import find_config, read_config, shipped_configs
from spoken2sign.cli.experiment import ExperimentCLI
from spoken2sign.cli.sweep import flags, next_settings, read_sweep

SHORT = ("--trainer.max_epochs=3", "--trainer.check_val_every_n_epoch=1")
PROGRAM = (sys.executable, "-m", "spoken2sign")
TOY_DATA = {"segmentation": "toy_sentences", "backtranslation": "toy_runs"}
TOY_DATA |= dict.fromkeys(("retrieval", "connector"), "toy_signs")


class Interrupt(Callback):
    """Stops a run in the middle of its second epoch, once."""

    def on_train_batch_end(self, trainer, *_):
        if trainer.global_step == 8 and os.environ.pop("INTERRUPT", None):
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    write_phoenix(root / "phoenix")
    write_prepared(root / "csl-daily", "csl-daily", CHINESE)
    write_folder(root / "corpus")
    write_mbart(root / "mbart")
    return root


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    command(*quick("fit", data / "phoenix", folder, *SHORT))
    return folder


def weights(folder):
    return torch.load(folder / "checkpoints/last.ckpt")["state_dict"]


def logged(folder, metric):
    rows = csv.DictReader((folder / "metrics.csv").read_text().splitlines())
    return [float(row[metric]) for row in rows if row[metric]]


def write_standing_signer(path):
    from spoken2sign.keypoints.record import ELBOWS, EYES, NOSE, SHOULDERS, WRISTS

    points = np.zeros((3, 133, 3), np.float32)
    points[:, NOSE] = 128, 60, 1
    for pair, (out, down) in {
        EYES: (8, 52),
        SHOULDERS: (45, 110),
        ELBOWS: (58, 175),
        WRISTS: (35, 150),
    }.items():
        points[:, list(pair)] = (128 + out, down, 1), (128 - out, down, 1)
    path.parent.mkdir(exist_ok=True)
    np.save(path, points)


@pytest.mark.parametrize("name", [name for name in shipped_configs() if not name.startswith("pipeline/")])
def test_every_config_runs_a_step(name, data, tmp_path, monkeypatch, body):
    """A pipeline's config only names these, and has a test of its own."""
    monkeypatch.setenv("SPOKEN2SIGN_DATA", str(data))
    kind, folder = name.partition("/")[0], f"--trainer.default_root_dir={tmp_path / 'out'}"
    if kind == "fitting":
        write_standing_signer(tmp_path / "clips/one.npy")
        assert main(["predict", "--config", name, f"--data.root={tmp_path / 'clips'}", folder]) == 0
        assert (tmp_path / "out/one.npz").is_file()
        return
    arguments = ["fit", "--config", name]
    if kind == "sweeps":
        sweep = read_sweep(find_config(name))
        arguments = [*sweep["command"][:-1], *flags(next_settings(sweep, []))]
    elif kind != "text2gloss":
        arguments += importlib.import_module(TOY_DATA[kind]).step_arguments(name, tmp_path, body)
    elif name.endswith(("mbart", "flan_t5")):
        arguments += [f"--model.pretrained={data / 'mbart'}", '--model.backbone={"dropout": 0.1}']
    result = command(*arguments, folder, "--trainer.fast_dev_run=1", "--trainer.devices=1")
    scores = [value for key, value in result.items() if key.startswith("val/")]
    assert scores and all(0 <= score < math.inf for score in scores)


def test_a_null_reaches_a_nested_class():
    options = ["--config=retrieval/wlasl", "--data.root=.", "--model.encoder.weights=null"]
    assert (
        ExperimentCLI("fit", options).settings["model"]["init_args"]["encoder"]["init_args"]["weights"]
        is None
    )


def test_a_run_logs_and_its_saved_config_repeats_it(run, tmp_path):
    assert len(logged(run, "val/bleu4")) == 3
    assert (
        yaml.safe_load((run / "config.yaml").read_text())["model"]["init_args"]["backbone"]["d_model"] == 32
    )
    command("fit", "--config", run / "config.yaml", f"--trainer.default_root_dir={tmp_path}")
    torch.testing.assert_close(weights(tmp_path), weights(run), rtol=0, atol=0)


@pytest.mark.parametrize("limit", ["max_epochs=1", "max_steps=8", "max_time=00:00:00:01"])
def test_a_run_that_is_cut_short_still_validates(data, tmp_path, limit):
    endless = ("--trainer.max_epochs=9999", "--trainer.check_val_every_n_epoch=9999")
    result = command(*quick("fit", data / "phoenix", tmp_path, *endless, f"--trainer.{limit}"))
    assert len(logged(tmp_path, "val/bleu4")) == 1 and result["checkpoint"].endswith("best.ckpt")


def test_an_interrupted_run_resumes_to_the_same_weights(run, data, tmp_path, monkeypatch):
    monkeypatch.setenv("INTERRUPT", "1")
    arguments = quick("fit", data / "phoenix", tmp_path, *SHORT, f"--trainer.callbacks+={__name__}.Interrupt")
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(SystemExit):
        main(arguments)
    signal.signal(signal.SIGINT, handler)
    assert len(logged(tmp_path, "val/wer")) == 1
    command(*arguments)
    assert logged(tmp_path, "val/wer") == logged(run, "val/wer")
    torch.testing.assert_close(weights(tmp_path), weights(run), rtol=0, atol=0)


def test_two_processes_score_as_one_does(run, data, tmp_path):
    # Seven sentences in three batches.
    options = (f"--ckpt_path={run / 'checkpoints/last.ckpt'}", "--data.batch_size=3")
    one = command(*quick("validate", data / "phoenix", tmp_path / "1", *options))
    arguments = quick("validate", data / "phoenix", tmp_path / "2", *options, "--trainer.devices=2")
    two = json.loads(subprocess.run([*PROGRAM, *arguments], stdout=subprocess.PIPE, check=True).stdout)
    assert one["val/rouge_l"] > 0 and one | {"folder": ""} == two | {"folder": ""}
    rows = [(tmp_path / count / "predictions/val.jsonl").read_text("utf-8") for count in "12"]
    assert rows[0] == rows[1] and rows[0].count("\n") == 7


@pytest.mark.parametrize(
    ("verb", "options", "message"),
    [
        ("fit", ["--config=text2gloss/absent"], "text2gloss/phoenix_small"),
        ("fit", ["--model.consistensy=1"], "consistensy"),
        ("fit", ["--model.backbone.d_modle=1"], "d_modle"),
        ("fit", ["--model.backbone.d_model=30"], "divisible"),
        ("fit", ["--data.batch_size=many"], "batch_size"),
        ("fit", ["--data.root=nowhere"], "Download phoenix"),
        ("fit", ["--model.pretrained=./nowhere"], "--model.pretrained"),
        ("fit", ["--model.dictionary=nowhere"], "nowhere"),
        ("test", [], "no checkpoint"),
        ("test", [f"--ckpt_path={__file__}"], "not a checkpoint"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(data, tmp_path, capsys, verb, options, message):
    assert main(quick(verb, data / "phoenix", tmp_path / "out", *options)) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_another_run_s_folder_is_not_overwritten(run, data, capsys):
    assert main(quick("fit", data / "phoenix", run, *SHORT, "--model.consistency=3")) == 2
    assert "another model.consistency" in capsys.readouterr().err


def test_wandb_gets_metrics_tables_and_videos_offline(data, tmp_path, body):
    glosses = {name for _, gloss in GERMAN for name in gloss.split()}
    options = ("--wandb", f"--model.dictionary={write_dictionary(tmp_path / 'signs', body, glosses)}")
    short = ("--trainer.max_epochs=1", "--trainer.check_val_every_n_epoch=1", "--model.search.longest=1")
    command(*quick("fit", data / "phoenix", tmp_path / "run", *options, *short))
    [offline] = (tmp_path / "run/wandb").glob("offline-run-*")
    assert b"val/bleu4" in next(offline.glob("*.wandb")).read_bytes()
    table = json.loads(next(offline.rglob("*.table.json")).read_bytes())
    assert table["columns"] == ["name", "text", "reference", "glosses", "unseen"] and len(table["data"]) == 7
    assert list(offline.rglob("*.mp4"))


def write_sweep(path, **changes):
    sweep = read_config(find_config("sweeps/text2gloss_phoenix"))
    grid = {"method": "grid", "metric": {"name": "val/wer", "goal": "minimize"}}
    grid["parameters"] = {"model.noise.words": {"values": [0.0, 0.9]}}
    path.write_text(yaml.safe_dump(sweep | grid | changes))
    return path


@pytest.mark.slow
def test_a_sweep_runs_locally_and_goes_on_where_it_stopped(data, tmp_path):
    arguments = ["sweep", write_sweep(tmp_path / "sweep.yaml"), "-o", tmp_path / "out"]
    arguments += [f"--data.root={data / 'phoenix'}", *QUICK, *SHORT]
    [first] = command(*arguments, "--count=1")["trials"]
    result = command(*arguments)
    assert [trial["settings"] for trial in result["trials"]] == [
        {"model.noise.words": share} for share in (0, 0.9)
    ]
    assert result["trials"][0] == first and len(logged(tmp_path / "out/trial-1", "val/wer")) == 3
    assert result["best"]["score"] == min(min(logged(tmp_path / f"out/trial-{n}", "val/wer")) for n in (1, 2))
    assert "words: 0.9" in (tmp_path / "out/trial-2/config.yaml").read_text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "gird"}, "not a W&B sweep"),
        ({"command": ["echo", "${args}"]}, "lists spoken2sign"),
        ({}, "other files"),
    ],
)
def test_a_bad_sweep_is_refused(tmp_path, capsys, changes, message):
    assert main(["sweep", write_sweep(tmp_path / "sweep.yaml", **changes), "-o", tmp_path]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_two_processes_train_even_with_too_few_batches_to_score(data, tmp_path, capfd):
    assert main(quick("fit", data / "phoenix", tmp_path, *SHORT, "--trainer.devices=2")) == 0
    trained = json.loads(capfd.readouterr().out)
    alone = command(*quick("validate", data / "phoenix", tmp_path, "--ckpt_path=last"))
    assert alone["val/wer"] == trained["val/wer"]


@pytest.mark.slow
def test_a_requeued_slurm_job_goes_on(data, tmp_path):
    (tmp_path / "scontrol").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/requeued\n')
    (tmp_path / "scontrol").chmod(0o755)
    slurm = {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "1", "SLURM_JOB_NAME": "fit", "SLURM_PROCID": "0"}
    slurm |= {"SLURM_LOCALID": "0", "SLURM_NODEID": "0", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    folder = tmp_path / "run"
    arguments = [*PROGRAM, *quick("fit", data / "phoenix", folder, "--trainer.max_epochs=40")]
    with subprocess.Popen(arguments, env=os.environ | slurm) as job:
        for path, then in (
            (folder / "checkpoints/best.ckpt", signal.SIGUSR1),
            (tmp_path / "requeued", signal.SIGKILL),
        ):
            while not (path.exists() and path.stat().st_size):
                assert job.poll() is None
                time.sleep(0.01)
            job.send_signal(then)
    assert (tmp_path / "requeued").read_text() == "requeue 7\n"
    assert torch.load(folder / "hpc_ckpt_1.ckpt")["epoch"] >= 4
    subprocess.run(arguments, env=os.environ | slurm | {"SLURM_RESTART_COUNT": "1"}, check=True)
    assert torch.load(folder / "checkpoints/last.ckpt")["epoch"] == 39
    assert len(logged(folder, "val/wer")) in (8, 9)  # the signal may fall within a validation
