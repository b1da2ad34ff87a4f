"""A file that was renamed or moved keeps its document, and so its records."""

from store.domain import Document
from store.tables import ClaimRow, DocumentRow, PassageRow
from store.tombstones import without_erased

SHARED_TEXT = 0.5


def former_self(document: Document) -> DocumentRow | None:
    """A stored file that is gone from its place, and shares most of its text with this one."""
    if not document.is_gone:
        return None
    lengths = {passage.key: len(passage.text) for passage in (without_erased(document) or document).passages}
    longest = sorted(lengths, key=lengths.__getitem__)[-3:]
    sharing = PassageRow.select(PassageRow.document).where(PassageRow.key.in_(longest)).limit(60)
    shares = []
    for row in DocumentRow.select().where(DocumentRow.number.in_(list(sharing.scalars()))):
        if row.source == document.source and document.is_gone(row.key):
            shares.append((_share(document, lengths, row), row))
    share, found = max(shares, key=lambda pair: pair[0], default=(0, None))
    return found if share >= SHARED_TEXT else None


def _share(document: Document, lengths: dict[str, int], row: DocumentRow) -> float:
    """Of the longer one, so that an extract never takes the place of the whole."""
    rows = PassageRow.select(PassageRow.key, PassageRow.text).where(PassageRow.document == row.number)
    stored = {passage.key: len(passage.text) for passage in rows}
    # Two meetings that were minuted on one template share most of their text, but not their date.
    if not document.stated and document.at != row.at and stored.keys() != lengths.keys():
        return 0
    return sum(lengths.get(key, 0) for key in stored) / max(sum(lengths.values()), sum(stored.values()))


def carry_claims(old: str, new: str) -> None:
    """What other files say about it still holds, though they name it as it was."""
    ClaimRow.update(newer=new).where(ClaimRow.newer == old).execute()
    ClaimRow.update(older=new).where(ClaimRow.older == old).execute()
