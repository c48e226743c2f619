from spoken2sign.networks.samples import Sample, Split
from spoken2sign.tables import read_table

from .annotations import FILE_SPLITS, read_prepared
from .corpus import Corpus


class Phoenix(Corpus):
    """RWTH-PHOENIX-Weather 2014T: German weather forecasts in German Sign Language."""

    language = "de"
    download = (
        "Download phoenix-2014-T.v3.tar.gz from https://www-i6.informatik.rwth-aachen.de/~koller/"
        "RWTH-PHOENIX-2014-T/, unpack it, and give its folder as --data.root."
    )
    gloss_tokens = "phoenix"
    video_folders = ("features/fullFrame-210x260px/*", "videos/*")
    size, fps = (210, 260), 25.0

    def read(self, split: Split) -> list[Sample]:
        name = FILE_SPLITS[split]
        table = f"PHOENIX-2014-T.{name}.corpus.csv"
        path = self.find(f"annotations/manual/{table}", table, f"phoenix-2014t.{name}")
        if path.suffix != ".csv":
            return read_prepared(path)
        # The prepared splits add the full stop, and published scores count it.
        return [
            Sample(row.filled("name"), f"{row['translation']} .", tuple(row["orth"].split()), row["speaker"])
            for row in read_table(path, ("name", "speaker", "orth", "translation"))
        ]
