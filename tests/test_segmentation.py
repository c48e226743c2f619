import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from toy_corpora import command
from toy_sentences import random_points, step_arguments, write_sentences

from spoken2sign.cli import main
from spoken2sign.dictionary.build import build_dictionary
from spoken2sign.dictionary.store import Dictionary
from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import find_clips
from spoken2sign.motion import Motion
from spoken2sign.networks.encoder import Encoded, Encoder
from spoken2sign.segmentation.lattice import overlap
from spoken2sign.segmentation.losses import Losses, Targets
from spoken2sign.segmentation.network import Outputs
from spoken2sign.segmentation.segmentor import load_segmentor
from spoken2sign.synthetic import generate_corpus, perform, random_signer
from spoken2sign.tables import frame_range, read_table, write_table

QUIET = ("--trainer.enable_progress_bar=false", "--trainer.enable_model_summary=false")
SEGMENT_COLUMNS = ("name", "gloss", "start", "end")


class OwnEncoder(Encoder):
    def __init__(self, width: int = 4):
        super().__init__()
        self.widths, self.linear = (width,), torch.nn.Linear(133 * 3, width)

    def forward(self, inputs):
        return Encoded([self.linear(inputs.points[:, 0].flatten(2) / 200)], inputs.lengths)


def run(verb, config, root, folder, *options):
    places = (f"--data.root={root}", f"--trainer.default_root_dir={folder}")
    return command(verb, f"--config=segmentation/{config}", *places, *QUIET, *options)


def segments(path):
    found = {}
    for row in read_table(path, SEGMENT_COLUMNS):
        found.setdefault(row["name"], []).append(frame_range(row))
    return found


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return generate_corpus(tmp_path_factory.mktemp("synthetic"), sentences=120)


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    return run("fit", "folder_ctc", corpus, tmp_path_factory.mktemp("ctc"), "--trainer.max_epochs=20")


@pytest.fixture
def performed(tmp_path, body):
    """A sentence as a motion file, which needs no fitting, and its signs."""
    random, glosses = np.random.default_rng(0), ["ME", "WANT", "WANT", "HOUSE"]
    [(motion, spans)] = perform([glosses], [random_signer(random)], body, random)
    (tmp_path / "clips").mkdir()
    motion.save(tmp_path / "clips/one.npz")
    rows = [("one", gloss, *span) for gloss, span in zip(glosses, spans, strict=True)]
    write_table(tmp_path / "cuts.csv", SEGMENT_COLUMNS, rows)
    return rows


def build(tmp_path, **options):
    options = {"boundaries": tmp_path / "cuts.csv"} | options
    return build_dictionary(tmp_path / "clips", tmp_path / "signs", "ase", **options)


def test_the_synthetic_corpus_is_seeded_and_keeps_its_splits_apart(corpus, tmp_path):
    rows = read_table(corpus / "sentences.csv", ("text", "split", "signer"))
    assert len({row["text"] for row in rows}) == len(rows) == 120
    assert [sum(row["split"] == split for row in rows) for split in ("train", "val", "test")] == [96, 12, 12]
    first, again = (np.load(generate_corpus(tmp_path / name, 10) / "keypoints.npz") for name in "ab")
    assert all((first[name] == again[name]).all() for name in first)
    with pytest.raises(InputError, match="is not a synthetic corpus"):
        generate_corpus(tmp_path)


def test_glosses_alone_give_cuts_that_cover_the_signs(corpus, trained):
    cuts, truth = (
        segments(f"{trained['folder']}/predictions/val-segments.csv"),
        segments(corpus / "segments.csv"),
    )
    found, wanted = (np.concatenate([spans[name] for name in cuts]) for spans in (cuts, truth))
    assert trained["val/iou"] == pytest.approx(overlap(found, wanted).mean(), abs=1e-3)
    assert trained["val/iou"] > 0.6 and trained["val/wer"] < 50
    assert 0.8 < np.diff(found).sum() / np.diff(wanted).sum() < 1.35


def test_boundaries_are_learned_where_a_corpus_has_them(corpus, tmp_path):
    options = ("--data.fps=25", "--data.size=512x512", "--trainer.max_epochs=8", "--data.held_out=signer_0")
    result = run("fit", "dgs_small", corpus, tmp_path, *options, "--model.encoder.depth=2")
    assert result["val/iou"] > 0.7


def test_a_segmentor_builds_a_dictionary_from_the_train_split(corpus, trained, tmp_path, capsys):
    root, keypoints = tmp_path / "corpus", np.load(corpus / "keypoints.npz")
    known = read_table(corpus / "sentences.csv", ("name", "gloss"))[8]
    glosses, points = known["gloss"], keypoints[known["name"]]
    rows = [
        ("good", glosses, "train"),
        ("brief", glosses, "train"),
        ("gone", "ME", "train"),
        ("kept", "X", "dev"),
    ]
    write_table(root / "sentences.csv", ("name", "gloss", "split"), rows)
    np.savez(root / "keypoints.npz", good=points, brief=points[:2], kept=points)
    arguments = ["dictionary", "build", str(root), "-o", str(tmp_path / "signs"), "--sign-language=ase"]

    assert main(arguments) == 2 and "--segmentor" in capsys.readouterr().err
    assert main([*arguments, f"--segmentor={trained['checkpoint']}"]) == 0
    printed = capsys.readouterr()
    assert "is too short for its" in printed.err and "1 listed but not there, such as gone" in printed.out
    dictionary = Dictionary.load(tmp_path / "signs")
    takes = dictionary.takes_from("keypoints.npz#good")
    assert [take.gloss for take in takes] == glosses.split() and len(dictionary.takes()) == len(takes)
    cuts = segments(corpus / "segments.csv")[known["name"]]
    assert overlap(np.array([take.details["stroke"] for take in takes]), np.array(cuts)).mean() > 0.6
    signed = [
        "translate",
        glosses,
        "--glosses",
        f"--dictionary={tmp_path / 'signs'}",
        f"-o={tmp_path / 'a.npz'}",
    ]
    assert main(signed) == 0


def test_given_boundaries_keep_repeats_and_coarticulations(tmp_path, performed):
    assert build(tmp_path).added == ["one.npz"]
    dictionary = Dictionary.load(tmp_path / "signs")
    takes, joins = dictionary.takes_from("one.npz"), list(dictionary.coarticulations())
    assert [(take.gloss, len(dictionary.motion(take))) for take in takes] == [
        (gloss, end - start) for _, gloss, start, end in performed
    ]
    assert [take.details["hands"] for take in takes[::3]] == [1, 2]
    gaps = [after[2] - before[3] for before, after in zip(performed, performed[1:], strict=False)]
    assert [(len(motion), seconds) for *_, seconds, motion in joins] == [(gap, gap / 25) for gap in gaps]
    assert build(tmp_path).unchanged == ["one.npz"]

    write_table(tmp_path / "cuts.csv", SEGMENT_COLUMNS, [("one", "HAUS1A", 9, 20), ("one", "B", 20, 30)])
    assert build(tmp_path).replaced == ["one.npz"]
    assert [join[2:] for join in dictionary.coarticulations()] == [(0, None)]
    assert dictionary.find_word("Haus") == "HAUS1A"


def test_a_left_handed_sentence_is_mirrored_whole(tmp_path, performed):
    write_table(tmp_path / "cuts.csv", SEGMENT_COLUMNS, [("one", "A", 8, 12), ("one", "B", 14, 18)])
    found = []
    for _ in range(2):
        build(tmp_path)
        [(before, _, _, between)] = Dictionary.load(tmp_path / "signs").coarticulations()
        found.append((before.details["mirrored"], between.pose_rotvecs))
        Motion.load(tmp_path / "clips/one.npz").mirrored().save(tmp_path / "clips/one.npz")
    assert [mirrored for mirrored, _ in found] == [False, True]
    torch.testing.assert_close(found[0][1], found[1][1], atol=0.05, rtol=0)


def test_the_authors_segment_file_is_read(tmp_path, performed):
    entries = [
        {"video_file": "train/one", "name": f"{gloss}_{start}", "label": gloss, "start": start, "end": end}
        for _, gloss, start, end in [*performed[::-1], ("one", "<blank>", 0, 4)]
    ]
    (tmp_path / "phoenix_iso.train").write_bytes(pickle.dumps(entries))
    build(tmp_path, boundaries=tmp_path / "phoenix_iso.train")
    assert build(tmp_path).unchanged == ["one.npz"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("one", "A", 0.2, 0.6), "frame numbers"),
        (("one", "A", 5, 5000), "a sign ends at 5000"),
        (("other", "A", 1, 5), "None of the sentences"),
        (("../one", "A", 1, 5), "outside"),
    ],
)
def test_wrong_boundaries_are_refused(tmp_path, performed, row, cause):
    write_table(tmp_path / "cuts.csv", SEGMENT_COLUMNS, [row])
    with pytest.raises(InputError, match=cause):
        build(tmp_path)


def test_boundaries_of_other_splits_stay_out(tmp_path, performed):
    shutil.copy(tmp_path / "clips/one.npz", tmp_path / "clips/two.npz")
    write_table(tmp_path / "clips/segments.csv", SEGMENT_COLUMNS, [*performed, ("two", "SECRET", 3, 9)])
    rows = [("one", "ME WANT WANT HOUSE", "train"), ("two", "SECRET", "test")]
    write_table(tmp_path / "clips/sentences.csv", ("name", "gloss", "split"), rows)
    assert build(tmp_path, boundaries=None).added == ["one.npz"]


def test_a_cut_off_checkpoint_is_refused(trained, tmp_path):
    torch.save({"state_dict": {}}, tmp_path / "other.ckpt")
    shutil.copy(trained["checkpoint"], tmp_path / "cut.ckpt")
    with (tmp_path / "cut.ckpt").open("r+b") as file:
        file.truncate(5000)
    for name, cause in (("other", "not a segmentor's"), ("cut", "cut off")):
        with pytest.raises(InputError, match=cause):
            load_segmentor(tmp_path / f"{name}.ckpt")


def test_a_researchers_own_encoder_stands_in(tmp_path):
    root = write_sentences(tmp_path / "corpus")
    encoder = json.dumps({"class_path": "test_segmentation.OwnEncoder", "init_args": {"width": 6}})
    result = run(
        "fit", "folder_ctc", root, tmp_path / "run", f"--model.encoder={encoder}", "--trainer.max_epochs=1"
    )
    segmentor = load_segmentor(result["checkpoint"])
    assert isinstance(segmentor.network.encoder, OwnEncoder) and segmentor.network.width == 6
    np.save(tmp_path / "clip.npy", random_points(20))
    [cuts] = segmentor.cut_clips([(find_clips(tmp_path / "clip.npy")[0], ("A", "NEVER-SEEN", "A"), "")])
    assert len(cuts) == 3


def test_two_streams_start_from_each_trained_alone(tmp_path, capsys):
    options = [*step_arguments("segmentation/phoenix_video", tmp_path), "--trainer.max_steps=1"]
    video, heatmaps = (
        run("fit", f"phoenix_{kind}", "", tmp_path / kind, *options)["checkpoint"]
        for kind in ("video", "heatmaps")
    )
    options += ["--model.optimisation.lr=0"]
    both = run(
        "fit",
        "phoenix_two_stream",
        "",
        tmp_path / "both",
        *options,
        f"--model.start_from=[{video},{heatmaps}]",
    )
    network = load_segmentor(both["checkpoint"]).network
    for stream, path in enumerate((video, heatmaps)):
        alone = load_segmentor(path).network
        pairs = [
            (network.heads[stream], alone.heads[0]),
            (network.auxiliary[2 * stream + 1], alone.auxiliary[1]),
        ]
        for ours, theirs in [*pairs, (network.encoder.backbones[stream], alone.encoder.backbones[0])]:
            torch.testing.assert_close(list(ours.parameters()), list(theirs.parameters()))
    swapped = [
        f"--model.start_from=[{heatmaps},{video}]",
        f"--trainer.default_root_dir={tmp_path / 'swapped'}",
    ]
    assert main(["fit", "--config=segmentation/phoenix_two_stream", *options, *swapped]) == 2
    assert "does not hold stream 1" in capsys.readouterr().err


def test_ctc_with_label_priors_has_the_gradient_of_its_sum_over_paths():
    logits = torch.randn(1, 2, 2, generator=torch.manual_seed(0), requires_grad=True)
    logs, lengths = logits.log_softmax(-1), torch.tensor([2])
    outputs = Outputs([logs], [], torch.zeros(1, 2, 3), logs, lengths)
    loss = Losses(label_priors=0.5)(outputs, Targets(torch.tensor([1]), torch.tensor([1])))["ctc"]
    (blank, label), (next_blank, next_label) = logs[0].exp() / logs[0].exp().mean(0).detach().sqrt()
    wanted = -(label * next_label + label * next_blank + blank * next_label).log()
    torch.testing.assert_close(
        *(torch.autograd.grad(one, logits, retain_graph=True) for one in (loss, wanted))
    )


def test_distillation_draws_each_head_to_their_mean():
    heads = [torch.tensor([[chances]]).log() for chances in ([0.9, 0.1], [0.5, 0.5])]
    outputs = Outputs(heads, [], torch.zeros(1, 1, 3), heads[0], torch.tensor([1]))
    loss = Losses(ctc=0, distillation=1)(outputs, Targets(torch.tensor([1]), torch.tensor([1])))
    wanted = sum(
        torch.nn.functional.kl_div(head, torch.tensor([0.7, 0.3]), reduction="sum") for head in heads
    )
    torch.testing.assert_close(loss["distillation"], wanted)
