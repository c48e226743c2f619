"""Cuts text as people type it into sentences, clauses and tokens."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import regex

from spoken2sign.dictionary.store import fold
from spoken2sign.text2gloss.language import Language

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
CLAUSE_MARKS = ",;:.!?…—–()[]{}，。；：！？、（）،؟।"
# Unlike an emoji, these change what a sentence says, so they need a sign.
MEANINGFUL_SYMBOL = regex.compile(r"[\p{Sc}\p{N}%‰°℃℉+\-=×÷±≠≤≥<>&]")
RAISED_DIGIT = regex.compile("[⁰¹²³⁴-⁹₀-₉]")  # compared as plain digits, they would turn 10² into 102

_LETTER = rf"[\p{{L}}--[{UNSPACED}ʼ]]"
_CLOSERS = r"""["'”’“»«)\]」』]*"""
_SENTENCE_END = regex.compile(rf"(?<![.!?…؟।])[.!?…؟।]++{_CLOSERS}(?=\s|[{UNSPACED}])|[。！？]+{_CLOSERS}|\n")
_OPENERS = "\"'“”„‘’«»¿¡(["
_OUTER_PUNCTUATION = CLAUSE_MARKS + _OPENERS


@dataclass(frozen=True)
class Token:
    text: str
    kind: Literal["word", "number", "ordinal", "character", "unsigned"]  # `character`: of an unspaced script
    # Spellings that stand for several tokens from this one on, and for how many: `don't`, `e-mail`, `C++`.
    wholes: tuple[tuple[str, int], ...] = ()

    @property
    def key(self) -> str:
        return fold(self.text)


def clean(text: str) -> str:
    """In NFC, with plain line ends, and without the invisible characters that no file format holds."""
    text = regex.sub(r"[\p{Cs}\p{Noncharacter_Code_Point}\ufeff\xad\u200b\u200e\u200f\u2060]", "", text)
    text = regex.sub(r"\x1b\[[\d;]*m", "", text)  # a terminal's colours
    lines = (" ".join(regex.sub(r"\p{Cc}", " ", line).split()) for line in text.splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def split_sentences(text: str, language: Language) -> list[str]:
    """A line break also ends a sentence."""
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        word = regex.split(r"[\s(]", text[max(start, end.start() - 12) : end.start()])[-1]
        is_initials = regex.fullmatch(r"(?!I$)\p{Lu}|(\p{L}\.)+\p{L}", word)
        following = regex.match(r"\s*(\w*)", text, pos=end.end())[1]
        is_date = word.isdecimal() and following.lower() in language.months
        if end[0] != "." or not (is_initials or is_date or word.lower() in language.abbreviations):
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in [*sentences, text[start:].strip()] if sentence]


def is_question(sentence: str) -> bool:
    return bool(regex.search(r"(?r)[?？؟][^\p{L}\p{N}]*$", sentence))


def split_clauses(sentence: str, language: Language) -> list[list[Token]]:
    sentence = regex.sub(r"(\p{Sc})(\d+(?:[.,]\d+)*)(?!\w)", r"\2\1", sentence)  # `$5` is said `5 dollars`
    clauses: list[list[Token]] = [[]]
    for chunk in regex.finditer(r"\S+", sentence):
        parts: list[list[Token]] = [[]]
        for match in _token_pattern(language).finditer(sentence, *chunk.span()):
            if match["mark"] and _ends_clause(sentence, match.start()):
                parts.append([])
            else:
                parts[-1] += _tokens(match, sentence, language)
        if len(filled := [part for part in parts if part]) == 1 and not RAISED_DIGIT.search(chunk[0]):
            whole = fold(chunk[0].rstrip(_OUTER_PUNCTUATION).lstrip(_OPENERS))
            joined = [whole.replace(" ", "")] if whole.replace(" ", "").isalpha() else []
            filled[0][:] = _standing_for(filled[0], whole, *joined)
        clauses[-1] += parts[0]
        clauses += parts[1:]
    return [clause for clause in clauses if clause]


@cache
def _token_pattern(language: Language) -> regex.Pattern:
    word = rf"{_LETTER}[{_LETTER}\p{{M}}\u200c\u200d]*"
    separator = regex.escape(language.thousands) or "(?!)"
    return regex.compile(
        rf"(?P<number>(?<!\d[.,])[1-9]\d{{0,2}}(?:{separator}\d{{3}})+(?!\d)|\d+)"
        rf"(?P<ordinal>(?i:{language.ordinal or '(?!)'})(?!\p{{L}}))?"
        rf"|(?P<character>[[{UNSPACED}]&&[\p{{L}}\p{{Nl}}]]\p{{M}}*)"
        rf"|(?P<initials>{_LETTER}(?:\.{_LETTER})+(?!\p{{L}})\.?)"
        rf"|(?P<word>{word}(?:['’‘ʼ´`]{word})*)"
        r"|(?P<mark>\X)",
        regex.VERSION1,
    )


def _tokens(match: regex.Match, sentence: str, language: Language) -> list[Token]:
    if match["number"]:
        digits = "".join(str(int(digit)) for digit in match["number"] if digit.isdecimal())
        return [Token(digits + match["ordinal"], "ordinal") if match["ordinal"] else Token(digits, "number")]
    if match["character"]:
        return [Token(match[0], "character")]
    if match["initials"]:
        return _standing_for([Token(match[0], "word")], fold(match[0]).replace(".", ""))
    if match["word"]:
        words = language.expanded(regex.sub("[’‘ʼ´`]", "'", match[0]))
        return _standing_for([Token(word, "word") for word in words], fold(match[0]))
    return _symbol_tokens(sentence, match.start(), match[0], language)


def _ends_clause(sentence: str, at: int) -> bool:
    is_in_number = sentence[at] in ".,:–" and sentence[at + 1 : at + 2].isdecimal()
    if is_in_number and not sentence[at - 1 : at].isdecimal():  # only `.5` and `–4` start with a mark
        is_in_number = sentence[at] in ".–" and not sentence[at - 1 : at].strip()
    return sentence[at] in CLAUSE_MARKS and not is_in_number


def _symbol_tokens(sentence: str, at: int, mark: str, language: Language) -> list[Token]:
    before, after = sentence[at - 1 : at], sentence[at + 1 : at + 4]
    starts_number = regex.match(r"\p{Sc}?\.?\d", after)
    if mark in ".,/" and after[:1].isdecimal() and (before.isdecimal() or mark == "."):
        words = language.between_digits.get(mark, mark)
    elif mark in ":-‐–" and before.isdecimal() and starts_number:
        words = ""
    elif mark == "−" or (mark in "-‐–" and starts_number and not regex.match(_LETTER, before, regex.V1)):
        words = language.symbols.get("-", "-")
    elif mark in "<>#" and not regex.match(r" ?\d", after):
        words = ""
    elif RAISED_DIGIT.match(mark):
        return [Token(word, "word") for word in language.symbols.get(mark, "").split()] or [
            Token(mark, "unsigned")
        ]
    elif mark != "-" and (mark in language.symbols or MEANINGFUL_SYMBOL.match(mark)):
        words = language.symbols.get(mark, mark)
    elif regex.match(r"\p{P}|[´`ʼ]", mark):
        return []
    else:
        words = ""
    tokens = [Token(word, "word") for word in words.split()] or [Token(mark, "unsigned")]
    return _standing_for(tokens, mark)


def _standing_for(tokens: list[Token], *spellings: str) -> list[Token]:
    first = tokens[0]
    wholes = [(spelling, len(tokens)) for spelling in spellings if spelling and spelling != first.key]
    return [replace(first, wholes=(*wholes, *first.wholes)), *tokens[1:]] if wholes else tokens
