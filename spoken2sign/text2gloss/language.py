"""What the lexical glosser knows about a spoken language."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cache, cached_property

import yaml
lazy from num2words import num2words
lazy from simplemma.strategies import DictionaryLookupStrategy
lazy from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY, dictionary_factory

from spoken2sign.dictionary.store import fold
from spoken2sign.files import ASSETS
from spoken2sign.text2gloss.glosser import Role

LONGEST_NAMED_NUMBER = 12  # digits


@dataclass(frozen=True, eq=False)
class Language:
    """Read from `assets/languages/CODE.yaml`. A language with no file still has lemmas and number words."""

    code: str
    unsigned: frozenset[str] = frozenset()  # left out, unless the dictionary has a sign for them
    auxiliaries: frozenset[str] = (
        frozenset()
    )  # left out before a negation, and in a question before its subject
    subjects: frozenset[str] = frozenset()
    after_numbers: frozenset[str] = frozenset()  # unsigned words that are something else after a number
    negations: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()  # a negation does not reach past them
    question_words: frozenset[str] = frozenset()
    abbreviations: frozenset[str] = frozenset()  # their full stop ends no sentence
    months: frozenset[str] = frozenset()  # nor does one between a number and these
    uninflected: frozenset[str] = frozenset()  # never replaced by their lemma
    thousands: str = ""  # the separator
    ordinal: str = ""  # a pattern for what follows the digits
    digits: str = ""  # the characters for 0, 1, 2 and so on
    contractions: dict[str, str] = field(default_factory=dict)  # from a pattern to its replacement
    also: dict[str, str] = field(default_factory=dict)  # from one or two words to others with the same sign
    respelling: dict[str, str] = field(default_factory=dict)  # for glosses and alphabets that lack a letter
    symbols: dict[str, str] = field(default_factory=dict)  # to their words
    between_digits: dict[str, str] = field(default_factory=dict)  # marks to their words, or to "" if unsigned

    def expanded(self, word: str) -> list[str]:
        """The words that a contraction stands for. Any other word comes back alone."""
        for pattern, replacement in self._contractions:
            word = pattern.sub(replacement, word) if pattern.search(word) else word
        return word.split()

    @cached_property
    def _contractions(self) -> list[tuple[re.Pattern[str], str]]:
        return [(re.compile(pattern, re.IGNORECASE), words) for pattern, words in self.contractions.items()]

    def respelled(self, key: str) -> str:
        return "".join(self.respelling.get(letter, letter) for letter in key)

    def synonyms(self, key: str) -> list[str]:
        found = self.also[key].split(", ") if key in self.also else []
        return [*found, self.respelled(key)] if self.respelled(key) != key else found

    def lemma(self, word: str) -> str | None:
        """Only from the word list, since a guess would turn a name into another word."""
        if self.code not in dictionary_factory.SUPPORTED_LANGUAGES or fold(word) in self.uninflected:
            return None
        word = word if word.istitle() else word.lower()
        lemma = DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY).get_lemma(word, self.code)
        return fold(lemma) if lemma else None

    def number_name(self, digits: str, ordinal: bool = False) -> str | None:
        if len(digits) > LONGEST_NAMED_NUMBER or digits != str(number := int(digits)):
            return None
        if number < len(self.digits):
            return self.digits[number]
        with suppress(NotImplementedError, OverflowError):
            name = num2words(number, lang=self.code, to="ordinal" if ordinal else "cardinal")
            return fold(name.replace(",", "").replace(" and ", " "))
        return None

    @cached_property
    def number_values(self) -> dict[str, str]:
        """From the names of the numbers below 100 to their digits."""
        return {name: digits for digits in map(str, range(100)) if (name := self.number_name(digits))}

    def role(self, phrase: str) -> Role | None:
        words = {part for word in fold(phrase).split() for part in self.expanded(word)}
        if words & self.negations:
            return "negation"
        return "question word" if words & self.question_words else None


@cache
def load_language(code: str) -> Language:
    """`code` is ISO 639-1, with or without a region."""
    code = re.split("[-_]", code.lower())[0]
    files = {path.stem: path for path in (ASSETS / "languages").glob("*.yaml")}
    if code not in files:
        return Language(code)
    # The base loader keeps `no` and `on` as words.
    given = yaml.load(files[code].read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    word_lists = {entry.name for entry in fields(Language) if isinstance(entry.default, frozenset)} & set(
        given
    )
    return Language(code, **given | {name: frozenset(given[name].split()) for name in word_lists})
