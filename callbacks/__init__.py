from .rows import PredictionWriter, SampleTable
from .videos import AvatarVideos

__all__ = ["AvatarVideos", "PredictionWriter", "SampleTable"]
