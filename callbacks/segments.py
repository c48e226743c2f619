import sys
from pathlib import Path

from lightning.pytorch import Trainer

from spoken2sign.tables import write_table

from .rows import Row, RowCollector


class SegmentWriter(RowCollector):
    """Writes a segmentor's cuts to predictions/STAGE-segments.csv, for `dictionary build --boundaries`."""

    def __init__(self) -> None:
        super().__init__()

    def save(self, trainer: Trainer, stage: str, rows: list[Row]) -> None:
        cuts = [
            (row["name"], gloss, *cut)
            for row in rows
            if row["cuts"]
            for gloss, cut in zip(row["reference"].split(), row["cuts"], strict=True)
        ]
        path = Path(trainer.default_root_dir, "predictions", f"{stage}-segments.csv")
        write_table(path, ("name", "gloss", "start", "end"), cuts)
        if problems := [row["problem"] for row in rows if row["problem"]]:
            print(f"Not cut: {len(problems):,} of {len(rows):,} sentences. {problems[0]}", file=sys.stderr)
