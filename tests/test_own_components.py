"""A researcher's classes, which live here and not in the package, in place of each component."""

from dataclasses import replace

import pytest
import torch
from torch import nn
from toy_corpora import command
from toy_signs import (
    GLOSSES,
    QUIET,
    SIGN_FRAMES,
    performed,
    write_cut_dictionary,
    write_isolated_corpus,
    write_keypoint_corpus,
)

from spoken2sign import Connector, Dictionary, Motion, Retriever, build_dictionary, score_takes, translate
from spoken2sign.cli import main
from spoken2sign.connector.lengths import LengthNetwork
from spoken2sign.fitting.module import SMPLSignX
from spoken2sign.networks.encoder import Encoded, Encoder
from spoken2sign.text2gloss.glosser import Gloss


class Jump(Connector):
    def connect(self, before, after):
        return Motion.concatenate([before[[-1] * 5], after[[0] * 6]])


class OwnLength(LengthNetwork):
    def __init__(self, start: float) -> None:
        super().__init__()
        self.frames = nn.Parameter(torch.tensor(start))

    def forward(self, joins):
        return self.frames + 0 * joins.durations.sum(1)


class OwnEncoder(Encoder):
    def __init__(self, width: int, views: int = 1) -> None:
        super().__init__()
        self.widths, self.views, self.linear = (width,), views, nn.Linear(views * 133 * 3, width)

    def forward(self, inputs):
        return Encoded([self.linear(inputs.points.transpose(1, 2).flatten(2) / 256)], inputs.lengths)


class Highest(Retriever):
    """Believes in the take whose jaw is most open."""

    def confidences(self, motions, glosses):
        return [float(motion.pose_rotvecs[0, 22, 0].sigmoid()) for motion in motions]


class Backwards:
    def gloss(self, sentences):
        return [[Gloss(word.upper()) for word in reversed(sentence.split())] for sentence in sentences]


class EvenCuts:
    needs = ("motion",)

    def cut_clips(self, clips, estimator):
        return [
            [(SIGN_FRAMES * at, SIGN_FRAMES * at + 5) for at in range(len(names))] for _, names, _ in clips
        ]


class Grinning(SMPLSignX):
    def predict_step(self, batch, batch_idx):
        return [
            (
                clip,
                replace(fit, motion=replace(fit.motion, expression=torch.ones_like(fit.motion.expression))),
            )
            for clip, fit in super().predict_step(batch, batch_idx)
        ]


def fit(config, root, folder, *options):
    short = ("--trainer.max_epochs=1", "--trainer.check_val_every_n_epoch=1")
    places = (f"--data.root={root}", f"--trainer.default_root_dir={folder}")
    return command("fit", f"--config={config}", *places, *QUIET, *short, *options)["checkpoint"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, body):
    return write_keypoint_corpus(tmp_path_factory.mktemp("corpus") / "dgs", body, 3)


def test_a_connector_makes_the_frames_between_signs():
    signing = translate("HELLO THANK-YOU", glosses=True, connector=Jump())
    stop, start = (round(25 * time) for time in (signing.signs[0].end, signing.signs[1].start))
    wanted = signing.motion[[stop - 1] * 5 + [start] * 6]
    torch.testing.assert_close(signing.motion[stop:start].pose_rotvecs, wanted.pose_rotvecs)


def test_a_length_network_trains_and_translates(corpus, tmp_path):
    network = (f"--model.network={__name__}.OwnLength", "--model.network.start=8.2")
    checkpoint = fit("connector/dgs", corpus, tmp_path, "--data.held_out=0", *network)
    first, second = translate("HELLO THANK-YOU", glosses=True, connector=checkpoint).signs
    assert second.start - first.end == pytest.approx(8 / 25)


def test_a_retriever_picks_the_takes(tmp_path, body):
    signs = write_cut_dictionary(tmp_path / "signs", body, 4)
    assert score_takes(signs, Highest()).scored == 16
    dictionary = Dictionary.load(signs)
    jaws = [float(dictionary.motion(take).pose_rotvecs[0, 22, 0]) for take in dictionary.takes("HELLO")]
    signing = translate("HELLO", dictionary, glosses=True, takes="best")
    assert signing.motion.pose_rotvecs[round(25 * signing.signs[0].start), 22, 0] == max(jaws)


def test_an_encoder_serves_the_retriever(tmp_path, body):
    encoder = (f"--model.encoder={__name__}.OwnEncoder", "--model.encoder.width=8", "--model.encoder.views=2")
    root = write_isolated_corpus(tmp_path / "wlasl", body, 2)
    checkpoint = fit("retrieval/wlasl_small", root, tmp_path / "run", *encoder)
    assert "network.encoder.linear.weight" in torch.load(checkpoint)["state_dict"]
    assert score_takes(write_cut_dictionary(tmp_path / "signs", body, 1), checkpoint).scored == len(GLOSSES)


def test_an_encoder_serves_the_segmentor(corpus, tmp_path):
    encoder = (f"--model.encoder={__name__}.OwnEncoder", "--model.encoder.width=8")
    checkpoint = fit("segmentation/dgs_small", corpus, tmp_path, "--data.held_out=0", *encoder)
    assert any(name.endswith("encoder.linear.weight") for name in torch.load(checkpoint)["state_dict"])


def test_a_segmentor_cuts_a_dictionary(tmp_path, body):
    Motion.concatenate([performed(gloss, body, 0) for gloss in GLOSSES[:2]]).save(tmp_path / "clips/one.npz")
    (tmp_path / "clips/sentences.csv").write_text("name,gloss\none,FIRST SECOND")
    build_dictionary(tmp_path / "clips", tmp_path / "signs", "gsg", segmentor=EvenCuts())
    takes = Dictionary.load(tmp_path / "signs").takes()
    assert [(take.gloss, take.details["stroke"]) for take in takes] == [
        ("FIRST", [0, 5]),
        ("SECOND", [6, 11]),
    ]


def test_a_glosser_orders_the_signs():
    assert [sign.gloss for sign in translate("hello 3", translator=Backwards()).signs] == ["3", "HELLO"]


def test_a_fitter_writes_the_motion(tmp_path, body):
    root = write_isolated_corpus(tmp_path / "wlasl", body, 1)
    places = (f"--data.root={root / 'keypoints.npz'}", f"--trainer.default_root_dir={tmp_path / 'out'}")
    assert (
        main(["predict", "--config=fitting/smplsign_x", f"--model={__name__}.Grinning", *places, *QUIET]) == 0
    )
    assert Motion.load(tmp_path / "out/clip0_0_9.npz").expression.eq(1).all()
