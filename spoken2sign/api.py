"""Text in, a signing avatar out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spoken2sign.body.model import Body
from spoken2sign.connector.distance import DistanceConnector
from spoken2sign.connector.interface import Connector
from spoken2sign.connector.stitching import stitch
from spoken2sign.dictionary.builtin import built_in_dictionary
from spoken2sign.dictionary.store import Dictionary
from spoken2sign.dictionary.vocabulary import Vocabulary
from spoken2sign.errors import InputError
from spoken2sign.export import Renderer
from spoken2sign.rendering import Look
from spoken2sign.retrieval.choice import smoothest_takes
from spoken2sign.signing import PlannedSentence, Signing
from spoken2sign.tables import read_table
from spoken2sign.text2gloss.glosser import Glosser
from spoken2sign.text2gloss.language import load_language
from spoken2sign.text2gloss.lexical import LexicalGlosser
from spoken2sign.text2gloss.planning import Planner
from spoken2sign.text2gloss.tokens import clean, split_sentences
from spoken2sign.text2gloss.written import WrittenGlosses
lazy from spoken2sign.connector.learned import load_connector
lazy from spoken2sign.export.formats import save
lazy from spoken2sign.text2gloss.translator import load_translator

MOST_CHARACTERS = 100_000
SLOWEST, FASTEST = 0.25, 3.0
WORDS_WITH_NEAR_MATCHES = 20


class Sentence(NamedTuple):
    text: str  # for the captions, and for signing if there are no glosses
    glosses: str = ""  # in the order of signing


class MissingWord(NamedTuple):
    word: str
    spelled: bool  # otherwise it cannot be signed at all


Text = str | Sentence | Iterable[str | Sentence]


@dataclass(frozen=True)
class Translation(Signing):
    missing: tuple[MissingWord, ...] = ()
    body: Body = field(default_factory=Body.load, repr=False)

    def save(self, *paths: str | Path, look: Look | None = None, renderer: Renderer = "built-in") -> None:
        """Each path's suffix picks its format: mp4, gif, glb, html, npz, pose, vtt or eaf."""
        save(self, self.body, [Path(path) for path in paths], look or Look(), renderer)


class Signer:
    """Loads a dictionary, by default the built-in ASL one, and a translator once, for many texts.

    A word with no sign is fingerspelled if the sign language has an alphabet, and else refused or skipped as
    `missing` says. `takes="smooth"` weighs each take's confidence against its joins; "best" does not.
    """

    def __init__(
        self,
        dictionary: Dictionary | str | Path | None = None,
        *,
        translator: Glosser | str | Path | None = None,
        known_glosses: bool = False,
        connector: Connector | str | Path | None = None,
        takes: Literal["smooth", "best"] = "smooth",
        missing: Literal["refuse", "skip"] = "refuse",
        speed: float = 1.0,
        left_handed: bool = False,
        body: Body | str | Path | None = None,
    ) -> None:
        if not SLOWEST <= speed <= FASTEST:
            raise InputError(f"The speed cannot be {speed}. Give a factor from {SLOWEST} to {FASTEST:g}.")
        if missing not in ("refuse", "skip"):
            raise InputError(f"`missing` cannot be {missing!r}. Give 'refuse' or 'skip'.")
        if takes not in ("smooth", "best"):
            raise InputError(f"`takes` cannot be {takes!r}. Give 'smooth' or 'best'.")
        self.takes, self.missing, self.speed, self.left_handed = takes, missing, speed, left_handed
        self.body = body if isinstance(body, Body) else Body.load(body)
        dictionary = Dictionary.load(dictionary) if isinstance(dictionary, str | Path) else dictionary
        self.dictionary = dictionary or built_in_dictionary(self.body)
        self.language = load_language(self.dictionary.spoken_language)
        if isinstance(translator, str | Path):
            translator = self._load_translator(translator, known_glosses)
        elif known_glosses:
            raise InputError("Only a trained translator can keep to the known glosses. Give its checkpoint.")
        self.translator = translator
        if isinstance(connector, str | Path):
            connector = load_connector(connector, self.body)
        self.connector = connector or DistanceConnector(self.body)

    def translate(self, text: Text, *, glosses: bool = False) -> Translation:
        """One text or many, as one motion. With `glosses`, the text is glosses."""
        sentences, planner = self._plan(text, glosses)
        unsignable = [word for word, spelled in planner.missing.items() if not spelled]
        if unsignable and self.missing == "refuse":
            raise _refusal(unsignable, planner.vocabulary)
        if not any(sign.parts for sentence in sentences for sign in sentence.signs):
            shown = " ".join(sentence.text for sentence in sentences)[:80]
            raise InputError(
                f"There is nothing to sign in {shown!r}. Give a text with a word that has a sign."
            )
        if self.takes == "smooth":
            sentences = smoothest_takes(sentences, planner.vocabulary)
        is_asl = self.dictionary.sign_language == "ase"
        signing = stitch(sentences, planner.vocabulary.motion, self.connector, self.body, self.speed, is_asl)
        motion = signing.motion.mirrored() if self.left_handed else signing.motion
        return Translation(motion, signing.signs, signing.sentences, _missing(planner), self.body)

    def check(self, text: Text, *, glosses: bool = False) -> tuple[MissingWord, ...]:
        """The words that have no sign, each once."""
        return _missing(self._plan(text, glosses)[1])

    def _plan(self, text: Text, glosses: bool) -> tuple[list[PlannedSentence], Planner]:
        sentences = self._sentences(text, glosses)
        lexical = LexicalGlosser(Vocabulary(self.dictionary, self.body), self.language)
        unglossed = [sentence.text for sentence in sentences if not sentence.glosses]
        spoken = iter((self.translator or lexical).gloss(unglossed) if unglossed else [])
        typed = iter(WrittenGlosses(lexical).gloss([written for _, written in sentences if written]))
        planner = Planner(lexical)
        plans = [
            planner.plan(text, next(typed if written else spoken), written) for text, written in sentences
        ]
        return plans, planner

    def _sentences(self, text: Text, glosses: bool) -> list[Sentence]:
        given = [text] if isinstance(text, str | Sentence) else list(text)
        rows = [Sentence(row) if isinstance(row, str) else Sentence(*row) for row in given]
        if (length := sum(max(map(len, row)) for row in rows)) > MOST_CHARACTERS:
            raise InputError(
                f"The text has {length:,} characters; the limit is {MOST_CHARACTERS:,}. Sign it in parts."
            )
        sentences: list[Sentence] = []
        for spoken, written in (map(clean, row) for row in rows):
            parts, written_parts = (split_sentences(whole, self.language) for whole in (spoken, written))
            if not written:
                sentences += [Sentence(part, part if glosses else "") for part in parts]
            elif len(parts) == len(written_parts):
                sentences += map(Sentence, parts, written_parts, strict=True)
            else:
                sentences.append(Sentence(spoken.replace("\n", " "), written))
        return sentences

    def _load_translator(self, path: str | Path, known_glosses: bool) -> Glosser:
        translator = load_translator(path)
        if load_language(translator.language).code != self.language.code:
            raise InputError(
                f"{path} translates from {translator.language}, but {self.dictionary.name} is for "
                f"{self.language.code}. Give a dictionary of the sign language that it was trained for."
            )
        return translator.limited_to(self.dictionary.glosses()) if known_glosses else translator


def translate(
    text: Text, dictionary: Dictionary | str | Path | None = None, *, glosses: bool = False, **options: Any
) -> Translation:
    """`Signer(dictionary, **options).translate(text)` in one call."""
    return Signer(dictionary, **options).translate(text, glosses=glosses)


def read_sentences(path: str | Path) -> list[Sentence]:
    """The rows of a CSV table with the column `text` and, if wanted, `glosses`."""
    rows = read_table(path, required=["text"], optional=["glosses"])
    if not rows:
        raise InputError(f"{path} has no rows under its header. Add one for each sentence.")
    return [Sentence(row["text"] or row["glosses"] or row.filled("text"), row["glosses"]) for row in rows]


def _missing(planner: Planner) -> tuple[MissingWord, ...]:
    return tuple(MissingWord(*entry) for entry in planner.missing.items())


def _refusal(words: list[str], vocabulary: Vocabulary) -> InputError:
    named = [repr(word) for word in words]
    for number, word in enumerate(words[:WORDS_WITH_NEAR_MATCHES]):
        named[number] += f" (near: {', '.join(near)})" if (near := vocabulary.near_matches(word)) else ""
    cause = "its alphabet lacks the letters" if vocabulary.alphabet else "it has no alphabet"
    return InputError(
        f"There is no sign for {', '.join(named)} in {vocabulary.dictionary.name}, and {cause} for "
        "fingerspelling. Use other words, add the signs, or leave the words out with `--missing skip`."
    )
