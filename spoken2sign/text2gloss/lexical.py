"""A glosser that needs no training. It keeps the spoken word order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spoken2sign.dictionary.store import fold
from spoken2sign.dictionary.vocabulary import Vocabulary
from spoken2sign.text2gloss.glosser import Gloss
from spoken2sign.text2gloss.language import Language
from spoken2sign.text2gloss.tokens import Token, is_question, split_clauses


class LexicalGlosser:
    """Takes the longest phrase that has a sign, as written or in its base forms."""

    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        self.vocabulary, self.language = vocabulary, language

    def gloss(self, sentences: Sequence[str]) -> list[list[Gloss]]:
        return [self._sentence(sentence) for sentence in sentences]

    def _sentence(self, sentence: str) -> list[Gloss]:
        glosses: list[Gloss] = []
        for clause in split_clauses(sentence, self.language):
            at = 0
            while at < len(clause):
                found, end = self._next(clause, at, sentence)
                joiner = "" if clause[at].kind == "character" else " "
                role = self.language.role(joiner.join(token.text for token in clause[at:end]))
                # Characters with no sign are named together, since they are likely one word.
                follows_character = at and not joiner and clause[at - 1].kind == "character"
                if follows_character and glosses[-1].kind == found[0].kind == "word":
                    found = [Gloss(glosses.pop().name + found[0].name, "word")]
                glosses += [replace(gloss, role=role) for gloss in found]
                at = end
            glosses[-1] = replace(glosses[-1], ends_clause=True)
        return glosses

    def _next(self, clause: list[Token], at: int, sentence: str) -> tuple[list[Gloss], int]:
        """The glosses for the tokens from `at` on, and where those tokens end."""
        token = clause[at]
        gloss, end = self._longest(clause, at, "")
        if end <= at + 1 and self._is_unsigned(clause, at, sentence):
            return [Gloss(token.text, "unsigned")], at + 1
        if end < at + 2 and (pair := self._number_in_two_words(clause[at : at + 2])):
            return self.number(pair), at + 2
        if gloss:
            return [Gloss(gloss)], end
        if token.kind in ("number", "ordinal"):
            return self.number(token.text), at + 1
        if digits := self.language.number_values.get(token.key):
            return self.number(digits), at + 1
        return [Gloss(token.text, "word")], at + 1

    def number(self, text: str) -> list[Gloss]:
        """Its own sign, or the signs for the words of its name, or else digit by digit."""
        digits = "".join(filter(str.isdecimal, text))
        name = self.language.number_name(digits, ordinal=digits != text)
        forms = [text, name, *self.language.synonyms(name)] if name else [text]
        if gloss := self.vocabulary.find_word(*forms):
            return [Gloss(gloss)]
        parts = [self.vocabulary.find_word(word) for word in (name or "").split()]
        return [Gloss(part) for part in parts if part] if parts and all(parts) else [Gloss(text, "word")]

    def _number_in_two_words(self, pair: list[Token]) -> str | None:
        return self.language.number_values.get(" ".join(token.key for token in pair)) if pair[1:] else None

    def _is_unsigned(self, clause: list[Token], at: int, sentence: str) -> bool:
        token, language = clause[at], self.language
        if token.key in language.auxiliaries and at + 1 < len(clause):
            has_subject = any(other.key in language.subjects for other in clause[max(at - 4, 0) : at])
            asks = is_question(sentence) or clause[at + 1].key in language.subjects
            return clause[at + 1].key in language.negations or (asks and not has_subject)
        if at and clause[at - 1].kind == "number" and token.key in language.after_numbers:
            return False
        if at and len(token.text) == 1 and token.text.isupper():  # the letter, as in `vitamin A`
            following = clause[at + 1].text if at + 1 < len(clause) else ""
            if not following or following.islower():
                return False
        if token.kind != "unsigned" and token.key not in language.unsigned:
            return False
        # A dictionary's own sign for `the` or an emoji is used, but its `a` is the letter.
        return (len(token.key) == 1 and token.key.isascii()) or not self.vocabulary.find_word(token.key)

    def _longest(self, clause: list[Token], at: int, start: str) -> tuple[str | None, int]:
        """The sign for the longest phrase that begins with `start` and goes on at `at`, and where it ends."""
        best: tuple[str | None, int] = (None, 0)
        for form, end in self._forms(clause, at, is_first=not start):
            is_number = not start and end == at + 1 and clause[at].kind == "number"
            if end > best[1] and not is_number and (gloss := self.vocabulary.find_word(start + form)):
                best = gloss, end
            if end < len(clause):
                is_spaced = "character" not in (clause[end - 1].kind, clause[end].kind)
                if self.vocabulary.has_phrase_from(longer := start + form + " " * is_spaced):
                    best = max(best, self._longest(clause, end, longer), key=lambda found: found[1])
        return best

    def _forms(self, clause: list[Token], at: int, is_first: bool) -> Iterator[tuple[str, int]]:
        """The ways to read the tokens from `at` on, best first, each with where it ends."""
        token, language = clause[at], self.language
        yield from ((whole, at + count) for whole, count in token.wholes)
        if at + 1 < len(clause) and (pair := f"{token.key} {clause[at + 1].key}") in language.also:
            yield from ((form, at + 2) for form in language.synonyms(pair))
        forms = [token.key, *language.synonyms(token.key)]
        # A list of lemmas takes time to load, so it is asked only for a word that needs it.
        if is_first and (gloss := self.vocabulary.find_word(token.key)):
            forms.append(fold(gloss))
        elif token.kind == "word" and token.key not in language.unsigned:
            lemma = language.lemma(token.text)
            forms += [lemma, *language.synonyms(lemma)] if lemma else []
        yield from ((form, at + 1) for form in dict.fromkeys(forms))
