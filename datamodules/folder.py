import zlib
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from spoken2sign.errors import InputError
from spoken2sign.keypoints.clips import FILE_KINDS, Clip, clips_under, parse_size
from spoken2sign.networks.samples import Sample, Split
from spoken2sign.tables import SPLITS, Row, frame_range, read_table

from .corpus import Corpus
from .recordings import by_name


class Folder(Corpus):
    """Your own corpus: a CSV with `gloss`, and any of `file` or `name`, `text`, `signer` and `split`."""

    download = "Put the clips and a sentences.csv or labels.csv in one folder, and give it as --data.root."

    def __init__(
        self,
        language: str = "en",
        table: str | None = None,
        held_out: int | str | None = None,
        size: str | None = None,
        fps: float | None = None,
        **options: Any,
    ) -> None:
        """
        Args:
            language: Of the text, as ISO 639-1.
            table: The CSV, if it is not the root's sentences.csv, labels.csv or only one.
            held_out: The signer whose samples are the val and test splits. All others are trained on.
            size: WIDTHxHEIGHT of the picture, for keypoints that do not record it.
            fps: For frames and keypoints that do not record it.
        """
        super().__init__(**options)
        self.language, self.table, self.fps = language, table, fps
        self.held_out = None if held_out is None else str(held_out)
        self.size = parse_size(size) if size else None
        self.gloss_tokens = "characters" if language == "zh" else "words"

    @cached_property
    def table_path(self) -> Path:
        if self.table:
            return self.root / self.table if (self.root / self.table).is_file() else Path(self.table)
        tables = [path for path in self.root.glob("[!.]*.[cC][sS][vV]") if path.name != "segments.csv"]
        usual = [path for path in tables if path.name.lower() in ("sentences.csv", "labels.csv")] or tables
        if len(usual) > 1:
            raise InputError(f"{self.root} has {len(usual)} tables. Name one with --data.table.")
        if not usual:
            raise InputError(f"There is no CSV table in {self.root}. {self.download}")
        return usual[0]

    @cached_property
    def videos(self) -> dict[str, Clip]:
        clips = (clip for clip in clips_under(self.root) if clip.entry is None)
        return by_name(
            (clip.name, Clip(clip.name, clip.path, clip.kind, size=self.size, fps=self.fps))
            # Where a sample has both, its pictures come last and win.
            for clip in sorted(clips, key=lambda clip: clip.has_pictures)
        )

    @cached_property
    def segments(self) -> dict[str, list[Row]]:
        path, found = self.root / "segments.csv", dict[str, list[Row]]()
        for row in read_table(path, ("name", "gloss", "start", "end")) if path.exists() else []:
            found.setdefault(row.filled("name"), []).append(row)
        return found

    @cached_property
    def splits(self) -> dict[Split, list[Sample]]:
        rows = read_table(self.table_path, ("gloss",), ("file", "name", "text", "signer", "split"))
        sentences = self.table_path.name.lower() == "sentences.csv" or any(row["text"] for row in rows)
        has_splits = any(row["split"] for row in rows)
        if self.held_out and self.held_out not in (signers := sorted({row["signer"] for row in rows})):
            raise InputError(
                f"{self.table_path} has no signer {self.held_out}. Give one of: {', '.join(signers[:20])}."
            )
        splits: dict[Split, list[Sample]] = {"train": [], "val": [], "test": []}
        for row in rows:
            sample = self.sample(row, sentences)
            if self.held_out:
                split: Split = "val" if sample.signer.casefold() == self.held_out.casefold() else "train"
            elif not has_splits:
                split = drawn_split(sample)
            elif row["split"].lower() in SPLITS:
                split = SPLITS[row["split"].lower()]
            else:
                raise row.error(f"the split is {row['split']!r}. Write train, val or test.")
            splits[split].append(sample)
        return splits | {"test": splits["val"]} if self.held_out else splits

    def read(self, split: Split) -> list[Sample]:
        if not self.splits[split]:
            raise InputError(
                f"{self.table_path} has no row in the {split} split. Write {split} in some rows of a "
                "`split` column, or hold out a signer with --data.held_out."
            )
        return self.splits[split]

    def sample(self, row: Row, sentences: bool) -> Sample:
        file = PurePosixPath(row["file"].replace("\\", "/"))
        if file.is_absolute() or ".." in file.parts:
            raise row.error(
                f"{row['file']} is outside the corpus's folder. Move it in, and give its path there."
            )
        stem = file.with_suffix("") if file.suffix.lower() in FILE_KINDS else file
        name = str(stem) if row["file"] else row["name"] or f"line {row.line}"
        # A single sign's gloss may have several words.
        glosses = tuple(row["gloss"].split() if sentences else filter(None, [row["gloss"]]))
        cuts = self.segments.get(name, [])
        if cuts and tuple(cut["gloss"] for cut in cuts) != glosses:
            raise cuts[0].error(f"the glosses of {name} are not those in {row.table}. Make them the same.")
        return Sample(name, row["text"], glosses, row["signer"], tuple(map(frame_range, cuts)))


def drawn_split(sample: Sample) -> Split:
    """A tenth each for val and test. Takes of one sentence stay together, and added rows move no others."""
    tenth = zlib.crc32((sample.text.casefold() or sample.name).encode()) % 10
    return "val" if tenth == 0 else "test" if tenth == 1 else "train"
