"""What was erased, remembered as digests without its text, so that no import brings it back."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from store.domain import Document, Passage
from store.statements import select
from store.tables import TombstoneRow

ERASED = "[erased]"
Spans = Sequence[Sequence[int]]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def export_key(record_id: str) -> str:
    """Of a record's exported file, wherever that lies."""
    return f"export:{record_id}"


def text_grave(content_hash: str) -> str:
    return f"text:{content_hash}"


def bury(place: str, what: object = None, spans: Spans = ()) -> None:
    """`place` is a document's key, or a channel, since a message may move between the documents of its channel.

    `what` is a passage's key; or its text, with the `spans` to cut from it in order; or nothing, for all of it.
    """
    TombstoneRow.insert(place=digest(place), what=digest(what), spans=spans).on_conflict_ignore().execute()


def is_buried(*places: str) -> bool:
    found = TombstoneRow.select().where(TombstoneRow.place.in_([digest(place) for place in places]))
    return bool(found.where(TombstoneRow.what == digest(None)).exists())


def graves(*places: str) -> dict[str, Spans]:
    return {row.what: row.spans for place in dict.fromkeys(places) for row in select(TombstoneRow, place=digest(place))}


def without_erased(document: Document) -> Document | None:
    buried = graves(document.key, document.channel or document.key)
    if not buried:
        return document
    if digest(None) in buried:
        return None
    kept = tuple(_cut(passage, buried) for passage in document.passages if digest(passage.key) not in buried)

    def says_title(passages: Sequence[Passage]) -> bool:
        return any(document.title in " ".join(passage.text.split()) for passage in passages)

    title = document.ref if says_title(document.passages) and not says_title(kept) else document.title
    return replace(document, passages=kept, title=title)


def _cut(passage: Passage, buried: dict[str, Spans]) -> Passage:
    text = passage.text
    for _ in buried:  # Each later erasure knew the text as the one before had left it.
        if not (spans := buried.get(digest(text))):
            break
        for start, end in reversed(spans):
            text = text[:start] + ERASED + text[end:]
    return replace(passage, text=text)
