"""Videos of the avatar signing a component's results."""

import sys
from pathlib import Path

from lightning.pytorch import Trainer

from spoken2sign.errors import InputError
lazy from spoken2sign.api import Sentence, Translation, translate
lazy from spoken2sign.body.model import Body
lazy from spoken2sign.dictionary.store import Dictionary
lazy from spoken2sign.rendering import Look

from .rows import Row, RowCollector, wandb_loggers


class AvatarVideos(RowCollector):
    def __init__(
        self, dictionary: str | None = None, body: str | None = None, count: int = 2, size: int = 256
    ) -> None:
        """Writes videos/STAGE-step-N-NUMBER.mp4 in the run's folder, and logs them to W&B.

        Args:
            dictionary: Signs the predicted glosses. Without it, only rows with a `motion` get a video.
            body: Licensed SMPL-X files, in place of the open body.
            count: How many samples.
            size: The side of the picture.
        """
        super().__init__(count)
        self.dictionary, self.body, self.size = dictionary, body, size

    def setup(self, trainer: Trainer, pl_module: object, stage: str) -> None:
        """A wrong path is refused before training, not after the first epoch."""
        if self.dictionary:
            Dictionary.load(self.dictionary)

    def save(self, trainer: Trainer, stage: str, rows: list[Row]) -> None:
        paths, captions = [], []
        for number, row in enumerate(rows, 1):
            if "motion" not in row and not (self.dictionary and "glosses" in row):
                continue
            path = Path(
                trainer.default_root_dir, "videos", f"{stage}-step-{trainer.global_step}-{number}.mp4"
            )
            try:
                skipped = self.render(row, path)
            except InputError as error:  # such as a prediction of which no gloss has a sign
                print(f"No video of {row['name']}: {error}", file=sys.stderr)
                continue
            paths.append(str(path))
            captions.append(
                (row.get("text") or row["name"]) + (f" (no sign: {' '.join(skipped)})" if skipped else "")
            )
        for logger in wandb_loggers(trainer) if paths else []:
            formats = ["mp4"] * len(paths)
            logger.log_video(f"{stage}/videos", paths, trainer.global_step, caption=captions, format=formats)

    def render(self, row: Row, path: Path) -> list[str]:
        """Returns the glosses that had to be left out."""
        body = Body.load(self.body)
        if "motion" in row:
            translation = Translation(row["motion"], (), (), body=body)
        else:
            sentence = Sentence(row.get("text", ""), row["glosses"])
            translation = translate(sentence, self.dictionary, missing="skip", body=body)
        translation.save(path, look=Look(size=(self.size, self.size)))
        return [word for word, spelled in translation.missing if not spelled]
