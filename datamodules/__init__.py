from .clips import CorpusClips
from .corpus import Corpus
from .csl_daily import CslDaily
from .folder import Folder
from .msasl import MsAsl
from .phoenix import Phoenix
from .signavatars import SignAvatars
from .takes import CutSentences, Takes
from .wlasl import Wlasl

__all__ = [
    "Corpus",
    "CorpusClips",
    "CslDaily",
    "CutSentences",
    "Folder",
    "MsAsl",
    "Phoenix",
    "SignAvatars",
    "Takes",
    "Wlasl",
]
