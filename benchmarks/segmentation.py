"""The segmentor's figures.

python benchmarks/segmentation.py              # training speed, and CTC-only cutting on a synthetic corpus
python benchmarks/segmentation.py folds        # IoU on dgs-corpus, each recording held out in turn
python benchmarks/segmentation.py overfit      # each kind of model on a few Phoenix clips
"""

import argparse
import contextlib
import csv
import io
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from spoken2sign.cli import main
from spoken2sign.keypoints.record import Keypoints
from spoken2sign.networks.coordinates import CoordinateEncoder
from spoken2sign.networks.inputs import stack_views
from spoken2sign.networks.two_stream import S3DEncoder
from spoken2sign.segmentation.lattice import overlap
from spoken2sign.segmentation.losses import Losses, Targets
from spoken2sign.segmentation.network import Recogniser
from spoken2sign.synthetic import generate_corpus

QUIET = ("--trainer.enable_progress_bar=false", "--trainer.enable_model_summary=false")
PHOENIX_GLOSSES = 1085


def run(verb: str, config: str, root: Path, folder: Path, *options: str) -> dict:
    places = (f"--data.root={root}", f"--trainer.default_root_dir={folder}")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([verb, f"--config=segmentation/{config}", *places, *QUIET, *options]) == 0
    return json.loads(printed.getvalue())


def read_cuts(path: Path) -> dict[str, np.ndarray]:
    cuts = defaultdict(list)
    for row in csv.DictReader(path.read_text("utf-8").splitlines()):
        cuts[row["name"]].append((int(row["start"]), int(row["end"])))
    return {name: np.array(spans) for name, spans in cuts.items()}


def even_iou(root: Path, names: list[str]) -> float:
    truth, keypoints, ious = read_cuts(root / "segments.csv"), np.load(root / "keypoints.npz"), []
    for name in names:
        edges = np.linspace(0, len(keypoints[name]), len(truth[name]) + 1)
        ious += list(overlap(np.c_[edges[:-1], edges[1:]], truth[name]))
    return float(np.mean(ious))


def speed(device: str) -> None:
    """Whole training steps of the two Phoenix configs' networks, at their configs' sizes."""
    glosses, random, rates = list(map(str, range(PHOENIX_GLOSSES))), np.random.default_rng(0), []
    clock = time.process_time if device == "cpu" else time.perf_counter
    models = [
        ("coordinates", CoordinateEncoder(256, 6, stride=2), None, Losses(), 16),
        ("heatmaps", S3DEncoder(pyramid=True), 512, Losses(auxiliary=(0.5,)), 1),
    ]
    for name, encoder, head_width, losses, clips in models:
        network = Recogniser(encoder, glosses, head_width).to(device)
        optimizer = torch.optim.Adam(network.parameters(), fused=True)
        xy = random.uniform(0, 210, (112, 133, 2)).astype(np.float32)
        inputs = stack_views([[Keypoints(xy, np.ones(xy.shape[:2], np.float32), (210, 260), 25.0)]] * clips)
        inputs = inputs.to(torch.device(device))
        targets = Targets(
            torch.arange(2, 10, device=device).repeat(clips), torch.full((clips,), 8, device=device)
        )
        seconds = []
        for _ in range(2 if device == "cpu" and head_width else 6):
            start = clock()
            optimizer.zero_grad()
            loss = sum(losses(network(inputs), targets).values())
            loss.backward()
            optimizer.step()
            loss.item()
            seconds.append(clock() - start)
        rates.append(clips * len(xy) / min(seconds))
        print(f"{name}: {rates[-1]:,.0f} frames/s in training", flush=True)
    print(f"ratio: {rates[0] / rates[1]:.0f}")


def ctc_only(work: Path, seeds: list[int]) -> None:
    root = generate_corpus(work / "synthetic")
    for seed in seeds:
        folder = work / f"ctc-{seed}"
        run("fit", "folder_ctc", root, folder, f"--seed_everything={seed}")
        for method in ("expected", "paper"):
            scores = run("test", "folder_ctc", root, folder, f"--model.cutting.method={method}")
            print(
                f"seed {seed}, {method}: IoU {scores['test/iou']:.3f}, WER {scores['test/wer']:.1f}",
                flush=True,
            )
    print(f"even cuts: IoU {even_iou(root, list(read_cuts(folder / 'predictions/test-segments.csv'))):.3f}")


def folds(root: Path, work: Path, seeds: list[int]) -> None:
    truth = read_cuts(root / "segments.csv")
    signers = sorted(
        {row["signer"] for row in csv.DictReader((root / "sentences.csv").open(encoding="utf-8"))}
    )
    for seed in seeds:
        cuts = {}
        for signer in signers:
            folder, start = work / f"dgs-{seed}-{signer}", time.process_time()
            scores = run(
                "fit", "dgs_small", root, folder, f"--data.held_out={signer}", f"--seed_everything={seed}"
            )
            cuts |= read_cuts(folder / "predictions/val-segments.csv")
            seconds = time.process_time() - start
            print(f"seed {seed}, {signer}: IoU {scores['val/iou']:.3f} in {seconds:.0f} CPU-s", flush=True)
        ious = np.concatenate([overlap(cuts[name], spans) for name, spans in truth.items()])
        print(f"seed {seed}: IoU {ious.mean():.3f} over {len(ious):,} signs", flush=True)
    print(f"even cuts: IoU {even_iou(root, list(truth)):.3f}")


def few_clips(phoenix: Path, root: Path) -> Path:
    """The three shortest of the first ten dev videos are both the train and the dev split."""
    videos = sorted((phoenix / "videos/dev").glob("*.mp4"))[:10]
    names = {video.stem for video in sorted(videos, key=lambda video: video.stat().st_size)[:3]}
    header, *lines = (
        (phoenix / "annotations/manual/PHOENIX-2014-T.dev.corpus.csv").read_text("utf-8").splitlines()
    )
    (root / "videos/dev").mkdir(parents=True, exist_ok=True)
    for name in names:
        (root / f"videos/dev/{name}.mp4").write_bytes((phoenix / f"videos/dev/{name}.mp4").read_bytes())
    for split in ("train", "dev"):
        rows = [header, *(line for line in lines if line.partition("|")[0] in names)]
        (root / f"PHOENIX-2014-T.{split}.corpus.csv").write_text("\n".join(rows), "utf-8")
    return root


def overfit(root: Path, work: Path, thin: bool, epochs: int, kinds: list[str]) -> None:
    for kind in kinds:
        options = [f"--trainer.max_epochs={epochs}", f"--trainer.check_val_every_n_epoch={epochs}"]
        options += ["--trainer.enable_checkpointing=false", "--trainer.devices=1", "--data.workers=0"]
        options += ["--data.batch_size=3", "--model.jitter.stretch=[1,1]", "--model.jitter.aspect=1"]
        if kind != "coordinates":
            options += [
                '--model.encoder={"init_args": {"weights": null}}',
                "--model.jitter.area=1",
                "--model.jitter.colour=0",
            ]
        if kind != "coordinates" and thin:
            options += ["--model.encoder.thinning=8", "--model.encoder.side=16", "--model.head_width=32"]
            options += ["--model.encoder.sigma=0.06", "--model.optimisation.lr=0.01"]
        scores = run("fit", f"phoenix_{kind}", root, work / kind, *options)
        print(f"{kind}: WER {scores['val/wer']:.1f}, loss {scores['train/loss']:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["speed", "ctc"], help="speed, ctc, folds or overfit")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--keep", type=Path, help="a folder for the runs, which also lets them resume")
    parser.add_argument("--epochs", type=int, default=300, help="of overfitting")
    parser.add_argument(
        "--kinds", nargs="+", default=["coordinates", "heatmaps", "two_stream"], help="to overfit"
    )
    given, has_gpu = parser.parse_args(), torch.cuda.is_available()
    with tempfile.TemporaryDirectory() as temporary:
        work = given.keep or Path(temporary)
        parts = {
            "speed": lambda: speed("cuda" if has_gpu else "cpu"),
            "ctc": lambda: ctc_only(work, given.seeds),
            "folds": lambda: folds(given.data / "dgs-corpus", work, given.seeds),
            "overfit": lambda: overfit(
                few_clips(given.data / "phoenix", work / "few"), work, not has_gpu, given.epochs, given.kinds
            ),
        }
        for part in given.parts:
            parts[part]()
