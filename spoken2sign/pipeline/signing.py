"""Signs a corpus's unseen sentences, for the translated protocol and for its floor."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from spoken2sign.api import Sentence, Signer
from spoken2sign.errors import InputError
from spoken2sign.keypoints.progress import track
from spoken2sign.networks.jitter import random_for
from spoken2sign.pipeline.folder import claim
from spoken2sign.tables import SPLITS, read_table, write_table

SIGNED_TABLE = "signed.csv"


def sign_sentences(
    table: Path, folder: Path, splits: Collection[str], at_random: bool, **options: Any
) -> tuple[int, int]:
    """Writes motion/NAME.npz and signed.csv. Returns how many sentences were signed, and of how many.

    Only the text is read. At random, a sentence gets as many signs as its real signer made, each drawn as
    often as the dictionary has takes of it.
    """
    listed = read_table(table, ("name", "text", "split", *(["gloss"] * at_random)))
    rows = {row.filled("name"): row for row in listed if SPLITS.get(row["split"].lower()) in splits}
    if not rows:
        raise InputError(f"{table} has no sentence in the {' or '.join(splits)} split. Give another --split.")
    for name, row in rows.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise row.error(f"the name {name} leaves its folder. Rename the sample.")
    signer = Signer(missing="skip", **options)
    pool = sorted(take.gloss for take in signer.dictionary.takes()) if at_random else []
    claim(folder, "corpus sign")
    shutil.rmtree(folder / "motion", ignore_errors=True)
    (folder / "motion").mkdir()
    signed = []
    for name, row in track(rows.items(), len(rows), "Signing"):
        drawn = random_for(name, 0).choice(pool, len(row["gloss"].split()) or 1) if at_random else ()
        try:
            translation = signer.translate(Sentence("" if at_random else row["text"], " ".join(drawn)))
        except InputError as error:  # such as a sentence with no known word, which then scores as empty
            signed.append((name, row["text"], "", "", str(error)))
            continue
        translation.motion.save(folder / "motion" / f"{name}.npz")
        shown = " ".join(sign.gloss for sign in translation.signs if sign.kind != "skipped")
        lost = " ".join(word for word, spelled in translation.missing if not spelled)
        signed.append((name, row["text"], shown, lost, ""))
    write_table(folder / SIGNED_TABLE, ("name", "text", "signs", "skipped", "problem"), signed)
    return sum(not problem for *_, problem in signed), len(signed)
