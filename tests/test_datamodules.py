import json
import os
import pickle

import numpy as np
import pytest
import torch
from lightning.pytorch import Trainer
from PIL import Image
from spoken2sign.datamodules import CslDaily, Folder, MsAsl, Phoenix, Wlasl
from spoken2sign.datamodules.batches import Batches
from toy_corpora import CHINESE, GERMAN, write_phoenix, write_prepared

from spoken2sign.errors import InputError
from spoken2sign.motion import Motion
from spoken2sign.networks.component import Component
from spoken2sign.rendering.video import write_video

KEYPOINTS = np.random.default_rng(0).uniform(20, 200, (4, 133, 3)).astype(np.float32).clip(max=[200, 200, 1])


class Reader(Component):
    def __init__(self, needs):
        super().__init__()
        self.needs, self.seen = needs, []

    def collate(self, samples):
        return None

    def infer(self, batch):
        self.seen += batch.samples
        return [{} for _ in batch.samples]


def loaded(corpus, *needs):
    """The samples as a component gets them."""
    reader = Reader(needs)
    Trainer(accelerator="cpu", logger=False, enable_progress_bar=False).predict(reader, datamodule=corpus)
    return reader.seen


def write_frames(folder, pattern, count=3):
    folder.mkdir(parents=True)
    for number in range(count):
        Image.new("RGB", (6, 8), (number, 0, 0)).save(folder / pattern.format(number))


def test_phoenix_reads_both_layouts_alike(tmp_path):
    tables = Phoenix(str(write_phoenix(tmp_path / "a")))
    pickles = Phoenix(
        str(write_prepared(tmp_path / "b", "phoenix-2014t", [(f"{t} .", g) for t, g in GERMAN]))
    )
    one, other = (
        [(s.name, s.text, s.glosses) for s in corpus.samples("val")] for corpus in (tables, pickles)
    )
    assert one == other
    assert one[0] == ("dev-0", "heute regnet es im norden .", ("HEUTE", "NORD", "IX", "REGEN"))


def test_loader_workers_give_the_same_samples(tmp_path):
    root = str(write_phoenix(tmp_path))
    assert loaded(Phoenix(root, workers=2), "text") == loaded(Phoenix(root), "text") != []


def test_a_component_gets_frames_keypoints_and_motion(tmp_path, capsys):
    write_phoenix(tmp_path)
    write_frames(tmp_path / "PHOENIX-2014-T/features/fullFrame-210x260px/test/test-1", "images{:04}.png")
    named = {f"test/test-{number}": {"keypoints": KEYPOINTS} for number in (1, 2)}
    (tmp_path / "hrnet.pkl").write_bytes(pickle.dumps(named))
    Motion.from_pose(torch.zeros(5, 55, 3), 25).save(tmp_path / "fits/test/test-1.npz")
    corpus = Phoenix(str(tmp_path), str(tmp_path / "hrnet.pkl"), str(tmp_path / "fits"))
    [sample] = loaded(corpus, "text", "keypoints", "frames", "motion")
    assert sample.frames.shape == (3, 8, 6, 3) and sample.frames[:, 0, 0, 0].tolist() == [0, 1, 2]
    np.testing.assert_allclose(sample.keypoints.xy, KEYPOINTS[..., :2])
    assert (sample.keypoints.size, len(sample.motion)) == ((210, 260), 5)
    assert "2 of 4 test samples" in capsys.readouterr().err


def test_csl_daily_reads_its_label_pickle(tmp_path):
    (tmp_path / "sentence_label").mkdir()
    info = [
        {"name": f"S{number}", "label_char": list(text), "label_gloss": gloss.split(), "signer": 4}
        for number, (text, gloss) in enumerate(CHINESE[:2])
    ]
    (tmp_path / "sentence_label/csl2020ct_v2.pkl").write_bytes(pickle.dumps({"info": info}))
    (tmp_path / "sentence_label/split_1.txt").write_text("name|split\nS0|train\nS1|test\n")
    write_frames(tmp_path / "sentence_frames-512x512/S1", "{:06}.jpg")
    [sample] = loaded(CslDaily(str(tmp_path)), "text", "frames")
    assert (sample.text, " ".join(sample.glosses), len(sample.frames)) == (*CHINESE[1], 3)


def test_msasl_cuts_its_span_from_the_whole_video(tmp_path):
    entry = {"label": 1, "start": 5, "end": 10, "start_time": 0.2, "end_time": 0.4, "signer_id": 3}
    entries = [entry | {"url": "www.youtube.com/watch?v=a-B_1"}, entry | {"url": "https://youtu.be/gone"}]
    (tmp_path / "MSASL_test.json").write_text(json.dumps(entries))
    (tmp_path / "MSASL_classes.json").write_text('["hello", "ice cream"]')
    write_video(
        (np.full((16, 16, 3), 10 * n, np.uint8) for n in range(20)), tmp_path / "videos/a-B_1.mp4", 25
    )
    [sample] = loaded(MsAsl(root=str(tmp_path)), "frames")
    assert sample.glosses == ("ice cream",)
    assert sample.frames.float().mean((1, 2, 3)).tolist() == pytest.approx([50, 60, 70, 80, 90], abs=4)


@pytest.mark.parametrize(
    ("corpus", "hint"),
    [
        (Phoenix, "rwth-aachen"),
        (CslDaily, "USTC"),
        (Wlasl, "dxli94"),
        (MsAsl, "MS-ASL.zip"),
        (Folder, "labels.csv"),
    ],
)
def test_missing_data_says_what_to_get(tmp_path, corpus, hint):
    with pytest.raises(InputError, match=hint):
        corpus(root=str(tmp_path / "absent")).samples("train")


def test_text_needs_no_video_and_frames_do(tmp_path):
    corpus = Phoenix(str(write_phoenix(tmp_path)))
    assert len(loaded(corpus, "text")) == 4
    with pytest.raises(InputError, match="All 4 test samples .* have no frames.*Download"):
        loaded(corpus, "frames")


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "csl-daily.train").write_bytes(pickle.dumps([Trap()]))
    with pytest.raises(InputError, match="would run"):
        CslDaily(str(tmp_path)).samples("train")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("content", ['[{"gloss": "a", "inst', '{"a": 1}', '[{"gloss": "a"}]'])
def test_a_damaged_index_is_named(tmp_path, content):
    (tmp_path / "WLASL_v0.3.json").write_text(content)
    with pytest.raises(InputError, match="WLASL_v0.3.json is damaged"):
        Wlasl(root=str(tmp_path)).samples("train")


def test_a_damaged_clip_is_counted_and_left_out(tmp_path, capsys):
    write_frames(tmp_path / "good", "{}.png")
    (tmp_path / "bad.mp4").write_text("<html>This video is gone</html>")
    (tmp_path / "labels.csv").write_text("file,gloss,split\ngood,A,test\nbad.mp4,B,test")
    assert [sample.name for sample in loaded(Folder(root=str(tmp_path)), "frames")] == ["good"]
    assert "1 of 2 test clips cannot be read, such as bad" in capsys.readouterr().err


def test_a_folder_of_single_signs(tmp_path):
    (tmp_path / "clips").mkdir()
    np.save(tmp_path / "clips/ä.npy", KEYPOINTS)
    (tmp_path / "labels.csv").write_text("File;Gloss;Split\nclips\\ä.npy;thank you;Test\n", "utf-8-sig")
    [sample] = loaded(Folder(root=str(tmp_path), size="256x256", fps=50), "keypoints")
    assert (sample.glosses, sample.keypoints.fps) == (("thank you",), 50)


def test_a_folder_without_splits_keeps_takes_together(tmp_path):
    rows = [f"{text},{gloss}" for text, gloss in GERMAN * 2]
    (tmp_path / "mine.csv").write_text("\n".join(["text,gloss", *rows]), "utf-8")
    corpus = Folder(root=str(tmp_path))
    train, val, test = (
        {sample.text for sample in corpus.samples(split)} for split in ("train", "val", "test")
    )
    assert len(train) + len(val) + len(test) == len(train | val | test) == len(GERMAN)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("file,gloss\n../a.mp4,A", {}, "line 2.*outside"),
        ("gloss,split\nA,trian", {}, "line 2.*'trian'"),
        ("gloss,signer\nA,anna", {"held_out": "ben"}, "one of: anna"),
        ("gloss,split\nA,test", {}, "no row in the train split"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, table, options, message):
    (tmp_path / "labels.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        Folder(root=str(tmp_path), **options).samples("train")


@pytest.mark.parametrize("processes", [1, 2, 3, 8])
def test_batches_score_each_sample_once(processes):
    lengths = [5, 1, 9, 3, 3, 7, 2]
    shares = [list(Batches(lengths, 2, False, rank, processes)) for rank in range(processes)]
    assert len({len(share) for share in shares}) == 1
    assert sorted(batch for share in shares for batch in share if batch) == sorted(
        Batches(lengths, 2, False, 0, 1)
    )
    training = [batch for rank in range(processes) for batch in Batches(lengths, 2, True, rank, processes)]
    assert all(training) and {index for batch in training for index in batch} == set(range(7))


def test_training_batches_change_with_the_epoch():
    batches = Batches(range(100), 10, True, 0, 1)
    first = list(batches)
    assert list(batches) == first
    batches.set_epoch(1)
    second = list(batches)
    assert second != first
    resumed = Batches(range(100), 10, True, 0, 1)
    resumed.resume(1, 4)
    assert list(resumed)[:6] == second[4:]


@pytest.mark.parametrize(
    ("corpus", "folder", "sizes"),
    [
        (Phoenix, "phoenix", {"train": 7096, "val": 519, "test": 642}),
        (Phoenix, "phoenix/prepared", {"val": 519}),
        (CslDaily, "csl-daily", {"val": 1077, "test": 1176}),
        (Wlasl, "wlasl", {"train": 14289, "val": 3916, "test": 2878}),
        (MsAsl, "msasl", {"val": 5287, "test": 4172}),
    ],
)
def test_the_real_corpora_have_their_published_sizes(shared_data, corpus, folder, sizes):
    corpus = corpus(root=str(shared_data / folder))
    assert {split: len(corpus.samples(split, ["glosses"])) for split in sizes} == sizes


def test_real_wlasl_counts_its_missing_clips(shared_data, capsys):
    corpus = Wlasl(root=str(shared_data / "wlasl"))
    there = (shared_data / "wlasl/labels.csv").read_text().count(",test\n")
    assert len(corpus.samples("test", ["frames"])) == there > 0
    assert f"{2878 - there:,} of 2,878 test samples" in capsys.readouterr().err


def test_an_edited_wlasl_split_is_read_or_named_and_never_dropped(tmp_path):
    def names(split):
        instances = [{"video_id": "1", "signer_id": 1, "split": split}]
        (tmp_path / "WLASL_v0.3.json").write_text(json.dumps([{"gloss": "book", "instances": instances}]))
        return [sample.name for sample in Wlasl(root=str(tmp_path)).read("train")]

    assert names(" Train") == ["1"]
    with pytest.raises(InputError, match="trian"):
        names("trian")


def test_the_real_dgs_corpus_holds_out_a_recording(shared_data):
    corpus = Folder(root=str(shared_data / "dgs-corpus"), held_out=1413451, size="640x360", fps=50)
    train, val = corpus.samples("train", ["segments"]), loaded(corpus, "keypoints", "segments")
    assert {sample.signer for sample in val} == {"1413451"} != {sample.signer for sample in train}
    assert sum(len(sample.segments) for sample in train + val) == 1865
    assert all(sample.segments[-1][1] <= len(sample.keypoints) for sample in val)
