"""The one Slack message that shows a conversation's records, and is kept up to date with them."""

from dataclasses import dataclass

from store.database import transaction
from store.queue import Job, Priority, enqueue
from store.tables import CardRow

CARD_JOB = "card"


@dataclass(frozen=True)
class Card:
    document: int
    channel: str
    thread: str | None
    message: str | None  # Its ts, once posted.
    shown: str  # A digest of what it shows.


def want_card(document: int, channel: str, thread: str | None) -> None:
    with transaction():
        CardRow.insert(document=document, channel=channel, thread=thread).on_conflict_ignore().execute()


def find_card(document: int) -> Card | None:
    row = CardRow.select().where(CardRow.document == document).dicts().first()
    return Card(**row) if row else None


def note_shown(document: int, message: str | None, shown: str) -> None:
    with transaction():
        CardRow.update(message=message, shown=shown).where(CardRow.document == document).execute()


def refresh_card(document: int) -> None:
    """Imported history has no card, so it posts nothing."""
    if card := find_card(document):
        label = f"the reply in {card.channel}"
        payload = {"document": document}
        enqueue(Job(kind=CARD_JOB, key=f"card:{document}", label=label, payload=payload, priority=Priority.PERSON))
