"""Glosses as a signer writes them, in the order of signing."""

from collections.abc import Sequence
from dataclasses import replace

from spoken2sign.dictionary.store import LETTER_PREFIX, fold, is_letter
from spoken2sign.text2gloss.glosser import Gloss
from spoken2sign.text2gloss.lexical import LexicalGlosser

PUNCTUATION = ",;:.!?，。；：！？"


class WrittenGlosses:
    """Spaces part the glosses, except within one that the dictionary has. `fs-WORD` is fingerspelled."""

    def __init__(self, lexical: LexicalGlosser) -> None:
        self.lexical, self.vocabulary = lexical, lexical.vocabulary

    def gloss(self, sentences: Sequence[str]) -> list[list[Gloss]]:
        return [self._sentence(sentence.split()) for sentence in sentences]

    def _sentence(self, words: list[str]) -> list[Gloss]:
        glosses: list[Gloss] = []
        at = 0
        while at < len(words):
            end = self._phrase_end(words, at)
            written = " ".join(words[at:end])
            name = written if self.vocabulary.find_gloss(written) else written.rstrip(PUNCTUATION)
            glosses += self._read(name) if name else []
            if glosses and name != written:
                glosses[-1] = replace(glosses[-1], ends_clause=True)
            at = end
        return glosses

    def _phrase_end(self, words: list[str], at: int) -> int:
        """`ICE CREAM` is one gloss, unless the dictionary writes it with a hyphen and has both parts."""
        best = at + 1
        for end in range(at + 2, len(words) + 1):
            if not self.vocabulary.has_phrase_from(fold(" ".join(words[at : end - 1])) + " "):
                break
            phrase = " ".join(words[at:end]).rstrip(PUNCTUATION).split()
            gloss = self.vocabulary.find_gloss(" ".join(phrase))
            if gloss and (" " in gloss or not all(map(self.vocabulary.find_gloss, phrase))):
                best = end
        return best

    def _read(self, name: str) -> list[Gloss]:
        if name.isascii() and name.isdecimal():
            return self.lexical.number(name)
        if self.vocabulary.find_gloss(name):
            return [Gloss(name)]
        if is_letter(name):
            return [Gloss(name[len(LETTER_PREFIX) :], "word")]
        is_number = name.lstrip("-")[:1].isdecimal()
        return self.lexical.gloss([name])[0] if is_number else [Gloss(name)]
