"""The signs that a translation can draw on."""

import difflib
from dataclasses import replace
from functools import cache, cached_property

import torch

from spoken2sign.body.model import Body
from spoken2sign.dictionary import builtin
from spoken2sign.dictionary.store import Dictionary, Take, body_name, fold
from spoken2sign.motion import Motion

NEAR_MATCH_CANDIDATES = 3000


class Vocabulary:
    """A dictionary, and behind an ASL one the built-in signs. It caches, so it serves one text."""

    def __init__(self, dictionary: Dictionary, body: Body) -> None:
        self.dictionary, self.body = dictionary, body
        behind = (
            [builtin.built_in_dictionary(body)] if dictionary.sign_language == builtin.SIGN_LANGUAGE else []
        )
        self._dictionaries = list(dict.fromkeys([dictionary, *behind]))
        # The built-in words are English: Spanish `come` is not its COME.
        self._speaks_english = dictionary.spoken_language.lower().startswith(builtin.SPOKEN_LANGUAGE)
        self.motion = cache(self._motion)
        self.find_word = cache(self._find_word)
        self.find_gloss = cache(self._find_gloss)
        self.has_phrase_from = cache(self._has_phrase_from)

    @cached_property
    def alphabet(self) -> dict[str, str]:
        """From a letter or group of letters, in lower case, to its gloss."""
        return {key: gloss for source in self._dictionaries[::-1] for key, gloss in source.alphabet().items()}

    def takes(self, gloss: str, limit: int) -> list[Take]:
        """Those that are not dropped, best first."""
        return self._takes(gloss, limit)[1]

    def _takes(self, gloss: str, limit: int) -> tuple[Dictionary, list[Take]]:
        return next(
            (source, takes)
            for source in self._dictionaries
            if (takes := [take for take in source.takes(gloss, limit) if take.choice != "drop"])
        )

    def _motion(self, gloss: str, take: int = 0) -> Motion:
        """A take, counted from the best, on the mean body at the origin."""
        source, takes = self._takes(gloss, take + 1)
        motion = source.motion(takes[take])
        # Expression values mean something only on the body that they were fitted with.
        expression = (
            motion.expression if source.body == self._body_name else torch.zeros_like(motion.expression)
        )
        return replace(Motion.from_pose(motion.pose_rotvecs, motion.fps), expression=expression)

    def near_matches(self, word: str) -> list[str]:
        key = fold(word)
        known = {
            other
            for source in self._dictionaries
            for start in {key[:1], key[1:2], key[:3]}
            for other in source.words_from(start, NEAR_MATCH_CANDIDATES)
            if not other.startswith("fs ")
        }
        return [other for other in difflib.get_close_matches(key, known, 3, 0.7) if self.find_word(other)]

    @cached_property
    def _body_name(self) -> str:
        return body_name(self.body)

    def _find_word(self, *forms: str) -> str | None:
        """The gloss for the first form that has one. The user's own sign wins over a built-in one."""
        for source in self._dictionaries:
            for form in forms:
                may_match = source is self.dictionary or self._speaks_english or form.isdecimal()
                if may_match and (gloss := source.find_word(form)):
                    return gloss if source is self.dictionary else self.dictionary.find_word(gloss) or gloss
        return None

    def _find_gloss(self, name: str) -> str | None:
        return next(filter(None, (source.find_gloss(name) for source in self._dictionaries)), None)

    def _has_phrase_from(self, start: str) -> bool:
        return any(source.words_from(start, limit=1) for source in self._dictionaries)
