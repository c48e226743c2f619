"""One form for a corpus's text and for what people type: lower case, numbers in words, plain marks."""

import re
from dataclasses import replace
from functools import cache

from spoken2sign.text2gloss.language import Language, load_language
from spoken2sign.text2gloss.tokens import Token, clean, is_question, split_clauses

MARKS = (",", ".", "?")
MONTHS = "januar|februar|märz|april|mai|juni|juli|august|september|oktober|november|dezember"
# What is read aloud in another way than it is written.
SPOKEN_FORMS = {
    "de": {
        r"°\s?C\b|℃": "°",
        r"(?<=\d)\s?[-–]\s?(?=\d)": " bis ",
        r"(?<=\d)\.(?=\d{1,2}(?!\d))": ",",
        r"\b(\d{1,2}):00(\s?Uhr)?": r"\1 Uhr",
        r"\b(\d{1,2}):0?(\d{1,2})(\s?Uhr)?": r"\1 Uhr \2",
    },
    "zh": {r"°\s?C": "°", r"([\d.]+)%": r"百分之\1", r"(?<=\d):00": "点", r"(?<=\d):(?=\d)": "点"},
}


def normalise(sentence: str, language_code: str) -> list[str]:
    """Words, or the characters of an unspaced script, with `,` between clauses and `.` or `?` at the end."""
    language, sentence = _uncontracted(language_code), clean(sentence)
    for pattern, spoken in SPOKEN_FORMS.get(language.code, {}).items():
        sentence = re.sub(pattern, spoken, sentence)
    if language.code == "de":
        date = rf"(?i)\b(\d\d?)\.\s*(?=({MONTHS})\b)"
        sentence = re.sub(
            date, lambda day: f"{language.number_name(day[1].lstrip('0') or '0', True)}n ", sentence
        )
    words = []
    for clause in split_clauses(sentence, language):
        if found := [word for token in clause for word in _spoken(token, language)]:
            words += [*found, ","]
    return [*words[:-1], "?" if is_question(sentence) else "."] if words else []


@cache
def _uncontracted(code: str) -> Language:
    return replace(load_language(code), contractions={})


def _spoken(token: Token, language: Language) -> list[str]:
    if token.kind == "unsigned":
        return []
    if token.kind not in ("number", "ordinal"):
        return list(token.key) if language.code == "zh" and not token.key.isascii() else [token.key]
    digits = "".join(filter(str.isdecimal, token.text))
    if language.code == "zh":
        return list(_chinese_number(digits))
    name = language.number_name(digits, token.kind == "ordinal")
    return (name or " ".join(language.number_name(digit) or digit for digit in digits)).split()


def _chinese_number(digits: str) -> str:
    """Years, codes and long numbers are read digit by digit."""
    names = ["零一二三四五六七八九"[int(digit)] for digit in digits]
    if digits[0] == "0" or len(digits) > 5 or (len(digits) > 3 and not digits.endswith("00")):
        return "".join(names)
    units = ("万", "千", "百", "十", "")[-len(digits) :]
    name = "".join(name + unit * (name != "零") for name, unit in zip(names, units, strict=True))
    return re.sub("^一十", "十", re.sub("零+", "零", name).rstrip("零"))
