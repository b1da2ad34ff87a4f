"""What a person does to a record."""

from dataclasses import dataclass, replace
from typing import Any

from importers.typed import check_essentials, reason_document
from store.access import Viewer
from store.database import now, write_lock
from store.documents import save_document
from store.domain import Reach, Receipt, Record, Relation, Review, Role, Sensitivity, Status
from store.errors import DecidedError, NotAllowed, NotFound
from store.filters import Filters
from store.governing import check_glob
from store.linking import Suggestion, link, suggestions, unlink
from store.records import find_record, list_records
from store.revisions import cite, revise


@dataclass(frozen=True)
class Queue:
    suggestions: list[Suggestion]
    unreviewed: list[Record]
    due: list[Record]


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
    revisit_on = find_record(viewer, record_id).revisit_on
    # An outcome answers a revisit that is due, and leaves one that is still to come.
    to_come = revisit_on if (revisit_on or "") > now()[:10] else None
    return revise(viewer, record_id, outcome=outcome.strip(), revisit_on=to_come)


def edit(viewer: Viewer, record_id: str, **changes: Any) -> Record:
    """Whoever edits a record vouches for it."""
    viewer.must_review()
    check_essentials(changes)
    changes |= {name: changes[name] or None for name in changes.keys() & {"project", "revisit_on"}}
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
    return list_records(viewer, replace(filters, unsettled=True, reach=Reach.LASTING), limit, offset)


def due_for_revisit(viewer: Viewer, limit: int | None = None, offset: int = 0) -> list[Record]:
    return list_records(viewer, Filters(due_on=now()[:10], status=Status.ACCEPTED), limit, offset)


def review_queue(viewer: Viewer, limit: int, offset: int = 0) -> Queue:
    waiting = awaiting_review(viewer, Filters(), limit, offset)
    return Queue(suggestions(viewer, limit, offset), waiting, due_for_revisit(viewer, limit, offset))


def accept(viewer: Viewer, one_id: str, other_id: str) -> None:
    """Accept what was suggested of two records. Of two that conflict, the first is to hold."""
    viewer.must_review()
    with write_lock():
        one, other = find_record(viewer, one_id), find_record(viewer, other_id)
        suggested = next((each for each in one.links if each.other_id == other.id and not each.confirmed), None)
        if suggested is None:
            raise NotFound("Nothing is suggested for those two records; someone may have settled it already.")
        newer, older = (one, other) if suggested.outgoing or suggested.relation is Relation.CONFLICTS else (other, one)
        if suggested.relation is Relation.DUPLICATES:
            link(viewer, newer.id, older.id, Relation.DUPLICATES)
        else:
            supersede(viewer, older.id, newer.id)


def supersede(viewer: Viewer, old_id: str, new_id: str) -> None:
    """Whoever lets a record replace another vouches for it, and so assents to a proposal."""
    with write_lock():
        link(viewer, new_id, old_id, Relation.SUPERSEDES)
        if (status := confirm(viewer, new_id).status) is Status.REJECTED:
            raise NotAllowed("A rejected record replaces nothing. Change its status first.")
        if status is Status.PROPOSED:
            revise(viewer, new_id, status=Status.ACCEPTED)


def undo_link(viewer: Viewer, one_id: str, other_id: str) -> None:
    """A record that nothing replaces any more holds again, even if its own file says that it was superseded."""
    viewer.must_review()
    with write_lock():
        replaced = [each for each in (one_id, other_id) if find_record(viewer, each).superseded_by]
        unlink(viewer, one_id, other_id)
        for record in (find_record(viewer, each) for each in replaced):
            if record.status is Status.SUPERSEDED and not record.superseded_by:
                revise(viewer, record.id, status=Status.ACCEPTED)
