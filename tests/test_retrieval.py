import gzip
import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from spoken2sign.datamodules import Takes
from torch.nn import functional as F
from toy_corpora import command
from toy_signs import (
    GLOSSES,
    QUIET,
    performed,
    write_cut_dictionary,
    write_isolated_corpus,
    write_keypoint_corpus,
    write_vectors,
)

from spoken2sign import Dictionary, InputError, Motion, score_takes, translate
from spoken2sign.body.anatomy import Anatomy
from spoken2sign.cli import main
from spoken2sign.dictionary.store import Take
from spoken2sign.metrics.accuracy import Accuracy
from spoken2sign.networks.inputs import stack_views
from spoken2sign.networks.views import motion_points, project
from spoken2sign.retrieval.choice import cheapest_path
from spoken2sign.retrieval.clipping import Clipping
from spoken2sign.retrieval.encoder import sign_features
from spoken2sign.retrieval.language import InterModalityMixup, gloss_vectors, guide, soft_labels
from spoken2sign.retrieval.summary import STATISTICS, Discriminant, lifted
from spoken2sign.retrieval.trained import load_retriever

SMALL = (
    "--model.encoder.width=16",
    "--model.detectors=32",
    "--model.clipping.frames=4",
    "--data.batch_size=4",
)


def arguments(verb, config, root, folder, *options):
    places = (f"--data.root={root}", f"--trainer.default_root_dir={folder}")
    return [verb, f"--config=retrieval/{config}", *places, *QUIET, *SMALL, *options]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, body):
    return write_isolated_corpus(tmp_path_factory.mktemp("corpus"), body, 4)


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    mixup = (
        f"--model.word_vectors={write_vectors(corpus / 'words.vec')}",
        "--model.inter_modality_mixup=true",
    )
    options = (*mixup, "--trainer.max_epochs=20", "--model.optimisation.lr=0.01")
    return command(*arguments("fit", "wlasl_small", corpus, folder, *options))


def write_takes(folder, body, takes):
    with Dictionary.writing(folder, "gsg", "de", body) as dictionary:
        for take, motion in takes:
            dictionary.put(take.source, "1", [(take, motion)])
    return folder


def test_it_learns_and_the_checkpoint_scores_as_training_did(run, corpus, body):
    assert run["val/top1"] == run["val/class_top1"] == 100
    rows = list(map(json.loads, Path(run["folder"], "predictions/val.jsonl").read_text().splitlines()))
    motions = [Motion.load(corpus / "motion" / f"{row['name']}.npz") for row in rows]
    retriever = load_retriever(f"{run['folder']}/checkpoints/last.ckpt", body)
    found = retriever.confidences(motions, [row["reference"] for row in rows])
    assert found == pytest.approx([row["confidences"][0] for row in rows], abs=1e-3)
    again = command("validate", "--config", f"{run['folder']}/config.yaml", "--ckpt_path=last")
    assert again["val/top1"] == 100


def test_scoring_puts_a_mislabelled_take_last_and_scores_each_take_once(run, tmp_path, body, capsys):
    hello, thanks = (performed(gloss, body, 99) for gloss in GLOSSES[:2])
    takes = [(Take("hello", "wrong", quality=1), thanks), (Take("hello", "right", quality=0.5), hello)]
    signs = write_takes(tmp_path / "signs", body, [*takes, (Take("ZEBRA", "zebra"), hello)])
    assert main(["dictionary", "score", signs, "--retriever", run["checkpoint"]]) == 0
    printed = capsys.readouterr()
    assert "2 scored" in printed.out and "ZEBRA" in printed.err
    right, wrong = Dictionary.load(signs).takes("hello")
    assert right.source == "right" and right.confidence > 2 * wrong.confidence
    write_takes(signs, body, [(Take("thank you", "new"), thanks)])
    assert score_takes(signs, run["checkpoint"]) == (1, 2, ["ZEBRA"])


def test_a_build_scores_its_takes(run, corpus, tmp_path):
    (tmp_path / "labels.csv").write_text("file,gloss\nclip0_0_9.npz,HELLO\nclip0_1_9.npz,3")
    build = ["dictionary", "build", corpus / "motion", "-o", tmp_path / "signs", "--sign-language", "ase"]
    build += ["--labels", tmp_path / "labels.csv", "--retriever"]
    assert main([*build, tmp_path / "absent.ckpt"]) == 2 and not (tmp_path / "signs").exists()
    assert main([*build, run["checkpoint"]]) == 0
    wrong, right = Dictionary.load(tmp_path / "signs").takes()
    assert right.confidence > 2 * wrong.confidence


def test_a_retriever_for_other_glosses_changes_nothing(run, tmp_path, body):
    signs = write_takes(tmp_path / "signs", body, [(Take("A", "a", confidence=0.5), performed("3", body, 0))])
    with pytest.raises(InputError, match="knows no gloss"):
        score_takes(signs, run["checkpoint"])
    assert Dictionary.load(signs).takes()[0].confidence == 0.5


def test_one_trained_on_2d_keypoints_scores_takes(corpus, tmp_path, body):
    flat = ('--model.views={"source": "keypoints", "angles": [0], "max_turn": 0}', "--model.encoder.views=1")
    options = (*flat, "--trainer.max_epochs=10", "--model.optimisation.lr=0.02")
    run = command(*arguments("fit", "wlasl_small", corpus, tmp_path, *options))
    right, wrong = load_retriever(run["checkpoint"]).confidences(
        [performed("3", body, 99)] * 2, ["3", "HELLO"]
    )
    assert right > 2 * wrong


def test_a_dictionary_s_recordings_stay_in_one_split(tmp_path, body):
    signs = write_cut_dictionary(tmp_path / "signs", body, 5)
    dictionary = Dictionary.load(signs)
    dictionary.choose(dictionary.takes()[0], "drop")
    corpus = Takes(root=str(signs), val_share=0.4)
    train, val = ([sample.name.split()[0] for sample in corpus.read(split)] for split in ("train", "val"))
    assert len(train) + len(val) == 19 and len(set(val)) == 2 and not set(train) & set(val)


def test_sentences_are_refused(tmp_path, body, capsys):
    root = write_keypoint_corpus(tmp_path / "dgs", body, 2)
    flat = ('--model.views={"source": "keypoints", "angles": [0], "max_turn": 0}', "--model.encoder.views=1")
    assert main(arguments("fit", "wlasl_small", root, tmp_path / "run", *flat, "--data.held_out=0")) == 2
    assert "single signs" in capsys.readouterr().err


def test_accuracy_over_instances_and_classes():
    accuracy = Accuracy("abc")
    accuracy.update([["a"], ["a"], list("xxxxa"), list("xxxxxb")], "aaab")
    accuracy.update([], [])
    wanted = {"top1": 50, "top5": 75, "class_top1": 100 / 3, "class_top5": 50}
    assert {name: float(value) for name, value in accuracy.compute().items()} == pytest.approx(wanted)


def test_smoothing_favours_glosses_of_like_meaning():
    vectors = torch.tensor([[1.0, 0], [2, 0], [0, 1]])
    near = 0.2 * np.exp(2) / (np.exp(2) + 1)
    assert soft_labels(torch.tensor([0]), vectors, 0.2)[0].tolist() == pytest.approx([0.8, near, 0.2 - near])
    assert soft_labels(torch.tensor([1]), vectors * 0, 0.2)[0].tolist() == pytest.approx([0.1, 0.8, 0.1])


def test_inter_modality_mixup_equals_its_definition():
    torch.manual_seed(0)
    mixup, features, vectors = InterModalityMixup(8, 5), torch.randn(3, 8) * 5, torch.randn(5, 300)
    labels = torch.tensor([4, 0, 0])
    logits = mixup.classifier(features[:, None] + mixup.projection(vectors))
    targets = (F.one_hot(labels, 5)[:, None] + torch.eye(5)) / 2
    torch.testing.assert_close(mixup(features, labels, vectors), F.cross_entropy(logits.mT, targets.mT))
    classifier = torch.nn.Linear(8, 5)
    wanted = 0.99 * classifier.weight + 0.01 * mixup.classifier.weight
    for progress in (0, 1):
        guide(classifier, mixup, progress)
        torch.testing.assert_close(classifier.weight, wanted)


def test_gloss_vectors_are_the_means_of_their_words(tmp_path):
    text = write_vectors(tmp_path / "words.vec", ("Sehen", "thank", "you", "4"))
    (packed := tmp_path / "words.vec.gz").write_bytes(gzip.compress(text.read_bytes()))
    glosses = ["sehen", "SEHEN1A", "thank", "you", "THANK-YOU", "4", "zebra"]
    see, variant, thank, you, both, four, unknown = gloss_vectors(packed, glosses)
    torch.testing.assert_close([variant, both], [see, (thank + you) / 2])
    assert see.any() and four.any() and not unknown.any()
    with pytest.raises(InputError, match="fasttext.cc"):
        gloss_vectors(tmp_path / "absent.vec", glosses)


def test_clipping_leaves_out_the_rest_and_pads_a_short_window(body):
    rest, sign = Motion.from_pose(Anatomy(body).rest_pose()[None], 25), performed("HELLO", body, 0)
    seen = project(motion_points(Motion.concatenate([rest[[0] * 9], sign, rest[[0] * 4]]), body), 25)
    assert Clipping().part(seen) == slice(9, 9 + len(sign))
    assert Clipping(5, window=True).choose(3).tolist() == [0, 0, 1, 2, 2]
    assert Clipping(3, window=True).choose(7).tolist() == [2, 3, 4]


def test_features_ignore_the_framing_and_unseen_points(body):
    seen = project(motion_points(performed("HELLO", body, 0), body), 25)
    seen.confidence[2:4, 112:] = 0
    other = replace(seen, xy=np.where(seen.confidence[..., None] > 0, seen.xy * 3 + 50, -7))
    for ours, theirs in sign_features(stack_views([[seen], [other]]).points):
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
        assert ours.any()


def test_the_cheapest_path_equals_brute_force():
    random = np.random.default_rng(0)
    for _ in range(50):
        own = [random.random(random.integers(1, 4)) for _ in range(random.integers(1, 5))]
        joins = [random.random((len(a), len(b))) for a, b in itertools.pairwise(own)]
        costs = {
            path: sum(cost[at] for cost, at in zip(own, path, strict=True))
            + sum(join[step] for join, step in zip(joins, itertools.pairwise(path), strict=True))
            for path in itertools.product(*(range(len(cost)) for cost in own))
        }
        assert tuple(cheapest_path(own, joins)) == min(costs, key=costs.get)


@pytest.mark.parametrize(
    ("near", "mode", "pinned", "wanted"),
    [
        ({"confidence": 0.8}, "smooth", False, "near"),
        ({"confidence": 0.8}, "best", False, "far"),
        ({"confidence": 0.8}, "smooth", True, "far"),
        ({"confidence": 0.4}, "smooth", False, "far"),
        ({"confidence": 0.8, "priority": 1}, "smooth", False, "far"),
        ({}, "smooth", False, "far"),
    ],
)
def test_a_nearly_as_confident_take_wins_by_its_joins(near, mode, pinned, wanted, tmp_path, body):
    high, low = performed("HELLO", body, 0)[[0] * 20], performed("3", body, 0).mirrored()[[0] * 10]
    takes = [
        (Take("A", "a"), high),
        (Take("B", "far", confidence=0.9), low),
        (Take("B", "near", **near), high),
    ]
    dictionary = Dictionary.load(write_takes(tmp_path / "signs", body, takes))
    if pinned:
        dictionary.choose(dictionary.takes("B")[0], "pin")
    sign = translate("A B A", dictionary, glosses=True, takes=mode).signs[1]
    assert round(25 * (sign.end - sign.start)) == {"near": len(high), "far": len(low)}[wanted]


def test_signavatars_fits_are_read_upright(shared_data, body):
    from spoken2sign.datamodules.signavatars import signavatars_motion

    points = motion_points(signavatars_motion(np.load(shared_data / "wlasl-motion/smplx.npz")["00336"]), body)
    nose, left_shoulder = points[:, [0, 5]].mean(0)
    assert nose[1] > 0.1 and nose[2] > 0.03 and left_shoulder[0] > 0.1


def test_two_views_give_back_the_depth(body):
    points = motion_points(performed(GLOSSES[0], body, 0), body)
    width = np.linalg.norm(points[0, 5] - points[0, 6])
    found = lifted([project(points, 25, angle) for angle in (0, 60)], (0, 60))
    assert np.abs(found * [1, -1, 1] * width - points)[:, 91:].max() < 0.02


def test_the_discriminant_looks_past_what_varies_within_a_gloss():
    torch.manual_seed(0)
    labels = torch.arange(400) % 4
    style, glosses = torch.randn(3, STATISTICS), torch.randn(4, STATISTICS) / 20
    examples = torch.randn(400, 3) @ style + glosses[labels] + torch.randn(400, STATISTICS) / 20
    discriminant = Discriminant(4)
    discriminant.learn(examples[:200], labels[:200])
    plain = torch.cdist(examples[200:], examples[:200].view(50, 4, -1).mean(0)).argmin(1)
    assert (plain == labels[200:]).float().mean() < 0.6
    assert (discriminant(examples[200:]).argmax(1) == labels[200:]).float().mean() > 0.95
