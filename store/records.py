"""Reading records as one viewer sees them: receipts, sources and links each pass the access filter too."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from peewee import SQL, chunked, fn

from store.access import Viewer, visible_documents, visible_records
from store.database import tuples
from store.domain import (
    Draft,
    Kind,
    Link,
    Reach,
    Receipt,
    Record,
    Relation,
    Review,
    Role,
    Sensitivity,
    Source,
    Status,
)
from store.errors import DecidedError, NotFound
from store.filters import Filters, matching
from store.links import CONFIRMED, DECLINED
from store.tables import DocumentRow, LinkRow, ReceiptRow, RecordRow

DRAFT_FIELDS = [field.name for field in fields(Draft) if field.name != "receipts"]
_COLUMNS = [field.name for field in fields(Record) if hasattr(RecordRow, field.name)]
_ENUMS = {"kind": Kind, "status": Status, "review": Review, "reach": Reach, "sensitivity": Sensitivity}
NEWEST = (fn.COALESCE(RecordRow.decided_at, SQL("''")).desc(), RecordRow.number.desc())


def find_row(viewer: Viewer, record_id: str) -> RecordRow:
    """By id or unique prefix."""
    prefix = record_id.strip().lower()
    rows = []
    if re.fullmatch("[0-9a-f-]{1,36}", prefix):
        begins = RecordRow.id.between(prefix, prefix + "ffffffff-ffff-ffff-ffff-ffffffffffff"[len(prefix) :])
        rows = list(RecordRow.select().where(begins, visible_records(viewer)).limit(2))
    if not rows:
        raise NotFound("No record has that id. List or search the records to see their ids.")
    if len(rows) > 1:
        raise DecidedError(f"More than one id begins with {prefix}. Give more of it.")
    return rows[0]


def find_record(viewer: Viewer, record_id: str) -> Record:
    return as_records(viewer, [find_row(viewer, record_id)])[0]


def list_records(viewer: Viewer, filters: Filters, limit: int | None = None, offset: int = 0) -> list[Record]:
    """Newest first; those with no date last."""
    rows = RecordRow.select().where(matching(viewer, filters)).order_by(*NEWEST).limit(limit).offset(offset or None)
    return [record for batch in chunked(list(rows), 500) for record in as_records(viewer, batch)]


def count_records(viewer: Viewer, filters: Filters) -> int:
    return int(RecordRow.select().where(matching(viewer, filters)).count())


def records_numbered(viewer: Viewer, numbers: Sequence[int]) -> list[Record]:
    """In the order given."""
    rows = {row.number: row for row in RecordRow.select().where(RecordRow.number.in_(numbers), visible_records(viewer))}
    return as_records(viewer, [rows[number] for number in numbers if number in rows])


def as_records(viewer: Viewer, rows: Sequence[RecordRow]) -> list[Record]:
    """The number of queries does not grow with the rows."""
    if not rows:
        return []
    numbers = [row.number for row in rows]
    cited: dict[int, list[ReceiptRow]] = defaultdict(list)
    for receipt in ReceiptRow.select().where(ReceiptRow.record.in_(numbers)).order_by(ReceiptRow.number):
        cited[receipt.record].append(receipt)
    documents = {row.document for row in rows} | {receipt.document for some in cited.values() for receipt in some}
    sources = _sources(viewer, documents)
    links = _links(viewer, numbers)
    return [_record(row, cited[row.number], sources, links[row.number]) for row in rows]


def _record(row: RecordRow, cited: list[ReceiptRow], sources: dict[int, Source], links: list[Link]) -> Record:
    values: dict[str, Any] = {name: getattr(row, name) for name in _COLUMNS}
    values |= {name: enum(values[name]) for name, enum in _ENUMS.items()}
    for link in links:
        if link.relation is Relation.SUPERSEDES and link.confirmed and not link.outgoing:
            values |= {"superseded_by": link.other_id, "status": Status.SUPERSEDED}
    if row.document not in sources:  # Published from a channel that this viewer is not in.
        values["channel"] = None
    documents = dict.fromkeys([row.document, *(receipt.document for receipt in cited)])
    return Record(
        **values,
        links=tuple(links),
        sources=tuple(sources[number] for number in documents if number in sources),
        receipts=tuple(_receipt(receipt) for receipt in cited if receipt.document in sources),
    )


def _receipt(row: ReceiptRow) -> Receipt:
    return Receipt(
        role=Role(row.role), quote=row.quote, speaker=row.speaker, at=row.at, url=row.url, passage=row.passage
    )


def _sources(viewer: Viewer, documents: set[int]) -> dict[int, Source]:
    query = DocumentRow.select(
        DocumentRow.number, DocumentRow.source, DocumentRow.ref, DocumentRow.url, DocumentRow.key
    )
    rows = tuples(query.where(DocumentRow.number.in_(list(documents)), visible_documents(viewer)))
    return {number: Source(*rest) for number, *rest in rows}


def _links(viewer: Viewer, numbers: list[int]) -> dict[int, list[Link]]:
    links: dict[int, list[Link]] = defaultdict(list)
    touching = LinkRow.record.in_(numbers) | LinkRow.other.in_(numbers)
    rows = list(LinkRow.select().where(touching, LinkRow.state != DECLINED).order_by(LinkRow.number))
    if not rows:
        return links
    ends = RecordRow.number.in_([end for row in rows for end in (row.record, row.other)])
    query = RecordRow.select(RecordRow.number, RecordRow.id, RecordRow.title).where(ends, visible_records(viewer))
    seen = {number: (record_id, title) for number, record_id, title in tuples(query)}
    for row in rows:
        for own, other in ((row.record, row.other), (row.other, row.record)):
            if other in seen:
                links[own].append(Link(Relation(row.relation), own == row.record, row.state == CONFIRMED, *seen[other]))
    return links
