"""Text in, sign language on a 3D avatar out.

>>> import spoken2sign
>>> spoken2sign.translate("Hello, my name is Anna.").save("hello.mp4")
"""

# Lazy, so that `--help` waits for no torch, and a translation for no Lightning.
lazy from spoken2sign.api import Sentence, Signer, Translation, read_sentences, translate
lazy from spoken2sign.body.model import Body
lazy from spoken2sign.connector.interface import Connector
lazy from spoken2sign.dictionary.build import build_dictionary
lazy from spoken2sign.dictionary.store import Dictionary
lazy from spoken2sign.errors import InputError
lazy from spoken2sign.fitting.loop import estimate
lazy from spoken2sign.fitting.result import Fit
lazy from spoken2sign.motion import Motion
lazy from spoken2sign.rendering import Look
lazy from spoken2sign.retrieval.interface import Retriever
lazy from spoken2sign.retrieval.scoring import score_takes

__all__ = [
    "Body",
    "Connector",
    "Dictionary",
    "Fit",
    "InputError",
    "Look",
    "Motion",
    "Retriever",
    "Sentence",
    "Signer",
    "Translation",
    "build_dictionary",
    "estimate",
    "read_sentences",
    "score_takes",
    "translate",
]
