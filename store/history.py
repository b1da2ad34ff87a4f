"""A record's history: who changed which field, and when."""

from itertools import dropwhile

from peewee import fn

from store.access import Viewer, visible_documents, visible_records
from store.database import now
from store.domain import Alternative, Event
from store.records import find_row
from store.statements import insert
from store.tables import DocumentRow, EventRow, RecordRow


def note_event(
    record: int, actor: str, field: str, old: object = "", new: object = "", other: int | None = None
) -> None:
    insert(EventRow, record=record, at=now(), actor=actor, field=field, old=_text(old), new=_text(new), other=other)


def blank_history(record: int) -> None:
    """Earlier wordings may hold erased words. Who changed which field, and when, stays."""
    wordless = EventRow.field.in_(("review", "status", "published")) | EventRow.other.is_null(False)
    EventRow.update(old="", new="").where(EventRow.record == record, ~wordless).execute()


def history(viewer: Viewer, record_id: str) -> list[Event]:
    record = find_row(viewer, record_id)
    visible = RecordRow.select(RecordRow.number).where(RecordRow.number == EventRow.other, visible_records(viewer))
    rows = EventRow.select().where(EventRow.record == record.number, EventRow.other.is_null() | fn.EXISTS(visible))
    events = [Event(row.at, row.actor, row.field, row.old, row.new) for row in rows.order_by(EventRow.number)]
    if DocumentRow.select().where(DocumentRow.number == record.document, visible_documents(viewer)).exists():
        return events
    # What it said before it was published is as closed as its conversation.
    return list(dropwhile(lambda event: event.field != "published", events))


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(item.option if isinstance(item, Alternative) else item for item in value)
    return str(value or "")
