"""Builds a dictionary from a folder of recordings. Building again does only what changed or was cut short."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from spoken2sign.body.model import Body
from spoken2sign.dictionary import languages
from spoken2sign.dictionary.handedness import follow_each_signers_habit
from spoken2sign.dictionary.labels import labels_from_names, read_labels
from spoken2sign.dictionary.lexicon import INDEX_NAME, read_lexicon
from spoken2sign.dictionary.recordings import Label, Recording, Source
from spoken2sign.dictionary.sentences import CutCorpus, cut_corpus, sentence_table
from spoken2sign.dictionary.store import FILE_NAME, Dictionary, Take
from spoken2sign.dictionary.stroke import NoSignError
from spoken2sign.dictionary.takes import Cut, cut_fit, cut_motion, normalise
from spoken2sign.errors import InputError
from spoken2sign.fitting.result import Fit
from spoken2sign.fitting.retarget import retarget
from spoken2sign.keypoints.clips import KINDS_IN_WORDS, Clip, analyse
from spoken2sign.keypoints.estimators import load_estimator
from spoken2sign.motion import Motion
from spoken2sign.notation import read_signs
lazy from spoken2sign.fitting.loop import fit_clips
lazy from spoken2sign.segmentation.segmentor import Segmentor

SOURCE_NOTE = "source"  # the way from the dictionary to its recordings
NORMALISED_TOGETHER = 32


@dataclass
class BuildReport:
    """Recordings by their names in the dictionary."""

    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)  # in the folder, but not in the table
    absent: list[str] = field(default_factory=list)  # sentences of a corpus whose clips are not there
    problems: dict[str, str] = field(default_factory=dict)
    signs: int = 0


def build_dictionary(
    source: str | Path,
    folder: str | Path,
    sign_language: str,
    spoken_language: str | None = None,
    *,
    labels: str | Path | None = None,
    body: Body | str | Path | None = None,
    estimator: str = "mediapipe",
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    segmentor: Segmentor | str | Path | None = None,
    boundaries: str | Path | None = None,
) -> BuildReport:
    """Makes `folder` hold the signs in `source`. A recording that gives none is in the report's problems.

    Recordings of whole sentences are cut by a `segmentor`, or at given `boundaries`.
    """
    folder, sign_language = Path(folder), languages.sign_language_code(sign_language)
    spoken_language = languages.spoken_language_code(spoken_language) if spoken_language else None
    is_new = not (folder / FILE_NAME).exists()
    if not is_new and not spoken_language:
        with closing(Dictionary.load(folder)) as earlier:
            spoken_language = earlier.spoken_language
    found, estimator_settings = Source(Path(source), size, fps), load_estimator(estimator).settings()
    table, corpus = sentence_table(found.path) if labels is None else Path(labels), CutCorpus()
    if segmentor or boundaries or (table and labels is None):
        corpus = cut_corpus(found, table, Path(boundaries) if boundaries else None, segmentor, estimator)
        listed = corpus.labels
    elif labels is not None:
        listed = read_labels(Path(labels), found)
    elif (found.path / INDEX_NAME).is_file():
        listed, spoken_language = read_lexicon(found.path / INDEX_NAME, found, sign_language, spoken_language)
    else:
        listed = labels_from_names(found, folder.parent / f"{folder.resolve().name}-labels.csv")
    _require_recordings(found, listed)

    body = body if isinstance(body, Body) else Body.load(body)
    spoken_language = spoken_language or languages.usual_spoken_language(sign_language)
    with Dictionary.writing(folder, sign_language, spoken_language, body) as dictionary:
        build = _Build(dictionary, body, found, listed, estimator_settings)
        build.recordings |= {recording.source: recording for recording in corpus.problems}
        build.claim(folder)
        build.run(estimator, corpus.problems)
        build.report.absent = corpus.absent
        if not dictionary.takes(limit=1):
            if is_new:
                (folder / FILE_NAME).unlink()
            raise InputError(
                "\n".join([f"No sign could be made from {source}.", *build.report.problems.values()])
            )
    return build.report


def _require_recordings(found: Source, listed: Sequence[Label]) -> None:
    """An empty folder or the wrong table would otherwise empty the dictionary."""
    if not found.recordings and not found.notation:
        raise InputError(f"There is no clip in {found.path}. Give {KINDS_IN_WORDS}, or motion files.")
    if listed and not {label.recording.name for label in listed} & {one.name for one in found.recordings}:
        raise InputError(
            f"None of the listed files, such as {listed[0].recording.name}, is a clip in {found.path}. "
            "Give the folder that the table describes."
        )


class _Build:
    def __init__(
        self, dictionary: Dictionary, body: Body, found: Source, listed: Sequence[Label], settings: str
    ) -> None:
        self.dictionary, self.body, self.found, self.report = dictionary, body, found, BuildReport()
        self.labels: dict[str, list[Label]] = {}
        for label in listed:
            self.labels.setdefault(label.recording.source, []).append(label)
        self.recordings = {source: labels[0].recording for source, labels in self.labels.items()}
        self.recordings |= {file.source: file for file in found.notation}
        self.earlier, self.earlier_problems = dictionary.fingerprints(), dictionary.problems()
        self.recipe = (version("spoken2sign"), settings)
        self.waiting: dict[str, list[Cut]] = {}

    def claim(self, folder: Path) -> None:
        """Refuses a source that is unrelated to the earlier one, whose signs would all go."""
        way = os.path.relpath(self.found.path.resolve(), folder.resolve())
        way = os.fsencode(way).decode(errors="backslashreplace")
        is_same = self.dictionary.note(SOURCE_NOTE) == way or self.earlier.keys() & self.recordings.keys()
        if not is_same and self.dictionary.takes(limit=1):
            raise InputError(
                f"{folder} was built from other clips than {self.found.path}, and would lose them all. "
                "Put the old and the new clips in one folder, or build into a new one."
            )
        self.dictionary.set_note(SOURCE_NOTE, way)

    def run(self, estimator: str, uncut: Mapping[Recording, str]) -> None:
        clips = []
        for source, recording in self.recordings.items():
            if recording in uncut:
                self._store_problem(recording, uncut[recording])
            elif source not in self.earlier_problems and self.earlier.get(source) == self._fingerprint(
                source
            ):
                self.report.unchanged.append(source)
            elif recording.clip:
                clips.append(replace(recording.clip, name=source))
            else:
                self._read(recording)
        if clips:
            self._fit(clips, estimator)
        self._store_waiting()
        # Last, so that a build that is cut short has taken nothing away.
        self.report.removed = sorted(self.earlier.keys() - self.recordings.keys())
        with self.dictionary.transaction():
            for source in self.report.removed:
                self.dictionary.remove(source)
            follow_each_signers_habit(self.dictionary)
        listed = {recording.name for recording in self.recordings.values()}
        self.report.unlisted = [one.name for one in self.found.recordings if one.name not in listed]
        self.report.problems = dict(sorted(self.report.problems.items()))
        self.report.signs = len(self.dictionary.glosses())

    def _fingerprint(self, source: str) -> str:
        labels = [
            (one.gloss, one.words, one.priority, one.mirror, one.signer, *(one.frames or ()))
            for one in self.labels.get(source, ())
        ]
        described = repr((self.recipe, self.recordings[source].fingerprint, labels))
        return hashlib.sha256(described.encode()).hexdigest()[:32]

    def _fit(self, clips: list[Clip], estimator: str) -> None:
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(import_module, "spoken2sign.fitting.loop")  # Lightning takes seconds to load
            failures = analyse(clips, estimator)

        def receive(clip: Clip, result: Fit | InputError) -> None:
            with self._reporting(self.recordings[clip.name]):
                if isinstance(result, InputError):
                    raise result
                self.waiting[clip.name] = cut_fit(result, self.labels[clip.name], self.body)

        for clip in clips:
            if clip.name in failures:
                receive(clip, failures[clip.name])
        if readable := [clip for clip in clips if clip.name not in failures]:
            fit_clips(readable, receive, body=self.body, estimator=estimator)

    def _read(self, recording: Recording) -> None:
        """Notation or a motion file, which need no fitting."""
        source, path, signs = recording.source, recording.path, None
        with self._reporting(recording):
            if source not in self.labels:
                read = read_signs(path, self.body)
                signs = [(Take(sign.gloss, source, sign.words, quality=1.0), sign.motion) for sign in read]
            elif not path.exists():
                raise InputError(f"{path} is listed, but is not there. Add it, or delete its row.")
            elif path.suffix.lower() != ".npz":
                raise InputError(f"{path} is listed, but is no clip. Give {KINDS_IN_WORDS}.")
            else:
                motion = Motion.load(path)
                self.waiting[source] = cut_motion(motion, self.labels[source], self.body)
        if signs is not None:
            self._store(source, signs)

    @contextmanager
    def _reporting(self, recording: Recording) -> Iterator[None]:
        """What is wrong with one recording does not stop the build."""
        try:
            yield
        except NoSignError as cause:
            self._store_problem(recording, f"{recording.clip or recording.path} shows no sign: {cause}")
        except InputError as error:
            self._store_problem(recording, str(error))
        if len(self.waiting) >= NORMALISED_TOGETHER:
            self._store_waiting()

    def _store_waiting(self) -> None:
        every_cut = [cut for cuts in self.waiting.values() for cut in cuts]
        takes = iter(normalise(every_cut, self.body))
        onward = iter(retarget([cut.onward for cut in every_cut if cut.onward], self.body))
        with self.dictionary.transaction():
            for source, cuts in self.waiting.items():
                self._store(source, [next(takes) for _ in cuts])
                if between := {index: next(onward) for index, cut in enumerate(cuts) if cut.onward}:
                    self.dictionary.put_coarticulations(source, between)
        self.waiting.clear()

    def _store(self, source: str, takes: list[tuple[Take, Motion]]) -> None:
        outcome = self.report.replaced if self.dictionary.takes_from(source) else self.report.added
        self.dictionary.put(source, self._fingerprint(source), takes)
        outcome.append(source)

    def _store_problem(self, recording: Recording, problem: str) -> None:
        """A recording that was damaged since the last build keeps its takes."""
        source, dictionary = recording.source, self.dictionary
        glosses = {label.gloss for label in self.labels.get(source, ())}
        takes = dictionary.takes_from(source) if recording.path.exists() else []
        kept = [(take, dictionary.motion(take)) for take in takes if not glosses or take.gloss in glosses]
        problem += " Its earlier version stays in the dictionary." if kept else ""
        self.report.problems[source] = problem = os.fsencode(problem).decode(errors="backslashreplace")
        # A dictionary gets passed on, so it does not say where its owner keeps the recordings.
        dictionary.put(source, "", kept, problem.replace(str(recording.path), recording.name))
