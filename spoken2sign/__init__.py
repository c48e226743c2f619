"""Text in, sign language on a 3D avatar out.

>>> import spoken2sign
>>> spoken2sign.translate("Hello, my name is Anna.").save("hello.mp4")
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spoken2sign.api import Sentence as Sentence
    from spoken2sign.api import Signer as Signer
    from spoken2sign.api import Translation as Translation
    from spoken2sign.api import read_sentences as read_sentences
    from spoken2sign.api import translate as translate
    from spoken2sign.body.model import Body as Body
    from spoken2sign.connector.interface import Connector as Connector
    from spoken2sign.dictionary.build import build_dictionary as build_dictionary
    from spoken2sign.dictionary.store import Dictionary as Dictionary
    from spoken2sign.errors import InputError as InputError
    from spoken2sign.fitting.loop import estimate as estimate
    from spoken2sign.fitting.result import Fit as Fit
    from spoken2sign.motion import Motion as Motion
    from spoken2sign.rendering import Look as Look
    from spoken2sign.retrieval.interface import Retriever as Retriever
    from spoken2sign.retrieval.scoring import score_takes as score_takes

# Each name is imported on first use, so that `--help` waits for no torch, and a translation for no Lightning.
_HOMES = dict.fromkeys(("Sentence", "Signer", "Translation", "read_sentences", "translate"), "api") | {
    "Body": "body.model",
    "Connector": "connector.interface",
    "build_dictionary": "dictionary.build",
    "Dictionary": "dictionary.store",
    "InputError": "errors",
    "estimate": "fitting.loop",
    "Fit": "fitting.result",
    "Motion": "motion",
    "Look": "rendering",
    "Retriever": "retrieval.interface",
    "score_takes": "retrieval.scoring",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'spoken2sign' has no attribute {name!r}")
    return getattr(importlib.import_module(f"spoken2sign.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
