"""A report's plots and sample videos."""

from pathlib import Path

from matplotlib.figure import Figure

from spoken2sign.api import Translation
from spoken2sign.body.model import Body
from spoken2sign.files import whole_file
from spoken2sign.motion import Motion
from spoken2sign.pipeline.folder import Run
from spoken2sign.pipeline.results import Results, logged
from spoken2sign.pipeline.stages import PROTOCOLS
from spoken2sign.rendering import Look
from spoken2sign.signing import TimedSentence

PANELS = {
    "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "duration_ratio": "duration / real signer's",
    "travel_ratio": "hand travel / real signer's",
}
COLOURS = ("#555555", "#4477aa", "#228833", "#bbbbbb")
VIDEO_SIDE = 320


def plot_protocols(results: Results, path: Path) -> None:
    figure = Figure((12, 3), layout="constrained")
    for axes, (metric, title) in zip(figure.subplots(1, len(PANELS)), PANELS.items(), strict=True):
        axes.bar_label(axes.bar(PROTOCOLS, [results[name][metric] or 0 for name in PROTOCOLS], color=COLOURS))
        axes.set(title=title, ylim=(0, max(1, axes.get_ylim()[1]) * 1.1))
        axes.tick_params(axis="x", labelsize=8)
    _save(figure, f"Back-translation of the {results['split']} split", results, path)


def plot_training(run: Run, results: Results, path: Path) -> None:
    stages = list(results["components"])
    rows = -(-len(stages) // 4)
    figure = Figure((12, 2.4 * rows + 0.4), layout="constrained")
    for number, stage in enumerate(stages, start=1):
        # A resumed stage logs some steps twice.
        losses = {row["step"]: row["train/loss"] for row in logged(run, stage) if "train/loss" in row}
        axes = figure.add_subplot(rows, 4, number, title=stage, xlabel="step")
        axes.plot(list(losses), list(losses.values()), ".-", color=COLOURS[1], markersize=3)
    _save(figure, "Training loss", results, path)


def render_sample(motion: Path, caption: str, body: Body, path: Path) -> None:
    signed = Motion.load(motion)
    sentences = (TimedSentence(caption, 0.0, signed.seconds),)
    Translation(signed, (), sentences, body=body).save(path, look=Look(size=(VIDEO_SIDE, VIDEO_SIDE)))


def _save(figure: Figure, title: str, results: Results, path: Path) -> None:
    figure.suptitle(title + " (synthetic corpus)" * results["synthetic"])
    with whole_file(path) as partial:
        figure.savefig(partial, dpi=110)
