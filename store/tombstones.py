"""What was erased, remembered as digests without its text, so that no import brings it back."""

import hashlib
from dataclasses import replace

from store.domain import Document, Passage
from store.tables import TombstoneRow


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def bury(place: str, passage_key: str | None = None) -> None:
    """`place` is a document's key, or a channel, since a message may move between the documents of its channel."""
    TombstoneRow.insert(digest=digest(place, passage_key), document=digest(place)).on_conflict_ignore().execute()


def without_erased(document: Document) -> Document | None:
    places = [document.key, document.channel or document.key]
    rows = TombstoneRow.select(TombstoneRow.digest).where(TombstoneRow.document.in_([digest(p) for p in places]))
    buried = set(rows.scalars())
    if not buried:
        return document
    if digest(document.key, None) in buried:
        return None

    def erased(passage: Passage) -> bool:
        return any(digest(place, passage.key) in buried for place in places)

    return replace(document, passages=tuple(passage for passage in document.passages if not erased(passage)))
