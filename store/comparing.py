"""Which records have yet to be compared with their neighbours, and with which of them."""

from collections.abc import Sequence

from store.access import SYSTEM
from store.database import now, transaction
from store.domain import ADR, Reach, Record, Review, Status
from store.filters import ASKED_FOR_BY_NAME
from store.queue import Job, Priority, enqueue
from store.records import as_records
from store.tables import CardRow, DocumentRow, RecordRow

LINK_JOB = "link"


def link_key(document: int) -> str:
    return f"{LINK_JOB}:{document}"


def want_comparing(source: DocumentRow) -> None:
    """Called when a document's records have been made or revised."""
    own = RecordRow.document == source.number
    if not RecordRow.select().where(own, _comparable(), RecordRow.compared_at.is_null()).exists():
        return
    others = RecordRow.select().where((RecordRow.extractor < ADR) | (RecordRow.extractor > ADR))
    if source.read_by == ADR and not others.exists():  # ADR files say for themselves how they bear on each other.
        RecordRow.update(compared_at=now(exact=True)).where(own).execute()
        return
    live = CardRow.select().where(CardRow.document == source.number).exists()
    priority = Priority.WATCHED if live else Priority.BACKFILL
    payload = {"document": source.number}
    enqueue(Job(kind=LINK_JOB, key=link_key(source.number), label=source.ref, payload=payload, priority=priority))


def uncompared(document: int) -> list[Record]:
    rows = RecordRow.select().where(RecordRow.document == document, _comparable(), RecordRow.compared_at.is_null())
    return as_records(SYSTEM, list(rows.order_by(RecordRow.number)))


def counterparts(record: Record, numbers: Sequence[int]) -> list[Record]:
    """Of these neighbours, those that it falls to this record to be compared with.

    That is the earlier ones, and later ones that had their turn before it was stored. So each pair is judged once, and
    in the same words whatever the order in which an import's jobs finish.
    """
    rows = {row.number: row for row in RecordRow.select().where(RecordRow.number.in_(numbers), _comparable())}
    if (own := RecordRow.get_or_none(RecordRow.id == record.id)) is None:
        return []

    def falls_to_it(other: RecordRow) -> bool:
        apart = other.document != own.document and not (other.extractor == own.extractor == ADR)
        return apart and (_order(other) < _order(own) or (other.compared_at or "9") < own.stored_at)

    return as_records(SYSTEM, [rows[n] for n in numbers if n in rows and falls_to_it(rows[n])])


def is_later(one: Record, other: Record) -> bool:
    rows = {row.id: row for row in RecordRow.select().where(RecordRow.id.in_([one.id, other.id]))}
    return len(rows) == 2 and _order(rows[one.id]) > _order(rows[other.id])


def note_compared(record: Record) -> None:
    with transaction():
        RecordRow.update(compared_at=now(exact=True)).where(RecordRow.id == record.id).execute()


def _order(row: RecordRow) -> tuple[str, int]:
    return row.decided_at or "", row.document


def _comparable() -> object:
    standing = RecordRow.status.in_([Status.ACCEPTED, Status.UNKNOWN]) & (RecordRow.review != Review.DISMISSED)
    return standing & (RecordRow.reach == Reach.LASTING) & RecordRow.kind.not_in(ASKED_FOR_BY_NAME)
