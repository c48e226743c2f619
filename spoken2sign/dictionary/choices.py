"""The user's say in which take of a sign is used."""

import difflib
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from spoken2sign.dictionary.store import Choice, Dictionary, Take
from spoken2sign.errors import InputError


def choose_takes(
    folder: str | Path, names: Sequence[str], choice: Choice | None, gloss: str | None = None
) -> list[Take]:
    """Pins, drops or restores the takes of the named recordings: all of them or, on an error, none."""
    with closing(Dictionary.load(folder)) as dictionary, dictionary.transaction():
        among = dictionary.takes() if gloss is None else takes_of_gloss(dictionary, gloss)
        chosen = [take for name in names for take in _named(name, among, folder)]
        for take in chosen:
            dictionary.choose(take, choice)
    return chosen


def takes_of_gloss(dictionary: Dictionary, gloss: str) -> list[Take]:
    takes = dictionary.takes(unicodedata.normalize("NFC", gloss))
    if not (takes := takes or dictionary.takes(dictionary.find_gloss(gloss) or gloss)):
        raise InputError(
            f"{dictionary.name} has no sign {gloss!r}. `spoken2sign dictionary info` lists them."
        )
    return takes


def _named(name: str, among: list[Take], folder: str | Path) -> list[Take]:
    """A gloss serves as the name of its only take."""

    def same(text: str) -> bool:
        return unicodedata.normalize("NFC", text) == unicodedata.normalize("NFC", name)

    by_source = [take for take in among if same(take.source)]
    if len(by_source) > 1:
        raise InputError(
            f"{name} gives {len(by_source)} signs. Name one with --gloss, such as {by_source[0].gloss}."
        )
    found = by_source or [take for take in among if same(take.gloss)]
    if len(found) > 1:
        sources = ", ".join(take.source for take in found[:10])
        raise InputError(f"{name} has {len(found)} takes. Name the recording of one: {sources}.")
    if not found:
        near = difflib.get_close_matches(name, [take.source for take in among], 3)
        remedy = (
            f"Did you mean {' or '.join(near)}?" if near else "`spoken2sign dictionary review` shows them."
        )
        raise InputError(f"{folder} has no take from {name}. {remedy}")
    return found
