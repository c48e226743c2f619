from collections.abc import Mapping
from dataclasses import dataclass, replace

from spoken2sign.motion import Motion
from spoken2sign.networks.samples import Need, Sample

from .recordings import Recordings


@dataclass(frozen=True)
class ServedMotion(Recordings):
    """For a corpus whose motion is not a file for each sample."""

    served: Mapping[str, Motion]

    def has(self, sample: Sample, need: Need) -> bool:
        return sample.name in self.served if need == "motion" else super().has(sample, need)

    def load(self, sample: Sample) -> Sample:
        others = Recordings(
            [need for need in self.needs if need != "motion"], self.keypoints, {}, self.estimator
        )
        return replace(others.load(sample), motion=self.served[sample.name])
