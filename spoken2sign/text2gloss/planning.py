"""Decides how each gloss is signed: by its own sign, letter by letter, or not at all."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from spoken2sign.dictionary.store import fold
from spoken2sign.signing import Kind, PlannedSentence, PlannedSign, Question
from spoken2sign.text2gloss.glosser import Gloss
from spoken2sign.text2gloss.lexical import LexicalGlosser
from spoken2sign.text2gloss.tokens import is_question

# Latin letters that Unicode does not take apart.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
LONGEST_LETTER_GROUP = 4


class Planner:
    def __init__(self, lexical: LexicalGlosser) -> None:
        self.lexical, self.vocabulary, self.language = lexical, lexical.vocabulary, lexical.language
        self.missing: dict[str, bool] = {}  # from each word with no sign so far to whether it is spelled

    def plan(self, text: str, glosses: Sequence[Gloss], written_glosses: str = "") -> PlannedSentence:
        """A negation reaches to its clause's end, a question word to the sentence's."""
        roles = [gloss.role or self.language.role(gloss.name) for gloss in glosses]
        # People leave the question mark off `what is your name`.
        is_open = text[-1:].isalnum() and roles[:1] == ["question word"]
        asks = is_question(text) or is_question(written_glosses) or (is_open and not _has_clauses(glosses))
        asked_from = _start_of_wh_clause(glosses, roles)
        signs, negated = [], False
        for number, (gloss, role) in enumerate(zip(glosses, roles, strict=True)):
            negated = role == "negation" or (negated and fold(gloss.name) not in self.language.conjunctions)
            question: Question | None = None
            if asks:
                question = "yes/no" if asked_from is None else "wh" if number >= asked_from else None
            signs.append(PlannedSign(*self._resolve(gloss), gloss.ends_clause, negated, question))
            negated = negated and not gloss.ends_clause
        return PlannedSentence(text, tuple(signs))

    def _resolve(self, gloss: Gloss) -> tuple[str, Kind, tuple[str, ...]]:
        if gloss.kind == "unsigned":
            return gloss.name, "skipped", ()
        if gloss.kind == "gloss" and (found := self._find(gloss.name)):
            return found, "sign", (found,)
        letters = self._spell(gloss.name)
        self.missing[gloss.name] = bool(letters)
        return gloss.name, "spelled" if letters else "skipped", letters

    def _find(self, name: str) -> str | None:
        found = self.vocabulary.find_gloss(name)
        return found or self.vocabulary.find_word(name, *self.language.synonyms(fold(name)))

    def _spell(self, word: str) -> tuple[str, ...]:
        """The glosses of its letters and digits, or none if one of them has no sign."""
        alphabet = self.vocabulary.alphabet
        rest, letters = "".join(self._in_alphabet(word)), []
        while rest:
            length = next((size for size in range(LONGEST_LETTER_GROUP, 1, -1) if rest[:size] in alphabet), 1)
            group, rest = rest[:length], rest[length:]
            digit = self.lexical.number(group)[0] if group.isdecimal() else None
            letter = digit.name if digit and digit.kind == "gloss" else alphabet.get(group)
            if not letter:
                return ()
            letters.append(letter)
        return tuple(letters)

    def _in_alphabet(self, word: str) -> Iterator[str]:
        """Without apostrophes and hyphens, and without the accents that the alphabet lacks."""
        for letter in re.sub(r"['’\-_. ]", "", word.lower()):
            if letter not in self.vocabulary.alphabet and not letter.isnumeric():
                parts = unicodedata.normalize("NFKD", self.language.respelled(letter).casefold())
                letter = re.sub("[\u0300-\u036f]", "", parts).translate(PLAIN_LETTERS)
            yield letter


def _has_clauses(glosses: Sequence[Gloss]) -> bool:
    return any(gloss.ends_clause for gloss in glosses[:-1])


def _start_of_wh_clause(glosses: Sequence[Gloss], roles: Sequence[str | None]) -> int | None:
    """A question word inside a clause asks nothing: `Do you know where he is?` wants a yes or a no."""
    start = 0
    for number, (gloss, role) in enumerate(zip(glosses, roles, strict=True)):
        is_last = gloss.ends_clause or number == len(glosses) - 1
        if role == "question word" and (number - start < 2 or is_last):
            return start
        start = number + 1 if is_last else start
    return None
