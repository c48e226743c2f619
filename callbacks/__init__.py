from .average import WeightAverage
from .rows import PredictionWriter, SampleTable
from .segments import SegmentWriter
from .videos import AvatarVideos

__all__ = ["AvatarVideos", "PredictionWriter", "SampleTable", "SegmentWriter", "WeightAverage"]
