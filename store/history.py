"""A record's history: who changed which field, and when."""

from store.access import Viewer
from store.database import now
from store.domain import Alternative, Event
from store.records import find_row
from store.tables import EventRow


def note_event(record: int, actor: str, field: str, old: object = "", new: object = "") -> None:
    EventRow.create(record=record, at=now(), actor=actor, field=field, old=_text(old), new=_text(new))


def blank_history(record: int) -> None:
    """Earlier wordings may hold erased words. Who changed which field, and when, stays."""
    wordless = EventRow.field.in_(("review", "status", "published"))
    EventRow.update(old="", new="").where(EventRow.record == record, ~wordless).execute()


def history(viewer: Viewer, record_id: str) -> list[Event]:
    rows = EventRow.select().where(EventRow.record == find_row(viewer, record_id).number).order_by(EventRow.number)
    return [Event(row.at, row.actor, row.field, row.old, row.new) for row in rows]


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(item.option if isinstance(item, Alternative) else item for item in value)
    return str(value or "")
