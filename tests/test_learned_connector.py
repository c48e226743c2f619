import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from toy_corpora import command
from toy_signs import GLOSSES, QUIET, gap_between, performed, write_cut_dictionary, write_keypoint_corpus

from spoken2sign import InputError, Motion, translate
from spoken2sign.body.anatomy import Anatomy
from spoken2sign.cli import main
from spoken2sign.connector.distance import DistanceConnector
from spoken2sign.connector.joins import Joins
from spoken2sign.connector.learned import LearnedConnector, load_connector
from spoken2sign.connector.lengths import FixedLength, MovementLength, PoseLength
from spoken2sign.keypoints.people import shoulder_centre, shoulder_width
from spoken2sign.networks.views import motion_points, project

NEIGHBOURS = [(before, after) for before in GLOSSES for after in GLOSSES if before != after]


def arguments(verb, config, root, folder, *options):
    places = (f"--data.root={root}", f"--trainer.default_root_dir={folder}")
    return [verb, f"--config=connector/{config}", *places, *QUIET, *options]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, body):
    return write_keypoint_corpus(tmp_path_factory.mktemp("corpus") / "dgs", body, 16)


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    options = ("--data.held_out=0", "--data.batch_size=4", "--trainer.max_epochs=30")
    return command(*arguments("fit", "dgs", corpus, tmp_path_factory.mktemp("run"), *options))


@pytest.fixture(scope="module")
def pairs(body):
    return [(performed(before, body, 998), performed(after, body, 999)) for before, after in NEIGHBOURS]


def test_lengths_learned_from_2d_keypoints_at_50_fps_serve_motion_at_25(run, pairs, body):
    assert run["val/pairs"] == 12 and run["val/l1"] < 1  # any fixed length is off by over 1.5
    connector = load_connector(run["checkpoint"], body)
    wanted = torch.tensor([gap_between(*names) for names in NEIGHBOURS])
    assert (connector.lengths(pairs) - wanted).abs().mean() < 1
    found = [len(between) for between in connector.connect_all(pairs)]
    assert found == connector.lengths(pairs).round().clamp(min=1).tolist()


@pytest.mark.parametrize("kind", [MovementLength, PoseLength, lambda: PoseLength(False, False)])
def test_the_length_depends_on_both_neighbours(kind, body):
    torch.manual_seed(0)
    hello, thanks, letter = (performed(gloss, body, 0) for gloss in GLOSSES[:3])
    lengths = kind().eval()(Joins.of_motion([(hello, thanks), (letter, thanks), (hello, letter)], body))
    assert (lengths[1:] - lengths[0]).abs().min() > 1e-4


def test_the_paper_s_network_has_its_sizes():
    assert [layer.in_features for layer in PoseLength().layers[::2]] == [322, 64, 64, 32]
    assert PoseLength(arms=False).layers[0].in_features == 42 * 7
    assert PoseLength(distances=False).layers[0].in_features == 46 * 6


def test_keypoints_and_motion_give_the_same_joins(pairs, body):
    before, after = pairs[0][0][:3], pairs[0][1][2:]  # cut where they move
    seen = project(motion_points(Motion.concatenate([before, after]), body), 25)
    frame = shoulder_centre(seen.xy, seen.confidence), shoulder_width(seen.xy, seen.confidence)
    flat = Joins.of_keypoints([(seen[: len(before)], seen[len(before) :])], *frame)
    posed = Joins.of_motion([(before, after)], body, flat=True)
    torch.testing.assert_close(flat.places.diff(dim=1), posed.places.diff(dim=1), atol=0.08, rtol=0)
    torch.testing.assert_close(flat[1:], posed[1:], atol=0.05, rtol=0)
    assert posed.velocities.abs().max() > 0.1 and posed.places.diff(dim=1).abs().max() > 0.3


def test_a_hold_and_the_frame_rate_do_not_change_a_length(run, pairs, body):
    connector, (before, after) = load_connector(run["checkpoint"], body), pairs[1]
    held = Motion.concatenate([before, before[[-1] * 5]])
    plain, with_hold = connector.lengths([(before, after), (held, after)]).tolist()
    assert plain == pytest.approx(with_hold, abs=1e-4)
    [slow] = connector.connect_all([(before.resampled(50), after.resampled(50))])
    assert slow.fps == 50 and abs(len(slow) - 2 * plain) < 2.5


def test_rising_from_rest_keeps_the_untrained_length(pairs, body):
    rest, sign = Motion.from_pose(Anatomy(body).rest_pose()[None], 25), pairs[0][0]
    connector = LearnedConnector(FixedLength(1), body, True, 9)
    assert len(connector.connect(rest, sign)) == len(DistanceConnector(body).connect(rest, sign)) > 4
    assert len(connector.connect(*pairs[0])) == 1


def test_the_paper_s_blend_is_even(pairs, body):
    before, after = pairs[0]
    after = replace(after, expression=torch.ones_like(after.expression))
    before = replace(before, expression=torch.zeros_like(before.expression))
    between = LearnedConnector(FixedLength(3), body, True, 9, steered=False).connect(before, after)
    assert between.expression[:, 0].tolist() == pytest.approx([0.25, 0.5, 0.75])


def test_a_cut_dictionary_trains_the_connector_that_translate_uses(tmp_path, body):
    signs = write_cut_dictionary(tmp_path / "signs", body, 4)
    options = ("--model.network.frames=9", "--data.val_share=0.5")
    run = command(*arguments("fit", "dictionary_fixed", signs, tmp_path / "run", *options))
    rows = map(json.loads, (tmp_path / "run/predictions/val.jsonl").read_text().splitlines())
    gaps = [gap for row in rows for gap in row["reference"]]
    assert len(gaps) == 6 and set(gaps) == {2, 7}
    assert run["val/l1"] == pytest.approx(9 - sum(gaps) / 6, abs=1e-3)
    text = ("translate", "fs-J 3", "--glosses", "--dictionary", signs, "--json")
    first, second = command(*text, "--connector", run["checkpoint"])["signs"]
    assert second["start"] - first["end"] == pytest.approx(9 / 25)


@pytest.mark.slow
def test_translating_with_a_connector_imports_no_lightning(run):
    code = "import sys, spoken2sign as s; s.translate('hello you', connector=sys.argv[1]); "
    subprocess.run(
        [sys.executable, "-c", code + "assert 'lightning' not in sys.modules", run["checkpoint"]], check=True
    )


def test_unfit_checkpoints_are_refused(run, tmp_path):
    whole = torch.load(run["checkpoint"])
    foreign = {"class_path": "os.system", "init_args": {"command": "true"}}
    for change, message in (
        ({"connector": None}, "not a connector's"),
        ({"connector": whole["connector"] | {"format": 2}}, "another version"),
        ({"connector": whole["connector"] | {"network": foreign}}, "not loaded"),
        ({"state_dict": {}}, "damaged"),
    ):
        torch.save(whole | change, tmp_path / "bad.ckpt")
        with pytest.raises(InputError, match=message):
            translate("hello", connector=tmp_path / "bad.ckpt")


def test_unfit_settings_are_refused(run, corpus, tmp_path, capsys):
    for verb, config, option, message in (
        ("fit", "dgs", "--model.gaps=[20,30]", "No two neighbouring signs"),
        ("validate", "dgs_mlp", f"--ckpt_path={run['checkpoint']}", "another network"),
    ):
        assert main(arguments(verb, config, corpus, tmp_path / verb, "--data.held_out=0", option)) == 2
        assert message in capsys.readouterr().err


@pytest.mark.slow
def test_it_beats_the_target_on_real_boundaries(shared_data, tmp_path):
    runs = [
        command(
            *arguments("fit", "dgs", shared_data / "dgs-corpus", tmp_path / name, f"--data.held_out={name}")
        )
        for name in ("1413451", "1413683", "1413703", "1418836")
    ]
    assert sum(run["val/pairs"] for run in runs) == 1422
    assert sum(run["val/l1"] * run["val/pairs"] for run in runs) / 1422 <= 1.12
