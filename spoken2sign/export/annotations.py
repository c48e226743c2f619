"""What is signed when, as WebVTT subtitles and as an ELAN file."""

import html
from datetime import UTC, datetime
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spoken2sign.signing import Signing


def to_vtt(signing: Signing) -> str:
    """The sentences at the bottom of the picture, and the glosses at the top."""
    cues = [(sentence.start, sentence.end, "", sentence.text) for sentence in signing.sentences]
    cues += [(sign.start, sign.end, " line:0", sign.gloss) for sign in signing.signs]
    blocks = [
        f"{_timestamp(start)} --> {_timestamp(end)}{place}\n"
        f"{html.escape(' '.join(text.split()), quote=False)}\n"
        for start, end, place, text in sorted(cues, key=lambda cue: cue[0])
        if end > start
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def to_eaf(signing: Signing, video: str | None = None) -> bytes:
    """EAF 3.0 with the tiers `Text`, `Gloss` and `Kind`. `video` is the name of a file beside it."""
    document = Element(
        "ANNOTATION_DOCUMENT",
        {
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
        AUTHOR="",
        DATE=datetime.now(UTC).isoformat(timespec="seconds"),
        FORMAT="3.0",
        VERSION="3.0",
    )
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if video:
        address = f"./{quote(video)}"
        SubElement(
            header, "MEDIA_DESCRIPTOR", MEDIA_URL=address, RELATIVE_MEDIA_URL=address, MIME_TYPE="video/mp4"
        )
    order = SubElement(document, "TIME_ORDER")
    signs = [sign for sign in signing.signs if sign.end > sign.start]
    tiers: dict[str, list[tuple[float, float, str]]] = {
        "Text": [(span.start, span.end, span.text) for span in signing.sentences if span.end > span.start],
        "Gloss": [(sign.start, sign.end, sign.gloss) for sign in signs],
        "Kind": [(sign.start, sign.end, sign.kind) for sign in signs],
    }
    slots: list[tuple[int, str]] = []
    for name, spans in tiers.items():
        tier = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="default-lt")
        for start, end, value in spans:
            slots += [
                (round(1000 * start), f"ts{len(slots) + 1}"),
                (round(1000 * end), f"ts{len(slots) + 2}"),
            ]
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{len(slots) // 2}",
                TIME_SLOT_REF1=slots[-2][1],
                TIME_SLOT_REF2=slots[-1][1],
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = value
    for milliseconds, slot in sorted(slots):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(milliseconds))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(slots) // 2)
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    indent(document)
    return tostring(document, encoding="UTF-8", xml_declaration=True)


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
