from spoken2sign.keypoints.pickles import load_pickle
from spoken2sign.networks.samples import Sample, Split
from spoken2sign.tables import read_table

from .annotations import FILE_SPLITS, official, read_prepared
from .corpus import Corpus


class CslDaily(Corpus):
    """CSL-Daily: everyday sentences in Chinese Sign Language."""

    language = "zh"
    download = (
        "Request CSL-Daily from its authors at USTC, or get the prepared splits csl-daily.train, .dev and "
        ".test from https://github.com/FangyunWei/SLRT, and give their folder as --data.root."
    )
    gloss_tokens = "characters"
    video_folders = ("sentence_frames-512x512", "frames_512x512", "videos")
    size, fps = (512, 512), 30.0

    def read(self, split: Split) -> list[Sample]:
        path = self.find(f"csl-daily.{FILE_SPLITS[split]}", "csl2020ct_v2.pkl", "csl2020ct_v1.pkl")
        if path.suffix != ".pkl":
            return read_prepared(path)
        splits = {
            row["name"]: row["split"] for row in read_table(self.find("split_1.txt"), ("name", "split"))
        }
        with official(path):
            return [
                Sample(
                    entry["name"],
                    "".join(entry["label_char"]),
                    tuple(entry["label_gloss"]),
                    str(entry["signer"]),
                )
                for entry in load_pickle(path)["info"]
                if splits.get(entry["name"]) == FILE_SPLITS[split]
            ]
