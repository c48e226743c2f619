"""A continuous corpus: which glosses each recording shows, and where each begins and ends."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from spoken2sign.dictionary.recordings import Label, Recording, Source
from spoken2sign.errors import InputError
from spoken2sign.keypoints.pickles import load_pickle
from spoken2sign.tables import SPLITS, frame_range, read_table
lazy from spoken2sign.segmentation.segmentor import Segmentor, load_segmentor

BOUNDARIES_NAME = "segments.csv"
PHOENIX_SUFFIX = ".corpus.csv"
PHOENIX_TRAIN = f"annotations/manual/PHOENIX-2014-T.train{PHOENIX_SUFFIX}"
TABLES = ("sentences.csv", PHOENIX_TRAIN, f"*/{PHOENIX_TRAIN}", "phoenix-2014t.train", "csl-daily.train")
BLANK_LABEL = "<blank>"
NUMBERED_VARIANT = re.compile(r"(\w\D+)\d[A-Z]?\^?\*?")  # as in HAUS1A


@dataclass(frozen=True)
class Sentence:
    name: str
    glosses: tuple[str, ...]
    signer: str = ""
    is_train: bool = True
    spans: tuple[tuple[int, int], ...] = ()


@dataclass
class CutCorpus:
    labels: list[Label] = field(default_factory=list)
    problems: dict[Recording, str] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)  # sentences that have no recording


def sentence_table(folder: Path) -> Path | None:
    return next((path for pattern in TABLES for path in sorted(folder.glob(pattern)) if path.is_file()), None)


def cut_corpus(
    source: Source,
    table: Path | None,
    boundaries: Path | None,
    segmentor: Segmentor | str | Path | None,
    estimator: str,
) -> CutCorpus:
    """Only the train split, so that what is signed from the dictionary can be scored on the others."""
    if boundaries and segmentor:
        raise InputError("Both --segmentor and --boundaries say where the signs are. Give one of them.")
    sentences = read_sentences(table) if table else []
    if not segmentor:
        given, boundaries = boundaries, boundaries or source.root / BOUNDARIES_NAME
        if not given and not boundaries.is_file():
            raise InputError(
                f"{table} lists whole sentences. Give --segmentor CKPT or --boundaries FILE to cut them into "
                "signs, or --labels CSV if each clip is one sign."
            )
        sentences = with_boundaries(sentences, boundaries)
    elif not table:
        raise InputError(
            f"There is no sentences.csv in {source.root}. Give --labels CSV, with the columns name and gloss."
        )
    elif isinstance(segmentor, str | Path):
        segmentor = load_segmentor(segmentor)
    cutter = None if isinstance(segmentor, str | Path) else segmentor
    if not (sentences := [sentence for sentence in sentences if sentence.is_train and sentence.glosses]):
        raise InputError(
            f"{boundaries or table} has no sign in the train split. Give those of the train split."
        )

    corpus = CutCorpus()
    found: dict[Recording, Sentence] = {}
    places = _places(source, pictures_first=bool(cutter and "frames" in cutter.needs))
    for sentence in sentences:
        if (recording := _find(sentence.name, places, boundaries or table)) is None:
            corpus.absent.append(sentence.name)
        elif found.setdefault(recording, sentence) != sentence:
            raise InputError(
                f"{boundaries or table} lists {recording.name} twice. Keep one row for each clip."
            )
    if not found:
        raise InputError(
            f"None of the sentences, such as {corpus.absent[0]}, has a clip in {source.path}. "
            "Give the folder that holds them."
        )
    cuts: Sequence[Sequence[tuple[int, int]] | InputError] = [sentence.spans for sentence in found.values()]
    if cutter:
        cuts = cutter.cut_clips(
            [(one.clip or one.path, found[one].glosses, found[one].signer) for one in found], estimator
        )
    for (recording, sentence), spans in zip(found.items(), cuts, strict=True):
        if isinstance(spans, InputError):
            corpus.problems[recording] = str(spans)
            continue
        for gloss, span in zip(sentence.glosses, spans, strict=True):
            words = (variant[1].lower(),) if (variant := NUMBERED_VARIANT.fullmatch(gloss)) else ()
            corpus.labels.append(Label(recording, gloss, words, signer=sentence.signer, frames=span))
    return corpus


def read_sentences(table: Path) -> list[Sentence]:
    """From a user's CSV, Phoenix's own, or a prepared split."""
    if table.name.endswith(PHOENIX_SUFFIX):
        rows = read_table(table, ("name", "speaker", "orth"))
        return [Sentence(row.filled("name"), tuple(row["orth"].split()), row["speaker"]) for row in rows]
    if table.suffix in (".train", ".dev", ".test"):
        with _blaming(table, "a prepared split"):
            entries = load_pickle(table)
            return [Sentence(one["name"], tuple(one["gloss"].split()), str(one["signer"])) for one in entries]
    rows, sentences = read_table(table, ("gloss",), ("file", "name", "signer", "split")), []
    has_splits = any(row["split"] for row in rows)
    for row in rows:
        if has_splits and row["split"].lower() not in SPLITS:
            raise row.error(f"the split is {row['split']!r}. Write train, val or test.")
        is_train = not has_splits or SPLITS[row["split"].lower()] == "train"
        sentences.append(
            Sentence(row["file"] or row.filled("name"), tuple(row["gloss"].split()), row["signer"], is_train)
        )
    return sentences


def with_boundaries(listed: Sequence[Sentence], path: Path) -> list[Sentence]:
    """The sentences in `path`, a CSV or the authors' segment file. A table adds signers and splits."""
    signs: dict[str, list[tuple[tuple[int, int], str]]] = {}
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        for row in read_table(path, ("name", "gloss", "start", "end")):
            signs.setdefault(row.filled("name"), []).append((frame_range(row), row.filled("gloss")))
    else:
        with _blaming(path, "a list of segments with video_file, label, start and end"):
            for entry in load_pickle(path):
                if not 0 <= (span := (int(entry["start"]), int(entry["end"])))[0] < span[1]:
                    raise ValueError(f"a segment runs from {span[0]} to {span[1]}")
                if entry["label"] != BLANK_LABEL:
                    signs.setdefault(entry["video_file"].strip(), []).append((span, entry["label"].strip()))
    known = {key: sentence for sentence in listed for key in _keys(sentence.name)[::-1]}
    known |= {sentence.name: sentence for sentence in listed}
    sentences = []
    for name, own in signs.items():
        spans, glosses = zip(*sorted(own), strict=True)
        if len(set(own)) < len(own):
            raise InputError(f"{path} lists a sign of {name} twice. Keep one.")
        # With a table, a sentence that it lacks belongs to another split.
        base = next(
            (known[key] for key in _keys(name) if key in known), Sentence(name, (), is_train=not listed)
        )
        sentences.append(replace(base, glosses=glosses, spans=spans))
    return sentences


def _keys(name: str) -> list[str]:
    path = PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))
    return [str(path), str(path.parent / path.stem), path.name, path.stem]


def _places(source: Source, pictures_first: bool) -> list[Source]:
    """A corpus may hold a sentence several times over: its ready keypoints are preferred, then its video."""
    ready = source.only(lambda one: bool(one.clip and one.clip.entry))
    filmed = source.only(lambda one: bool(one.clip and one.clip.has_pictures))
    return [filmed, ready][:: 1 if pictures_first else -1] + [source.only(lambda one: bool(one.clip)), source]


def _find(name: str, places: Sequence[Source], table: Path | None) -> Recording | None:
    for written in dict.fromkeys([name, name.rpartition("/")[2]]):
        for place in places:
            try:
                recording = place.find(written, place.root)
            except ValueError as error:
                raise InputError(f"In {table}: {error}") from None
            if recording.clip or (place is places[-1] and recording.path.is_file()):
                return recording
    return None


@contextmanager
def _blaming(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not {what} ({error!r:.100}). Get it again, or give a CSV.") from error
