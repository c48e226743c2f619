"""Trains a shipped config in this process, so that many runs pay for one start."""

import contextlib
import logging
import statistics
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence

from spoken2sign.cli.experiment import ExperimentCLI


@contextlib.contextmanager
def experiment(config: str, seed: int, *options: str) -> Iterator[ExperimentCLI]:
    """Built and not yet run. Its folder is deleted afterwards."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    quiet = (
        "--trainer.enable_progress_bar=false",
        "--trainer.enable_model_summary=false",
        "--trainer.callbacks=[]",
        "--trainer.enable_checkpointing=false",
    )
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        place = f"--trainer.default_root_dir={folder}"
        with contextlib.redirect_stdout(sys.stderr):
            yield ExperimentCLI(
                "fit", [f"--config={config}", f"--seed_everything={seed}", place, *quiet, *options]
            )


def over_seeds(values: Sequence[float], digits: int) -> str:
    spread = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.{digits}f}{spread}"
