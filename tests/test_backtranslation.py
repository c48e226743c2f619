import json
import shutil

import numpy as np
import pytest
import torch
from toy_corpora import GERMAN, command, write_mbart
from toy_runs import THIN, data, parts, toy_corpus, trained

from spoken2sign.backtranslation.evaluation import summary
from spoken2sign.backtranslation.glosses import load_writer
from spoken2sign.backtranslation.movement import hand_travel
from spoken2sign.backtranslation.network import collapsed, load_judge
from spoken2sign.backtranslation.writer import END, LANGUAGE, PAD, Tokens, Writer
from spoken2sign.cli import main
from spoken2sign.keypoints.clips import find_clips
from spoken2sign.keypoints.record import SHOULDERS, WRISTS, Keypoints
from spoken2sign.segmentation.segmentor import load_segmentor
from spoken2sign.text2gloss.pretrained import load_pretrained
from spoken2sign.text2gloss.search import Search


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.getbasetemp()


@pytest.fixture(scope="module")
def corpus(home, body):
    return toy_corpus(home, body)


@pytest.fixture(scope="module")
def judge(home, body):
    return trained(home, body, "small", *parts(home, body), "--model.search.longest=4")


def test_a_pruned_mbart_computes_what_the_whole_one_does(tmp_path):
    name, texts = str(write_mbart(tmp_path)), [text for text, _ in GERMAN]
    writer = Writer.pretrained(name, {}, "de_DE", "de", texts, ["HEUTE"]).eval()
    whole, tokenizer, _ = load_pretrained(name, {}, "de_DE")
    assert "zebra" not in writer.tokens.text(range(len(writer.tokens.pieces)))
    assert writer.tokens.text(writer.tokens.text_ids(texts)[0].tolist()) == texts[0]

    rows = [tokenizer.get_vocab()["de_DE"], tokenizer.pad_token_id, tokenizer.eos_token_id]
    rows = torch.tensor([*rows, tokenizer.unk_token_id, *map(int, writer.tokens.pieces[4:])])
    target = writer.tokens.text_ids(texts[:1])
    written = torch.cat([torch.tensor([[LANGUAGE]]), target[:, :-1]], 1)
    source = tokenizer("heute", return_tensors="pt").input_ids
    logits = whole(input_ids=source, decoder_input_ids=rows[written]).logits[0][:, rows]
    loss = writer.loss(writer.glosses[None, 1:], torch.tensor([1]), target, 0.0)
    torch.testing.assert_close(loss, torch.nn.functional.cross_entropy(logits, target[0], reduction="sum"))


def test_chinese_is_written_by_character():
    tokens = Tokens.learn("zh", ["我去学校。", "你好"], [])
    ids = tokens.text_ids(["你去学校。", "你好"])
    assert [tokens.text(row) for row in ids.tolist()] == ["你去学校。", "你好"]
    assert ids[1, 2:4].tolist() == [END, PAD]


def test_collapsing_merges_repeats_and_drops_blanks_and_padding():
    labels = torch.tensor([[0, 2, 2, 0, 2, 3], [4, 0, 5, 5, 5, 5], [0, 0, 0, 0, 0, 0]])
    means, lengths = collapsed(torch.arange(6.0).expand(3, 6)[..., None], labels, torch.tensor([6, 4, 6]))
    assert lengths.tolist() == [3, 2, 0]
    assert means[..., 0].tolist() == [[1.5, 4, 5], [0, 2.5, 0], [0, 0, 0]]


@pytest.mark.parametrize(("fps", "scale"), [(25, 100), (50, 37)])
def test_hand_travel_is_in_shoulder_widths_and_ignores_jitter(fps, scale):
    xy = np.zeros((4 * fps, 133, 2))
    xy[:, SHOULDERS[0], 0] = 1
    xy[:, WRISTS[1], 1] = np.linspace(0, 3, len(xy))
    xy[:, WRISTS[1]] += np.random.default_rng(0).normal(0, 0.02, (len(xy), 2))
    assert hand_travel(Keypoints(xy * scale, np.ones(xy.shape[:2]), (9, 9), fps)) == pytest.approx(3, 0.05)


def test_a_sentence_that_is_left_out_lowers_the_score():
    extent = {"seconds": 2, "travel": 3}
    right = {"reference": "a b c d e", "text": "a b c d e", "real": {"seconds": 1, "travel": 6}} | extent
    scores = summary([right, {"reference": "f g h i j", "text": "", "real": extent}], "en")
    assert (scores["bleu4"], scores["rouge_l"], scores["missing"]) == (36.79, 50, 1)
    assert (scores["duration_ratio"], scores["travel_ratio"]) == (2, 0.5)


def test_the_decoder_learns_word_order_from_glosses(home, body):
    writer = load_writer(trained(home, body, "small_decoder", "--trainer.max_epochs=60")).eval()
    rows = [line.split(",") for line in (toy_corpus(home, body) / "sentences.csv").read_text().splitlines()]

    for _, _, glosses, text, _ in rows[1:5]:
        ids = writer.tokens.gloss_ids(glosses.split())
        assert writer.write(writer.glosses[ids][None], torch.tensor([len(ids)]), Search()) == [text]


def test_a_clip_is_read_alike_in_any_batch(judge, corpus):
    judge, clips = load_judge(judge), [[clip.keypoints()] for clip in find_clips(corpus / "keypoints.npz")]
    clips.sort(key=lambda views: len(views[0]))
    alone, together = (judge(judge.inputs(some))[0] for some in (clips[:1], [clips[0], clips[-1]]))
    torch.testing.assert_close(alone.features[0], together.features[0, : alone.lengths[0]], atol=1e-4, rtol=0)


def test_both_views_train_on_a_frozen_backbone(home, body, corpus, capsys):
    views = "--model.views.angles=[0, 60]"
    both = ("--model.encoder.streams=[heatmaps, heatmaps]", "--model.losses.auxiliary=[0.5, 0.5]")
    brief = ("--trainer.limit_train_batches=1", "--trainer.limit_val_batches=1", "--data.batch_size=1")
    encoder = trained(home, body, "phoenix_encoder", *THIN, *both, views, *brief, "--model.head_width=16")
    options = (f"--model.recogniser={encoder}", parts(home, body)[1], "--model.search.longest=2")
    judge = trained(home, body, "phoenix", *options, views, *brief)
    before, after = load_segmentor(encoder).network, load_judge(judge).recogniser
    torch.testing.assert_close(before.encoder.state_dict(), after.encoder.state_dict(), rtol=0, atol=0)
    assert not torch.equal(before.heads[-1].classifier.weight, after.heads[-1].classifier.weight)
    assert main(["evaluate", f"--judge={judge}", *data(corpus)]) == 2
    assert "side view" in capsys.readouterr().err


def test_evaluate_scores_another_system_s_keypoints(judge, corpus, tmp_path):
    real = np.load(corpus / "keypoints.npz")
    np.save(tmp_path / "synthetic_0009.npy", real["synthetic_0009"].repeat(2, axis=0))
    options = [f"--judge={judge}", *data(corpus), "--split=test"]
    scores = command("evaluate", tmp_path, *options, "-o", tmp_path / "out")
    assert scores == json.loads((tmp_path / "out/scores.json").read_text()) and scores["synthetic"]
    assert (scores["test"]["sentences"], scores["test"]["missing"], scores["test"]["duration_ratio"]) == (
        2,
        1,
        2,
    )
    assert (
        command("evaluate", tmp_path / "synthetic_0009.npy", "--fps=50", *options)["test"]["duration_ratio"]
        == 1
    )


def test_evaluate_scores_motion_files_on_each_split(judge, corpus, tmp_path):
    files = shutil.copytree(corpus / "motion", tmp_path / "theirs")
    (files / "synthetic_0008.npz").unlink()
    scores = command(
        "evaluate", "--judge", judge, "--data", data(corpus)[0][7:], "--data.root", corpus, files
    )
    assert (scores["val"]["missing"], scores["test"]["missing"]) == (1, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["nowhere"], "nothing at nowhere"),
        (["--data.language=de"], "The judge writes en"),
        (["--data.rot=1"], "rot"),
        (["--train"], "--train needs"),
        ([f"--judge={__file__}"], "not a checkpoint"),
        (["-o", __file__], "Name a new or empty folder"),
    ],
)
def test_evaluate_refuses_bad_input(judge, corpus, capsys, options, message):
    assert main(["evaluate", f"--judge={judge}", *data(corpus), *options]) == 2
    assert message in capsys.readouterr().err
