"""Text in, sign language on a 3D avatar out.

>>> import spoken2sign
>>> spoken2sign.translate("Hello, my name is Anna.").save("hello.mp4")
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spoken2sign.api import Sentence, Signer, Translation, read_sentences, translate
    from spoken2sign.body.model import Body
    from spoken2sign.connector.interface import Connector
    from spoken2sign.dictionary.store import Dictionary
    from spoken2sign.errors import InputError
    from spoken2sign.motion import Motion
    from spoken2sign.rendering import Look

# Each name is imported on first use, so that `spoken2sign --help` does not wait for torch.
_HOMES = {
    "api": ("Sentence", "Signer", "Translation", "read_sentences", "translate"),
    "body.model": ("Body",),
    "connector.interface": ("Connector",),
    "dictionary.store": ("Dictionary",),
    "errors": ("InputError",),
    "motion": ("Motion",),
    "rendering": ("Look",),
}
__all__ = [
    "Body",
    "Connector",
    "Dictionary",
    "InputError",
    "Look",
    "Motion",
    "Sentence",
    "Signer",
    "Translation",
    "read_sentences",
    "translate",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"spoken2sign.{module}"), name)
    raise AttributeError(f"module 'spoken2sign' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
