"""How the field splits a sentence into the tokens that it scores."""

import re
import unicodedata
from itertools import groupby
from typing import Literal

Tokenisation = Literal["words", "characters", "phoenix"]

_LETTER = r"(?:SCH|NN|[A-ZÄÖÜ])"


def scored_tokens(sentence: str, tokenisation: Tokenisation) -> list[str]:
    sentence = unicodedata.normalize("NFC", sentence)
    if tokenisation == "characters":
        return list("".join(sentence.split()))
    return clean_phoenix_glosses(sentence) if tokenisation == "phoenix" else sentence.split()


def clean_phoenix_glosses(glosses: str) -> list[str]:
    """The simplification that Phoenix's evaluation applies to both sides."""
    text = re.sub(r"__\w+?__|(?<!\S)(?:LOC-|CL-)+|-PLUSPLUS\b", "", glosses.upper())
    text = re.sub(r"(?<=[A-ZÄÖÜ])RAUM\b", "", " ".join(text.split()))
    text = re.sub(r"(?<!\S)WIE AUSSEHEN\b", "WIE-AUSSEHEN", text)
    text = re.sub(rf"(?<![^ +])({_LETTER}) (?={_LETTER}(?![^ +]))", r"\1+", text)
    return [gloss for gloss, _ in groupby(text.split())]
