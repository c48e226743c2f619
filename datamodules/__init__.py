from .corpus import Corpus
from .csl_daily import CslDaily
from .folder import Folder
from .msasl import MsAsl
from .phoenix import Phoenix
from .wlasl import Wlasl

__all__ = ["Corpus", "CslDaily", "Folder", "MsAsl", "Phoenix", "Wlasl"]
