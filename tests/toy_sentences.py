"""Small corpora of sentences, and options that make the segmentor's configs small."""

import numpy as np
from PIL import Image
from toy_corpora import write_prepared

from spoken2sign.keypoints.record import HANDS, SHOULDERS
from spoken2sign.tables import write_table

TINY_S3D = (
    "--model.encoder.thinning=16",
    "--model.encoder.side=16",
    '--model.encoder={"init_args": {"weights": null}}',
    "--model.head_width=8",
)
SENTENCES = [("ab", "A B"), ("ba", "B A"), ("aa", "A A")]


def random_points(frames, seed=0):
    points = np.random.default_rng(seed).uniform(20, 180, (frames, 133, 3)).astype(np.float32)
    points[..., 2] = 1
    points[:, SHOULDERS, :2] = (140, 100), (60, 100)
    for hand in HANDS:
        points[:, hand, :2] = points[:, hand.start, None, :2] + points[:, hand, :2] / 10
    return points


def write_recordings(root, videos, names, frames=16):
    """Random keypoints, and folders of frames."""
    for name in names:
        (root / videos / name).mkdir(parents=True, exist_ok=True)
        for frame in range(frames):
            Image.new("RGB", (21, 26), (frame, 90, 200)).save(root / videos / name / f"{frame:03}.png")
    np.savez(root / "keypoints.npz", **{name: random_points(frames, at) for at, name in enumerate(names)})


def write_sentences(root):
    names = [f"{split}{at}" for split in ("train", "val") for at in range(len(SENTENCES))]
    rows = [(name, *SENTENCES[int(name[-1])], name[:-1]) for name in names]
    write_table(root / "sentences.csv", ("name", "text", "gloss", "split"), rows)
    signs = [
        (name, gloss, 2 + 7 * at, 7 + 7 * at)
        for name, _, glosses, _ in rows
        for at, gloss in enumerate(glosses.split())
    ]
    write_table(root / "segments.csv", ("name", "gloss", "start", "end"), signs)
    write_recordings(root, "videos", names)
    return root


def step_arguments(name, tmp_path, body=None):
    """Writes data for a segmentation/ config, and gives the options that make it run on them."""
    root, corpus = tmp_path / "sentences", name.removeprefix("segmentation/").partition("_")[0]
    if corpus in ("dgs", "folder"):
        return [f"--data.root={write_sentences(root)}"]
    from spoken2sign.datamodules import CslDaily, Phoenix

    write_prepared(root, {"csl": "csl-daily", "phoenix": "phoenix-2014t"}[corpus], SENTENCES)
    reader = (CslDaily if corpus == "csl" else Phoenix)(root=str(root))
    names = [sample.name for split in ("train", "val") for sample in reader.read(split)]
    write_recordings(root, reader.video_folders[-1].replace("*", "train"), names)
    return [f"--data.root={root}", "--data.workers=0", *(() if name.endswith("coordinates") else TINY_S3D)]
