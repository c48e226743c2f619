"""A dictionary of signs: a folder with one SQLite file, of which only the signs in use are read."""

import hashlib
import json
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
lazy from filelock import FileLock, Timeout

from spoken2sign.body.model import Body
from spoken2sign.errors import InputError
from spoken2sign.files import whole_file
from spoken2sign.motion import EXPRESSION_COUNT, JOINT_COUNT, SHAPE_COUNT, Motion

FILE_NAME = "dictionary.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"S2Sd")
LETTER_PREFIX = "fs-"
OPEN_BODY = "open"

Choice = Literal["pin", "drop"]
_STANDINGS: dict[Choice | None, int] = {"pin": 1, None: 0, "drop": -1}
_CHOICES = {standing: choice for choice, standing in _STANDINGS.items()}
_BEST_FIRST = "standing DESC, priority, confidence DESC, quality DESC, source"
_TAKE_COLUMNS = "gloss, source, words, quality, confidence, priority, details, standing, id"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sources (source TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, problem TEXT) WITHOUT ROWID;
CREATE TABLE takes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    gloss TEXT NOT NULL, gloss_key TEXT NOT NULL, words TEXT NOT NULL, quality REAL NOT NULL, confidence REAL,
    priority INTEGER NOT NULL, details TEXT NOT NULL, standing INTEGER NOT NULL
);
CREATE TABLE motions (
    take INTEGER PRIMARY KEY REFERENCES takes ON DELETE CASCADE, fps REAL NOT NULL, floats BLOB NOT NULL
);
CREATE TABLE words (
    word_key TEXT, gloss TEXT, word TEXT, take INTEGER REFERENCES takes ON DELETE CASCADE,
    PRIMARY KEY (word_key, gloss, word, take)
) WITHOUT ROWID;
CREATE TABLE coarticulations (
    source TEXT REFERENCES sources ON DELETE CASCADE, after INTEGER, fps REAL NOT NULL, floats BLOB NOT NULL,
    PRIMARY KEY (source, after)
);
CREATE TABLE choices (source TEXT, gloss TEXT, standing INTEGER NOT NULL, PRIMARY KEY (source, gloss));
CREATE INDEX takes_by_rank ON takes (gloss, {_BEST_FIRST});
CREATE INDEX takes_by_key ON takes (gloss_key, gloss);
CREATE INDEX takes_by_source ON takes (source);
CREATE INDEX words_by_take ON words (take);
"""


@dataclass(frozen=True)
class Take:
    """One recording of a sign. Its frames come from `Dictionary.motion`."""

    gloss: str
    source: str  # the clip's name within the folder that it was built from
    words: tuple[str, ...] = ()  # what the sign stands for, besides the gloss itself
    quality: float = 0.0  # of the fit; higher is better
    confidence: float | None = None  # the retriever's probability of this gloss
    priority: int = 0  # as a lexicon gives it; lower comes first
    details: Mapping[str, Any] = field(default_factory=dict)  # JSON, such as where in the clip the stroke is
    choice: Choice | None = None  # the user's; set through `Dictionary.choose`
    id: int = field(default=0, compare=False)  # set by the dictionary


def fold(text: str) -> str:
    """The form in which words are compared: `THANK-YOU`, `thank_you` and `Thank you` are one."""
    text = unicodedata.normalize("NFKC", re.sub("[’‘ʼ´`]", "'", text)).casefold()
    return " ".join(re.sub(r"(?<=\w)[-‐_](?=\w)", " ", text).split())


def is_letter(gloss: str) -> bool:
    return gloss[: len(LETTER_PREFIX)].lower() == LETTER_PREFIX and len(gloss) > len(LETTER_PREFIX)


def body_name(body: Body) -> str:
    """Equal for bodies whose expression values mean the same."""
    if body.has_named_expressions:
        return OPEN_BODY
    return "smplx-" + hashlib.sha256(body.skin.blend_dirs.numpy().tobytes()).hexdigest()[:12]


class Dictionary:
    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._connection, self.name = connection, name
        self._run("PRAGMA trusted_schema = OFF")
        self._run("PRAGMA foreign_keys = ON")

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """The dictionary in `folder`."""
        path = Path(folder) if Path(folder).name == FILE_NAME else Path(folder) / FILE_NAME
        if not path.is_file():
            raise InputError(f"No dictionary at {folder}. Make one with `spoken2sign dictionary build`.")
        # Read-write, because undoing a killed build's last transaction writes. A read-only file still opens.
        address = f"{path.resolve().as_uri()}?mode=rw"
        try:
            connection = sqlite3.connect(
                address, timeout=60, isolation_level=None, check_same_thread=False, uri=True
            )
        except sqlite3.Error as error:
            raise InputError(f"{path} cannot be opened: {error}. Check its permissions.") from error
        dictionary = cls(connection, str(path))
        dictionary._check_format(path.stat().st_size)
        return dictionary

    @classmethod
    @contextmanager
    def writing(
        cls, folder: str | Path, sign_language: str, spoken_language: str, body: Body
    ) -> Iterator[Self]:
        """Opens the dictionary in `folder`, or starts one there, as its only builder."""
        folder = Path(folder)
        path = folder / FILE_NAME
        if folder.is_file() or (not path.exists() and any(folder.glob("[!.]*"))):
            raise InputError(f"{folder} exists and is not a dictionary. Name a new or empty folder.")
        about = {"sign_language": sign_language, "spoken_language": spoken_language, "body": body_name(body)}
        try:
            lock = FileLock(folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another build is writing to {folder}. Wait until it ends.") from None
        with lock:
            if not path.exists():
                with whole_file(path) as partial, closing(sqlite3.connect(partial)) as connection:
                    cls(connection, str(path))._start(about)
            with closing(cls.load(folder)) as dictionary:
                for key, wanted in about.items():
                    if (found := dictionary.note(key)) != wanted:
                        raise InputError(
                            f"The {key.replace('_', ' ')} of {folder} is {found}, not {wanted}. "
                            "Build with the same one, or into another folder."
                        )
                yield dictionary

    def close(self) -> None:
        self._connection.close()

    @property
    def sign_language(self) -> str:
        return self.note("sign_language") or ""

    @property
    def spoken_language(self) -> str:
        return self.note("spoken_language") or ""

    @property
    def body(self) -> str:
        """The `body_name` of the body that the takes were fitted with."""
        return self.note("body") or ""

    def note(self, key: str) -> str | None:
        return next((value for (value,) in self._run("SELECT value FROM about WHERE key = ?", key)), None)

    def glosses(self) -> list[str]:
        """Every gloss that has a take which is not dropped, letters included."""
        rows = self._run("SELECT DISTINCT gloss FROM takes WHERE standing >= 0 ORDER BY gloss")
        return [gloss for (gloss,) in rows]

    def takes(self, gloss: str | None = None, limit: int = -1) -> list[Take]:
        """Best first: by the user's pin, priority, confidence and fit quality, with dropped takes last."""
        where, values = ("", ()) if gloss is None else ("WHERE gloss = ?", (gloss,))
        query = f"SELECT {_TAKE_COLUMNS} FROM takes {where} ORDER BY gloss, {_BEST_FIRST} LIMIT ?"
        return [_read_take(*row) for row in self._run(query, *values, limit)]

    def takes_from(self, source: str) -> list[Take]:
        """The takes of one clip, in the order in which they were put."""
        query = f"SELECT {_TAKE_COLUMNS} FROM takes WHERE source = ? ORDER BY id"
        return [_read_take(*row) for row in self._run(query, source)]

    def motion(self, take: Take) -> Motion:
        try:
            [(fps, floats)] = self._run("SELECT fps, floats FROM motions WHERE take = ?", take.id)
            return _decode(floats, fps)
        except (zlib.error, ValueError, RuntimeError) as error:
            raise self._damaged(f"the take of {take.gloss} from {take.source} cannot be read") from error

    def coarticulations(self) -> Iterator[tuple[Take, Take, float, Motion | None]]:
        """Each pair of neighbours in a sentence, with the seconds and the frames, if any, between them."""
        for source in sorted(self.fingerprints()):
            for before, after in pairwise(self.takes_from(source)):
                if "gap" in before.details and after.details["index"] == before.details["index"] + 1:
                    query = "SELECT floats, fps FROM coarticulations WHERE source = ? AND after = ?"
                    rows = (
                        self._run(query, source, before.details["index"]) if before.details["gap"] > 0 else []
                    )
                    try:
                        between = _decode(*rows[0]) if rows else None
                    except (zlib.error, ValueError, RuntimeError) as error:
                        raise self._damaged(f"a co-articulation of {source} cannot be read") from error
                    between = between.mirrored() if between and before.details["mirrored"] else between
                    yield before, after, between.seconds if between else 0.0, between

    def find_gloss(self, gloss: str) -> str | None:
        """The gloss as this dictionary writes it. An exact match wins over one of another case."""
        found = self._usable(self._distinct("takes", "gloss_key", fold(gloss)))
        found = [take for take in found if is_letter(take.gloss) == is_letter(gloss)]
        return min((take.gloss for take in found), key=lambda name: name != gloss, default=None)

    def find_word(self, word: str) -> str | None:
        """The gloss that stands for a word or phrase. A letter stands for no word, so `I` is not `fs-I`."""
        key = fold(word)
        listed = self._distinct("words", "word_key", key)
        found = self._usable({*listed, *self._distinct("takes", "gloss_key", key)})

        def rank(take: Take) -> tuple:
            written_so = word == take.gloss or word in take.words
            return take.choice != "pin", take.priority, take.gloss not in listed, not written_so, take.gloss

        return next((take.gloss for take in sorted(found, key=rank) if not is_letter(take.gloss)), None)

    def words_from(self, start: str, limit: int) -> list[str]:
        """The first words, phrases and glosses that begin with `start`. All are in `fold`'s form."""
        keys = []
        for table, column in (("words", "word_key"), ("takes", "gloss_key")):
            query = f"SELECT DISTINCT {column} FROM {table} WHERE {column} >= ? AND {column} < ? LIMIT ?"
            keys += [key for (key,) in self._run(query, start, start + "\U0010ffff", limit)]
        return sorted(set(keys))[:limit]

    def alphabet(self) -> dict[str, str]:
        """From a letter or group of letters, in lower case, to its gloss."""
        query = "SELECT DISTINCT gloss FROM takes WHERE gloss_key > 'fs ' AND gloss_key < 'fs!'"
        letters = self._usable(gloss for (gloss,) in self._run(query) if is_letter(gloss))
        return {take.gloss[len(LETTER_PREFIX) :].lower(): take.gloss for take in letters}

    def fingerprints(self) -> dict[str, str]:
        """From each source that was read to its fingerprint at the time."""
        return dict(self._run("SELECT source, fingerprint FROM sources"))

    def problems(self) -> dict[str, str]:
        """From each source that gave no take to the reason."""
        return dict(self._run("SELECT source, problem FROM sources WHERE problem IS NOT NULL"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The changes inside happen together or not at all. Inside another, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        self._run("BEGIN IMMEDIATE")
        try:
            yield
            self._run("COMMIT")
        finally:
            self._connection.rollback()

    def put(
        self, source: str, fingerprint: str, takes: Iterable[tuple[Take, Motion]], problem: str | None = None
    ) -> None:
        """Replaces the takes that came from one clip. The user's choices stay."""
        with self.transaction():
            self._run("DELETE FROM takes WHERE source = ?", source)
            upsert = (
                "INSERT INTO sources VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET fingerprint = ?, problem = ?"
            )
            self._run(upsert, source, fingerprint, problem, fingerprint, problem)
            for take, motion in takes:
                take_id = self._insert(take, source)
                self._run("INSERT INTO motions VALUES (?, ?, ?)", take_id, float(motion.fps), _encode(motion))

    def put_coarticulations(self, source: str, motions: Mapping[int, Motion]) -> None:
        """Replaces those of one sentence. Each is unmirrored, under the `index` of the take before it."""
        with self.transaction():
            self._run("DELETE FROM coarticulations WHERE source = ?", source)
            for index, motion in motions.items():
                row = (source, index, float(motion.fps), _encode(motion))
                self._run("INSERT INTO coarticulations VALUES (?, ?, ?, ?)", *row)

    def remove(self, source: str) -> None:
        self._run("DELETE FROM sources WHERE source = ?", source)

    def set_note(self, key: str, value: str) -> None:
        self._run("INSERT OR REPLACE INTO about VALUES (?, ?)", key, value)

    def set_confidence(self, take: Take, confidence: float | None) -> None:
        self._run("UPDATE takes SET confidence = ? WHERE id = ?", confidence, take.id)

    def choose(self, take: Take, choice: Choice | None) -> None:
        """Pins or drops a take, or with None undoes either. A gloss has one pin at most."""
        standing = _STANDINGS[choice]
        with self.transaction():
            self._run("INSERT OR IGNORE INTO choices VALUES (?, ?, 0)", take.source, take.gloss)
            for table in ("choices", "takes"):
                change = f"UPDATE {table} SET standing = ? WHERE gloss = ? AND"
                if choice == "pin":
                    self._run(f"{change} standing = 1", 0, take.gloss)
                self._run(f"{change} source = ?", standing, take.gloss, take.source)

    def _start(self, about: Mapping[str, str]) -> None:
        with self._clear_errors():
            self._connection.executescript(f"BEGIN; {SCHEMA}")
            self._connection.executemany("INSERT INTO about VALUES (?, ?)", about.items())
            self._connection.commit()

    def _insert(self, take: Take, source: str) -> int:
        gloss = unicodedata.normalize("NFC", take.gloss)
        chosen = self._run("SELECT standing FROM choices WHERE source = ? AND gloss = ?", source, gloss)
        [(take_id,)] = self._run(
            "INSERT INTO takes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *(source, gloss, fold(gloss), json.dumps(take.words), float(take.quality), take.confidence),
            *(take.priority, json.dumps(dict(take.details)), chosen[0][0] if chosen else 0),
        )
        for word in take.words:
            self._run("INSERT OR IGNORE INTO words VALUES (?, ?, ?, ?)", fold(word), gloss, word, take_id)
        return take_id

    def _distinct(self, table: str, column: str, key: str) -> list[str]:
        """The glosses under a key, by one index seek each: a gloss of a corpus has thousands of takes."""
        query = f"SELECT min(gloss) FROM {table} WHERE {column} = ? AND gloss > ?"
        glosses = [""]
        while gloss := self._run(query, key, glosses[-1])[0][0]:
            glosses.append(gloss)
        return glosses[1:]

    def _usable(self, glosses: Iterable[str]) -> list[Take]:
        return [take for gloss in glosses for take in self.takes(gloss, limit=1) if take.choice != "drop"]

    def _check_format(self, file_size: int) -> None:
        application, version, page_size = (
            self._run(f"PRAGMA {name}")[0][0] for name in ("application_id", "user_version", "page_size")
        )
        if application != APPLICATION_ID:
            raise self._damaged("it is empty or another program's")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.name} has format {version}, from a newer spoken2sign; this one reads format "
                f"{FORMAT_VERSION}. Run `pip install --upgrade spoken2sign`."
            )
        if file_size % page_size:  # SQLite itself notices only whole missing pages
            raise self._damaged("it is cut off")

    def _damaged(self, cause: object) -> InputError:
        return InputError(
            f"{self.name} is cut off, damaged or not a dictionary: {cause}. "
            "Copy it again, or build it into a new folder."
        )

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._clear_errors():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise InputError(
                f"{self.name} cannot be used: {error}. Check its permissions and the disk's free space."
            ) from error
        except sqlite3.ProgrammingError, sqlite3.IntegrityError:
            raise
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error


def _read_take(
    gloss: str, source: str, words: str, quality: float, confidence: float | None, *rest: Any
) -> Take:
    priority, details, standing, take_id = rest
    known = (gloss, source, tuple(json.loads(words)), quality, confidence, priority, json.loads(details))
    return Take(*known, choice=_CHOICES[standing], id=take_id)


def _encode(motion: Motion) -> bytes:
    frames = torch.cat([motion.pose_rotvecs.flatten(1), motion.expression, motion.transl], dim=1)
    floats = torch.cat([motion.betas, frames.flatten()]).detach().cpu().numpy().astype("<f4")
    if not len(motion) or not np.isfinite(floats).all():
        raise ValueError("A take needs at least one frame, and no NaN or infinity.")
    return zlib.compress(floats.tobytes(), level=1)


def _decode(blob: bytes, fps: float) -> Motion:
    floats = torch.from_numpy(np.frombuffer(zlib.decompress(blob), "<f4").astype(np.float32))
    widths = [JOINT_COUNT * 3, EXPRESSION_COUNT, 3]
    pose, expression, transl = floats[SHAPE_COUNT:].view(-1, sum(widths)).split(widths, dim=1)
    return Motion(pose.unflatten(1, (JOINT_COUNT, 3)), expression, transl, floats[:SHAPE_COUNT], fps)
