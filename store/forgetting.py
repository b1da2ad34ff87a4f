"""Erasing a record on request: from every table and index, and for every later import."""

from store.access import Viewer
from store.database import write_lock
from store.documents import purge_document
from store.erasing import delete_document, scrub_soon
from store.history import blank_history
from store.records import find_row
from store.revisions import delete_record
from store.tables import DocumentRow, LinkRow, PassageRow, ReceiptRow, RecordRow
from store.tombstones import bury, export_key, text_grave


def forget(viewer: Viewer, record_id: str) -> None:
    """Its confirmed restatements are the same decision, and go with it."""
    viewer.must_review()
    with write_lock():
        row = find_row(viewer, record_id)
        merged = LinkRow.select(LinkRow.record).where(LinkRow.relation == "duplicates", LinkRow.state == "confirmed")
        for each in [row, *RecordRow.select().where(RecordRow.number.in_(merged.where(LinkRow.other == row.number)))]:
            forget_row(each)
        scrub_soon()


def forget_row(row: RecordRow) -> None:
    source = DocumentRow.get_by_id(row.document)
    receipts = list(ReceiptRow.select().where(ReceiptRow.record == row.number))
    delete_record(row)
    bury(export_key(row.id))
    elsewhere = DocumentRow.number.in_([each.document for each in receipts if each.document != source.number])
    for other in list(DocumentRow.select().where(elsewhere | (DocumentRow.key == export_key(row.id)))):
        delete_document(other.number)  # A reason that was given for it, or its edited export.
    if source.is_record:
        bury(source.key)
        if source.key.startswith(("file:", "repo:")):  # The file may come back under another name.
            bury(text_grave(source.content_hash))
        delete_document(source.number)
    else:
        _bury_passages(source, [each for each in receipts if each.document == source.number])
        purge_document(source.number)


def _bury_passages(source: DocumentRow, receipts: list[ReceiptRow]) -> None:
    others = list(RecordRow.select(RecordRow.number).where(RecordRow.document == source.number).scalars())
    shared = set(ReceiptRow.select(ReceiptRow.passage).where(ReceiptRow.record.in_(others)).scalars())
    passages = list(PassageRow.select().where(PassageRow.document == source.number))
    # A thread or pull request with no other record was about this one, from its first message to its last.
    about_it = not others and (source.source == "github" or any(passage.parent for passage in passages))
    for passage in passages:
        quotes = [each.quote for each in receipts if each.passage == passage.key]
        if (quotes or about_it) and passage.key not in shared:
            bury(source.channel or source.key, passage.key)
        elif quotes and (spans := _spans(passage, quotes, others)):
            bury(source.channel or source.key, passage.text, spans)
    for number in others:
        blank_history(number)


def _spans(passage: PassageRow, quotes: list[str], others: list[int]) -> list[tuple[int, int]]:
    """In a passage that other records cite too, its own quotes are cut out and the rest stays."""
    theirs = ReceiptRow.select(ReceiptRow.quote).where(ReceiptRow.record.in_(others), ReceiptRow.passage == passage.key)
    needed = set(theirs.scalars())
    starts = ((passage.text.find(quote), quote) for quote in quotes if not any(quote in each for each in needed))
    spans: list[tuple[int, int]] = []
    for start, end in sorted((start, start + len(quote)) for start, quote in starts if start >= 0):
        overlapping = spans.pop() if spans and start <= spans[-1][1] else (start, end)
        spans.append((overlapping[0], max(overlapping[1], end)))
    return spans
