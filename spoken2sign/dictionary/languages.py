"""Codes of sign languages (ISO 639-3) and of spoken ones (ISO 639-1)."""

import re

from spoken2sign.errors import InputError

# The name, the abbreviation that signers use, and the spoken language around it.
COMMON = {
    "ase": ("American", "asl", "en"),
    "asf": ("Australian", "auslan", "en"),
    "bzs": ("Brazilian", "libras", "pt"),
    "bfi": ("British", "bsl", "en"),
    "csl": ("Chinese", "", "zh"),
    "dse": ("Dutch", "ngt", "nl"),
    "fsl": ("French", "lsf", "fr"),
    "gsg": ("German", "dgs", "de"),
    "ins": ("Indian", "", "en"),
    "ise": ("Italian", "lis", "it"),
    "jsl": ("Japanese", "", "ja"),
    "kvk": ("Korean", "ksl", "ko"),
    "mfs": ("Mexican", "lsm", "es"),
    "rsl": ("Russian", "", "ru"),
    "ssp": ("Spanish", "lse", "es"),
    "sgg": ("Swiss-German", "dsgs", "de"),
    "tsm": ("Turkish", "tid", "tr"),
}
COMMON_IN_WORDS = ", ".join(f"{code} ({name})" for code, (name, *_) in COMMON.items())


def sign_language_code(written: str | None) -> str:
    code = (written or "").strip().lower()
    for meant, (name, abbreviation, _) in COMMON.items():
        if code and code == abbreviation:
            raise InputError(
                f"The ISO 639-3 code of {name} Sign Language is {meant}. Give that, not {written}."
            )
    if not re.fullmatch("[a-z]{3}", code):
        raise InputError(f"Give --sign-language as an ISO 639-3 code. Common ones are {COMMON_IN_WORDS}.")
    return code


def spoken_language_code(written: str) -> str:
    """Without a region, so `en-GB` is `en`."""
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", written.strip().lower())):
        raise InputError(
            f"The spoken language {written!r} is no ISO 639-1 code. Give one such as en, de or zh."
        )
    return found[1]


def usual_spoken_language(sign_language: str) -> str:
    return COMMON[sign_language][2] if sign_language in COMMON else "en"
