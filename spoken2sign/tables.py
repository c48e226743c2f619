"""CSV tables as people type them and spreadsheets save them."""

import csv
import difflib
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from spoken2sign.errors import InputError
from spoken2sign.files import whole_file

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 20  # titles and notes may stand above it
SPLITS: dict[str, Literal["train", "val", "test"]] = {
    "train": "train",
    "training": "train",
    "test": "test",
    "testing": "test",
}
SPLITS |= dict.fromkeys(("val", "dev", "valid", "validation"), "val")


@dataclass(frozen=True)
class Row:
    """Cells by lower-case column name, stripped and in NFC. A cell or column that is absent reads as ""."""

    cells: Mapping[str, str]
    table: str
    line: int

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, cause_and_remedy: str) -> InputError:
        return InputError(f"{self.table}, line {self.line}: {cause_and_remedy}")

    def filled(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"the {column} is empty. Fill it in, or delete the row.")
        return self[column]

    def number(self, column: str) -> float | None:
        """With a decimal point or comma. None for an empty cell."""
        if not (text := self[column]):
            return None
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            readings = f"{text.replace(',', '.')} or {text.replace(',', '')}"
            raise self.error(f"the {column} {text!r} may mean {readings}. Write one of those.")
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"the {column} {text!r} is not a number. Write one such as 12 or 1.5.")
        return value

    def yes_or_no(self, column: str) -> bool | None:
        """None for an empty cell."""
        answers = {"": None} | dict.fromkeys(("yes", "y", "true", "1", "1.0", "x"), True)
        answers |= dict.fromkeys(("no", "n", "false", "0", "0.0"), False)
        if self[column].lower() not in answers:
            raise self.error(f"{column} is {self[column]!r}. Write yes or no, or leave it empty.")
        return answers[self[column].lower()]


def frame_range(row: Row) -> tuple[int, int]:
    start, end = row.number("start"), row.number("end")
    if start is None or end is None or not 0 <= start < end or start % 1 or end % 1:
        raise row.error("start and end are not rising frame numbers. Count from 0, and exclude the end.")
    return int(start), int(end)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with whole_file(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def read_table(path: str | Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header that has every `required` column. Empty rows are left out."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (FileNotFoundError, IsADirectoryError) as error:
        raise InputError(f"There is no file at {path}. Give the path of a CSV table.") from error
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    lines = list(io.StringIO(text))
    header_line, delimiter, columns = _find_header(lines, required, str(path))
    _check_columns(columns, required, optional, f"{path}, line {header_line}")

    # A table of one column has no delimiter, so a comma in it is text.
    reader = csv.reader(
        lines[header_line:],
        delimiter=delimiter if len(columns) > 1 else "\x1f",
        skipinitialspace=True,
        strict=True,
    )
    rows, line = [], header_line + 1
    try:
        for raw in reader:
            cells = [unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip() for cell in raw]
            row = Row(dict(zip(columns, cells, strict=False)), str(path), line)
            line = header_line + reader.line_num + 1
            is_comment = len(columns) > 1 and len(cells) == 1 and cells[0].startswith(("# ", "```"))
            if not any(cells) or is_comment or (len(columns) > 1 and list(map(_column, cells)) == columns):
                continue
            if any(cells[len(columns) :]):
                raise row.error(
                    f"the row has {len(cells)} cells and the header {len(columns)}. "
                    f"Put double quotes around a cell that holds {delimiter!r}."
                )
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is not closed, or text follows it ({error}). "
            'Put double quotes around the whole cell, and write "" for one inside it.'
        ) from error
    return rows


def _column(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip("\ufeff \t\xa0").lower().replace(" ", "_")


def _find_header(lines: list[str], required: Sequence[str], table: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], start=1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            if set(required) <= set(columns := list(map(_column, cells))):
                return number, delimiter, columns
    first = next((line.strip()[:80] for line in lines if line.strip()), "")
    raise InputError(
        f"{table} has no header with the columns {', '.join(required)}; it starts with {first!r}. "
        f"Make its first line `{','.join(required)}`."
    )


def _check_columns(columns: list[str], required: Sequence[str], optional: Sequence[str], where: str) -> None:
    known = [*required, *optional]
    for column in known:
        if columns.count(column) > 1:
            raise InputError(f"{where}: there are two columns named {column}. Keep one.")
    # A misspelt optional column would otherwise be ignored in silence.
    absent = [column for column in optional if column not in columns]
    for column in columns:
        if column not in known and (meant := difflib.get_close_matches(column, absent, 1, cutoff=0.75)):
            raise InputError(f"{where}: the column {column!r} is unknown. Name it {meant[0]}, or delete it.")
