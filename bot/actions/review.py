"""What a person does to a record."""

from dataclasses import replace
from typing import Any

from importers.typed import reason_document
from store.access import Viewer
from store.database import write_lock
from store.documents import save_document
from store.domain import Reach, Receipt, Record, Review, Role, Sensitivity
from store.errors import DecidedError
from store.filters import Filters
from store.governing import check_glob
from store.records import find_record, list_records
from store.revisions import cite, revise


def confirm(viewer: Viewer, record_id: str) -> Record:
    viewer.must_review()
    return revise(viewer, record_id, review=Review.CONFIRMED, source_changed=False)


def dismiss(viewer: Viewer, record_id: str) -> Record:
    """The row stays, unserved, so that reading its source again does not propose it anew."""
    viewer.must_review()
    return revise(viewer, record_id, review=Review.DISMISSED)


def set_outcome(viewer: Viewer, record_id: str, outcome: str) -> Record:
    viewer.must_write()
    if not outcome.strip():
        raise DecidedError("The outcome is empty. Say how the decision turned out.")
    return revise(viewer, record_id, outcome=outcome.strip())


def edit(viewer: Viewer, record_id: str, **changes: Any) -> Record:
    """Whoever edits a record vouches for it."""
    viewer.must_review()
    if any(name in changes and not changes[name].strip() for name in ("title", "decision")):
        raise DecidedError("A record needs a title and a decision. Give both.")
    for glob in changes.get("files", ()):
        check_glob(glob)
    return revise(viewer, record_id, review=Review.CONFIRMED, source_changed=False, **changes)


def publish(viewer: Viewer, record_id: str) -> Record:
    """The record becomes public. Its receipts stay as closed as their conversation."""
    viewer.must_review()
    return revise(viewer, record_id, published=True, sensitivity=Sensitivity.PUBLIC)


def give_reason(viewer: Viewer, record_id: str, reason: str) -> Record:
    """The answer to "why?" is stored as a document of its own, as closed as the record, and becomes a receipt."""
    viewer.must_review()
    with write_lock():
        record = find_record(viewer, record_id)
        if not reason.strip() or record.reasoning == reason:
            return record
        answer = reason_document(record, reason, viewer.name)
        receipt = Receipt(role=Role.REASON, quote=reason, speaker=viewer.name, at=answer.at)
        cite(viewer, record.id, save_document(answer).number, receipt)
        return revise(viewer, record.id, reasoning="\n".join(filter(None, (record.reasoning, reason))))


def awaiting_review(viewer: Viewer, filters: Filters, limit: int, offset: int = 0) -> list[Record]:
    return list_records(viewer, replace(filters, review=Review.UNREVIEWED, reach=Reach.LASTING), limit, offset)
