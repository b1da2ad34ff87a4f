"""An exported ADR file that is imported into the store that it came from."""

from dataclasses import replace

from store.access import SYSTEM
from store.adr_stamp import FIELDS, field_sums
from store.domain import Document, Review, Sensitivity, Status
from store.revisions import revise
from store.tables import DocumentRow, RecordRow
from store.tombstones import export_key


def origin_of(document: Document) -> RecordRow | None:
    return RecordRow.get_or_none(RecordRow.id == document.export_of) if document.export_of else None


def as_edit(document: Document, origin: RecordRow) -> Document:
    """Stored for its text, as closed as its record, with the sums of its fields for the next edit to differ from."""
    closed = document.sensitivity.at_least(Sensitivity(origin.sensitivity))
    sums = field_sums(document.stated) if document.stated else ""
    unlinked = replace(document, stated=None, is_gone=None, replaces=(), replaced_by=(), for_model=False)
    return replace(unlinked, key=export_key(origin.id), sensitivity=closed, project=origin.project, state=sums)


def bring_back(document: Document, origin: RecordRow, by: str) -> None:
    """Only the fields that were edited in the file: the record may have moved on since it was exported."""
    stored = DocumentRow.get_or_none(DocumentRow.key == export_key(origin.id))
    if not (draft := document.stated):
        return
    before, after = (stored.state if stored else document.state).split("."), field_sums(draft).split(".")
    changes = {name: getattr(draft, name) for name, old, new in zip(FIELDS, before, after, strict=False) if old != new}
    if changes.get("status") is Status.UNKNOWN:
        del changes["status"]
    if changes and origin.review != Review.DISMISSED:
        revise(replace(SYSTEM, name=by), origin.id, review=Review.CONFIRMED, **changes)
