"""The ASL dictionary that ships with the package."""

import sqlite3
from functools import cache

from spoken2sign.body.model import Body
from spoken2sign.dictionary.store import Dictionary, Take, body_name
from spoken2sign.motion import Motion
from spoken2sign.notation import starter_signs

SIGN_LANGUAGE, SPOKEN_LANGUAGE = "ase", "en"


class _Notated(Dictionary):
    """Held in memory. A sign is turned into motion when it is first used, which keeps a cold start quick."""

    def __init__(self, body: Body) -> None:
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        super().__init__(connection, "the built-in dictionary")
        self._start(
            {"sign_language": SIGN_LANGUAGE, "spoken_language": SPOKEN_LANGUAGE, "body": body_name(body)}
        )
        self._signs = {sign.gloss: sign for sign in starter_signs(body)}
        self.put("built-in", "", [])
        for sign in self._signs.values():
            self._insert(Take(sign.gloss, "built-in", sign.words), "built-in")

    def motion(self, take: Take) -> Motion:
        return self._signs[take.gloss].motion

    def close(self) -> None:
        """It stays open, since every caller shares it."""


def built_in_dictionary(body: Body | None = None) -> Dictionary:
    """The letters, digits and everyday signs, on `body` or else on the open body."""
    return _on_body(body or Body.load())


_on_body = cache(_Notated)
