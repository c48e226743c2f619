from typing import Any

from spoken2sign.networks.samples import Sample, Split
from spoken2sign.tables import SPLITS

from .annotations import official, read_json
from .corpus import Corpus


class Wlasl(Corpus):
    """WLASL: single signs of American Sign Language."""

    language = "en"
    download = (
        "Get WLASL_v0.3.json from https://github.com/dxli94/WLASL, run its video_downloader.py and "
        "preprocess.py, which fill videos/, and give that folder's parent as --data.root."
    )
    size, fps = (256, 256), 25.0

    def __init__(self, classes: int = 2000, **options: Any) -> None:
        """
        Args:
            classes: The first so many glosses. The published subsets have 100, 300, 1000 and 2000.
        """
        super().__init__(**options)
        self.classes = classes

    def read(self, split: Split) -> list[Sample]:
        path = self.find("WLASL_v0.3.json", "WLASL_v0.3.json.gz")
        with official(path):
            return [
                Sample(instance["video_id"], glosses=(entry["gloss"],), signer=str(instance["signer_id"]))
                for entry in read_json(path)[: self.classes]
                for instance in entry["instances"]
                if SPLITS[instance["split"].strip().lower()] == split
            ]
