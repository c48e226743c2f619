"""A tiny synthetic corpus with motion, and back-translation's parts trained on it for a moment."""

from functools import cache

import numpy as np
import torch
from toy_corpora import command, write_mbart

from spoken2sign.body.anatomy import Anatomy
from spoken2sign.motion import Motion
from spoken2sign.synthetic import generate_corpus

BRIEF = ("--trainer.max_epochs=1", "--trainer.accelerator=cpu", "--trainer.enable_progress_bar=false")
THIN = ("--model.encoder.thinning=8", "--model.encoder.weights=null", "--model.most_frames=24")


@cache
def toy_corpus(folder, body):
    root = generate_corpus(folder / "toy-corpus", sentences=20, signers=2)
    rest, random = Anatomy(body).rest_pose(), torch.Generator().manual_seed(0)
    for name in np.load(root / "keypoints.npz"):
        pose = rest + 0.2 * torch.randn(4, *rest.shape, generator=random) * (torch.arange(55) > 15)[:, None]
        Motion.from_pose(pose, 25).at(torch.linspace(0, 3, 24)).save(root / "motion" / f"{name}.npz")
    return root


def data(root):
    return ["--data=spoken2sign.datamodules.Folder", f"--data.root={root}", "--data.size=512x512"]


@cache
def trained(folder, body, config, *options):
    place = folder / f"toy-{config}-{trained.cache_info().misses}"
    arguments = [*data(toy_corpus(folder, body)), *BRIEF, *options, f"--trainer.default_root_dir={place}"]
    return command("fit", f"--config=backtranslation/{config}", "--data.workers=0", *arguments)["checkpoint"]


def parts(folder, body):
    return (
        f"--model.recogniser={trained(folder, body, 'small_encoder')}",
        f"--model.decoder={trained(folder, body, 'small_decoder')}",
    )


def step_arguments(name, tmp_path, body):
    """What makes a config under backtranslation/ run a step here."""
    arguments = [*data(toy_corpus(tmp_path.parent, body)), "--data.workers=0"]
    if name.endswith("_encoder"):
        return [*arguments, *(() if "small" in name else THIN)]
    arguments.append("--model.search.longest=3")
    if name.endswith("_decoder"):
        return arguments + (
            [] if "small" in name else [f"--model.pretrained={write_mbart(tmp_path / 'mbart')}"]
        )
    return [*arguments, *parts(tmp_path.parent, body)]
