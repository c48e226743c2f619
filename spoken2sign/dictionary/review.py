"""A page on which the worst takes of a dictionary come first, each under the recording that it is from."""

import base64
import io
import shlex
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from PIL import Image

from spoken2sign.body.avatar import Avatar
from spoken2sign.body.model import Body
from spoken2sign.dictionary.build import SOURCE_NOTE
from spoken2sign.dictionary.choices import takes_of_gloss
from spoken2sign.dictionary.contact_sheet import contact_sheet
from spoken2sign.dictionary.recordings import Source
from spoken2sign.dictionary.store import Dictionary, Take
from spoken2sign.errors import InputError
from spoken2sign.files import ASSETS, whole_file
from spoken2sign.keypoints.clips import Clip
from spoken2sign.keypoints.progress import track


def write_review(
    folder: str | Path,
    page: str | Path,
    *,
    glosses: Sequence[str] = (),
    limit: int = 1000,
    source: str | Path | None = None,
    body: Body | None = None,
) -> int:
    """Returns how many takes the page shows. `source` is for recordings that were moved since the build."""
    if Path(page).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The review is a web page, so {page} must end in .html.")
    if limit < 1:
        raise InputError(f"The limit {limit} leaves nothing to show. Give 1 or more.")
    dictionary, body = Dictionary.load(folder), body or Body.load()
    takes = [take for gloss in glosses for take in takes_of_gloss(dictionary, gloss)] or dictionary.takes()
    shown = sorted(takes, key=lambda take: (take.choice == "drop", take.quality, take.gloss))[:limit]
    clips, avatar = _clips(dictionary, Path(folder), source), Avatar.dress(body)
    cards = [
        _card(
            take,
            contact_sheet(take, dictionary.motion(take), clips.get(take.details.get("file", "")), avatar),
        )
        for take in track(shown, len(shown), "Drawing takes")
    ]
    name = Path(folder).resolve().name
    text = Template((ASSETS / "review.html").read_text(encoding="utf-8")).substitute(
        name=escape(name),
        folder=escape(shlex.quote(name if Path(folder).is_absolute() else str(Path(folder)))),
        count=f"{len(shown)} of {len(takes)}",
        problems="".join(f"<li>{escape(problem)}</li>" for problem in dictionary.problems().values()),
        cards="\n".join(cards),
    )
    with whole_file(page) as partial:
        partial.write_text(text, encoding="utf-8")
    return len(shown)


def _clips(dictionary: Dictionary, folder: Path, source: str | Path | None) -> dict[str, Clip | None]:
    if source is None:
        way = dictionary.note(SOURCE_NOTE)
        if way is None or not (folder.resolve() / way).exists():
            return {}
        source = folder.resolve() / way
    return {recording.name: recording.clip for recording in Source(Path(source)).recordings}


def _card(take: Take, sheet: Image.Image) -> str:
    jpeg = io.BytesIO()
    sheet.save(jpeg, "JPEG", quality=82)
    notes = [f"quality {take.quality:.2f}"]
    if "hands_seen" in take.details:
        notes.append(f"hands seen {take.details['hands_seen']:.0%}")
    if take.details.get("mirrored"):
        notes.append("mirrored")
    buttons = "".join(
        f'<button value="{choice}" aria-pressed="{str(take.choice == choice).lower()}">{choice}</button>'
        for choice in ("pin", "drop")
    )
    return (
        f'<article data-take="{escape(shlex.quote(take.source))}" data-gloss="{escape(take.gloss)}" '
        f'data-only="{escape(shlex.quote(f"--gloss={take.gloss}"))}" data-was="{take.choice or ""}">'
        f"<header><h2>{escape(take.gloss)}</h2>{buttons}</header>"
        f"<p>{escape(take.source)} · {' · '.join(notes)}</p>"
        f'<img width="{sheet.width}" height="{sheet.height}" loading="lazy" alt="{escape(take.gloss)}" '
        f'src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"></article>'
    )
