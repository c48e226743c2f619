"""Lexicons of `spoken-to-signed`: `.pose` files and an `index.csv` of words, times and priorities."""

from pathlib import Path, PurePosixPath

from spoken2sign.dictionary.labels import listed_recording
from spoken2sign.dictionary.recordings import Label, Source
from spoken2sign.dictionary.store import LETTER_PREFIX, is_letter
from spoken2sign.errors import InputError
from spoken2sign.tables import Row, read_table

INDEX_NAME = "index.csv"
COLUMNS = ("path", "spoken_language", "signed_language", "words", "glosses")
OPTIONAL_COLUMNS = ("start", "end", "priority", "segment_start", "segment_end")
FEWEST_LETTERS = 15  # among words, fewer single letters than this are words too, like "I" and "a"


def read_lexicon(
    index: Path, source: Source, sign_language: str, spoken_language: str | None
) -> tuple[list[Label], str]:
    """The rows of one pair of languages, and the spoken one, which may be left open if there is only one."""
    rows = read_table(index, COLUMNS, OPTIONAL_COLUMNS)
    pairs = [(row["signed_language"].lower(), row["spoken_language"].lower()) for row in rows]
    fitting = {pair for pair in pairs if pair[0] == sign_language and spoken_language in (None, pair[1])}
    if len(fitting) != 1:
        held = ", ".join(f"{signed} with {spoken}" for signed, spoken in sorted(fitting or set(pairs)))
        raise InputError(
            f"{index} holds {held or 'no rows'}. Choose one pair with --sign-language and --spoken-language."
        )
    rows = [row for row, pair in zip(rows, pairs, strict=True) if pair in fitting]
    labels = []
    for row, spells in zip(rows, _which_spell(rows), strict=True):
        # A segment is where the signing is, within the clip. An end of 0 is the end of the file.
        start = row.number("segment_start") or row.number("start") or 0
        end = max(row.number("segment_end") or row.number("end") or 0, 0)
        recording = listed_recording(row, "path", source, index, start / 1000, end / 1000 or None)
        gloss = LETTER_PREFIX * spells + _gloss(row)
        words = (row["words"],) if row["words"] and not is_letter(gloss) else ()
        labels.append(Label(recording, gloss, words, priority=round(row.number("priority") or 0)))
    return labels, fitting.pop()[1]


def _gloss(row: Row) -> str:
    return row["glosses"] or row.filled("words")


def _which_spell(rows: list[Row]) -> list[bool]:
    """A lexicon does not mark its alphabet, other than by file names that start with `fs-`."""
    glosses = [_gloss(row) for row in rows]
    single = [len(gloss) == 1 and gloss.isalpha() for gloss in glosses]
    if 2 * sum(single) > len(rows) and all(len(gloss) <= 3 for gloss in glosses):
        return [not gloss.isdigit() for gloss in glosses]  # nothing but an alphabet, with groups such as SCH
    marked = [
        is_letter(PurePosixPath(row["path"]).name) and len(gloss) <= 3 and not is_letter(gloss)
        for row, gloss in zip(rows, glosses, strict=True)
    ]
    letters = {gloss.lower() for gloss, is_single in zip(glosses, single, strict=True) if is_single}
    return marked if any(marked) or len(letters) < FEWEST_LETTERS else single
