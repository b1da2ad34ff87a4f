"""Taking deleted and expired Slack messages out of passages, receipts, history and indexes."""

from store.access import SYSTEM
from store.conversations import holders
from store.database import backend, write_lock
from store.documents import Saved, load_document, save_document
from store.domain import Review, Role
from store.history import blank_history
from store.passages import remove_passages
from store.queue import Job, enqueue
from store.revisions import delete_record, rewrite
from store.search.index import PASSAGE_INDEX, RECORD_INDEX
from store.tables import CardRow, DocumentRow, PassageRow, ReceiptRow, RecordRow
from store.tombstones import bury

SCRUB_JOB = "scrub"


def erase_message(channel: str, ts: str) -> list[Saved]:
    """Gives the documents that held it. It is buried even if none did, since an export may still bring it."""
    with write_lock():
        bury(channel, ts)
        documents = [holder.number for holder in holders(channel, [ts])]
        for document in documents:
            drop_receipts((ReceiptRow.document == document) & (ReceiptRow.passage == ts))
        if documents:
            scrub_soon()
        return [save_document(load_document(SYSTEM, document).document) for document in documents]


def drop_receipts(which: object) -> None:
    """With them goes whatever rested on them alone, unless a person has vouched for it."""
    records = set(ReceiptRow.select(ReceiptRow.record).where(which).scalars())
    ReceiptRow.delete().where(which).execute()
    for row in list(RecordRow.select().where(RecordRow.number.in_(list(records)))):
        roles = set(ReceiptRow.select(ReceiptRow.role).where(ReceiptRow.record == row.number).scalars())
        stated = bool(roles & {Role.STATEMENT, Role.PROPOSAL})
        if row.review == Review.CONFIRMED:
            rewrite(row, source_changed=row.source_changed or not stated)
        elif stated:
            rewrite(row, reasoning=row.reasoning if Role.REASON in roles or "reasoning" in row.edited else "")
        else:
            delete_record(row)
        blank_history(row.number)


def expire_talk(before: str) -> None:
    """Erase watched talk that has held no record, and has not changed, since this time."""
    watched = CardRow.select(CardRow.document).where(CardRow.expires)
    idle = DocumentRow.select(DocumentRow.number).where(DocumentRow.number.in_(watched), DocumentRow.stored_at < before)
    with write_lock():
        for number in list(idle.where(DocumentRow.number.not_in(RecordRow.select(RecordRow.document))).scalars()):
            delete_document(number)
            scrub_soon()


def delete_document(number: int) -> None:
    for row in list(RecordRow.select().where(RecordRow.document == number)):
        delete_record(row)
    remove_passages(PassageRow.document == number)
    DocumentRow.delete().where(DocumentRow.number == number).execute()


def scrub_soon() -> None:
    """Scrubbing rewrites the indexes, so deletions share one job, which also outlives a killed `forget`."""
    enqueue(Job(kind=SCRUB_JOB, key=SCRUB_JOB, label="erased words"))


def scrub() -> None:
    backend().scrub([RECORD_INDEX, PASSAGE_INDEX])
