"""Which sign each recording shows: from the user's table, or from the names of files and folders."""

import csv
import re
import unicodedata
from pathlib import Path, PurePosixPath

from spoken2sign.dictionary.recordings import Label, Recording, Source
from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.tables import Row, read_table

OPTIONAL_COLUMNS = ("words", "start", "end", "mirror", "signer")
CAMERA_NAME = re.compile(
    r"""(img|vid|mov|mvi|dsc[fn]?|pxl|dji|gopr|g[hx]|win|wp|mah|trim)[ _.-]?e?\d{3}.*
    | (video|movie|clip|take|untitled|recording|screen[ _]?recording|whatsapp[ ]video)[ _.-]*\d.*
    | [cp]\d{4,} | 0\d+ | (?!10+$)\d{5,}([ _-].*)? | \d{4}-\d\d-\d\d.* | [0-9a-f]{8}[0-9a-f-]{24,}
    | dcim | \d{3}(apple|andro|canon|gopro|media|msdcf|nikon)""",
    re.IGNORECASE | re.VERBOSE,
)
COPY_MARK = re.compile(r"( \(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)


def read_labels(table: Path, source: Source) -> list[Label]:
    labels = []
    for row in read_table(table, ("file", "gloss"), OPTIONAL_COLUMNS):
        recording = listed_recording(row, "file", source, table, _seconds(row, "start"), _seconds(row, "end"))
        words = tuple(filter(None, map(str.strip, re.split(r"[;|\n]|,(?!\d{3})", row["words"]))))
        gloss = " ".join(row.filled("gloss").split())
        labels.append(Label(recording, gloss, words, mirror=row.yes_or_no("mirror"), signer=row["signer"]))
    if not labels:
        raise InputError(f"{table} has no rows. Add one for each clip, with its file and its gloss.")
    return labels


def listed_recording(
    row: Row, column: str, source: Source, table: Path, start: float | None, end: float | None
) -> Recording:
    if (start or 0) < 0 or (end is not None and end <= (start or 0)):
        raise row.error("the start is below 0 or not before the end. Leave both empty for the whole clip.")
    try:
        return source.find(row.filled(column), table.parent).between(start, end)
    except ValueError as error:
        raise row.error(str(error)) from None


def _seconds(row: Row, column: str) -> float | None:
    """Plain, or as a player shows them: 1:02.5 or 0:01:02."""
    if not re.fullmatch(r"(\d+:){1,2}\d+([.,]\d+)?", row[column]):
        return row.number(column)
    parts = row[column].replace(",", ".").split(":")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))


def labels_from_names(source: Source, template: Path) -> list[Label]:
    """Where a camera chose the names, writes a table to fill in at `template` and stops."""
    labels = [Label(recording, _gloss_in_name(recording)) for recording in source.recordings]
    if not (unnamed := [label.recording.name for label in labels if not label.gloss]):
        return labels
    if not template.exists():
        # The mark tells Excel that the text is UTF-8.
        with whole_file(template) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("file", "gloss", *OPTIONAL_COLUMNS))
            for label in labels:
                # A spreadsheet would run a cell that starts like a formula.
                name = re.sub(r"^(?=[\s=+@-])", "./", label.recording.name)
                gloss = "" if re.match(r"[\s=+@-]", label.gloss) else label.gloss
                writer.writerow((name, gloss, *[""] * len(OPTIONAL_COLUMNS)))
    raise InputError(
        f"{len(unnamed)} of the clips in {source.path} have names that say no sign, such as {unnamed[0]}. "
        f"Fill in the gloss column of {template}, then build again with --labels {template}."
    )


def _gloss_in_name(recording: Recording) -> str:
    path = PurePosixPath(recording.clip.name if recording.clip else recording.name.rpartition(".")[0])
    in_named_folder = path.parent.name and not CAMERA_NAME.fullmatch(path.parent.name)
    name = path.parent.name if in_named_folder else path.name
    gloss = COPY_MARK.sub("", unicodedata.normalize("NFC", name)).strip()
    return "" if CAMERA_NAME.fullmatch(gloss) or not gloss.isprintable() else gloss
