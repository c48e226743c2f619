import re
from dataclasses import replace
from typing import Any

from spoken2sign.keypoints.clips import Clip
from spoken2sign.networks.samples import Sample, Split

from .annotations import official, read_json
from .corpus import Corpus


class MsAsl(Corpus):
    """MS-ASL: single signs of American Sign Language, as spans of YouTube videos."""

    language = "en"
    download = (
        "Get MS-ASL.zip from Microsoft's Download Center, unpack it, save each video that it lists as "
        "videos/YOUTUBE_ID.mp4 beside the JSON files, and give that folder as --data.root."
    )
    size, fps = (256, 256), 25.0

    def __init__(self, classes: int = 1000, **options: Any) -> None:
        """
        Args:
            classes: The first so many glosses. The published subsets have 100, 200, 500 and 1000.
        """
        super().__init__(**options)
        self.classes = classes
        self.spans: dict[str, tuple[str, tuple[float, float]]] = {}

    def read(self, split: Split) -> list[Sample]:
        glosses = read_json(self.find("MSASL_classes.json", "MSASL_classes.json.gz"))
        path = self.find(f"MSASL_{split}.json", f"MSASL_{split}.json.gz")
        samples = []
        with official(path):
            for entry in read_json(path):
                if entry["label"] < self.classes:
                    video = re.findall(r"(?:v=|youtu\.be/)([\w-]+)", entry["url"])[0]
                    name = f"{video}_{entry['start']}_{entry['end']}"
                    self.spans[name] = video, (entry["start_time"], entry["end_time"])
                    samples.append(Sample(name, "", (glosses[entry["label"]],), str(entry["signer_id"])))
        return samples

    def video(self, sample: Sample) -> Clip | None:
        """A clip that is already cut, or else its span of the whole video."""
        video, span = self.spans[sample.name]
        whole = self.videos.get(video)
        return super().video(sample) or (whole and replace(whole, span=span))
