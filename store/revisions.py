"""Making and changing records: by reading their document, or by a person's hand."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from store.access import Viewer
from store.cards import refresh_card
from store.comparing import want_comparing
from store.database import now, write_lock
from store.domain import CAPTURE, MARKED, Draft, Receipt, Record, Review, Role, Sensitivity
from store.history import note_event
from store.matching import Statement, pair_up
from store.records import DRAFT_FIELDS, find_record, find_row
from store.search.index import RECORD_INDEX, index_record, unindex
from store.secrets import masked
from store.statements import NUMBERS, Prepared, insert, select, update
from store.tables import DocumentRow, PassageRow, ReceiptRow, RecordRow


def settle(document: int, content_hash: str, drafts: Sequence[Draft], extractor: str, by: str | None = None) -> None:
    """Make a document's records say what was just read in it. Ids, and whatever a person did, survive."""
    with write_lock():
        source = next(iter(select(DocumentRow, number=document, content_hash=content_hash)), None)
        if source is None:  # It changed or was erased meanwhile, and that queued its own job.
            return
        drafts = [_anchored(masked(draft), document) for draft in drafts]
        rows = select(RecordRow, document=document)
        before = [_statement(_receipts(row)) for row in rows]
        after = [_statement(draft.receipts) for draft in drafts]
        pairs = {0: 0} if source.is_record and rows else pair_up(after, before)
        # The marked reader sees less than a model, so it takes back nothing of a model's that the text still says.
        spared = {n for n, row in enumerate(rows) if extractor == MARKED and _model_finding_stands(row, before[n])}
        for position, draft in enumerate(drafts):
            if (match := pairs.get(position)) is None:
                _create(source, draft, by or extractor)
            elif match not in spared:
                _reread(source, rows[match], draft, by or extractor, same=before[match].quote == after[position].quote)
        for position in set(range(len(rows))) - set(pairs.values()) - spared:
            _withdraw(rows[position])
        update(DocumentRow, document, read_hash=content_hash, read_by=extractor)
        source.read_by = extractor
        want_comparing(source)
        refresh_card(document)


def revise(viewer: Viewer, record_id: str, **changes: Any) -> Record:
    """Set fields in the viewer's name. The caller has checked that they may."""
    with write_lock():
        row = find_row(viewer, record_id)
        source = DocumentRow.get_by_id(row.document)
        changed = _change(source, row, masked(changes), viewer.name)
        row.edited = tuple(sorted({*row.edited, *changed} - {"review", "source_changed", "published", "sensitivity"}))
        row.save()
        if source.is_record:
            source.withheld = row.review == Review.DISMISSED
            source.save()
        want_comparing(source)
        refresh_card(row.document)
        return find_record(replace(viewer, sees_dismissed=True), row.id)


def rewrite(row: RecordRow, **changes: Any) -> None:
    """Set fields as a consequence of something else, in nobody's name."""
    _change(DocumentRow.get_by_id(row.document), row, changes, "decided")
    refresh_card(row.document)


def cite(viewer: Viewer, record_id: str, document: int, receipt: Receipt) -> None:
    """Add a receipt from another document than the record's own."""
    with write_lock():
        add_receipts(find_row(viewer, record_id).number, document, [_anchored_receipt(masked(receipt), document)])


def follow_document(source: DocumentRow) -> None:
    """Records go where their document goes."""
    for row in RecordRow.select().where(RecordRow.document == source.number):
        for name, value in _inherited(source).items():
            if name not in row.edited:
                setattr(row, name, Sensitivity.PUBLIC if name == "sensitivity" and row.published else value)
        row.save()


def add_receipts(record: int, document: int, receipts: Sequence[Receipt]) -> None:
    for receipt in receipts:
        values = {name: getattr(receipt, name) for name in Receipt.__slots__}
        insert(ReceiptRow, record=record, document=document, **values)


def delete_record(row: RecordRow) -> None:
    unindex(RECORD_INDEX, [row.number])
    row.delete_instance()
    refresh_card(row.document)


def _create(source: DocumentRow, draft: Draft, by: str) -> None:
    values = {name: getattr(draft, name) for name in DRAFT_FIELDS} | _inherited(source)
    row = insert(RecordRow, **values, id=str(uuid.uuid4()), document=source.number, stored_at=now(exact=True))
    add_receipts(row.number, source.number, draft.receipts)
    index_record(row, source.ref)
    note_event(row.number, by, "recorded")


def _reread(source: DocumentRow, row: RecordRow, draft: Draft, by: str, *, same: bool) -> None:
    kept = {*row.edited, "review"}
    vouched = row.review == Review.CONFIRMED and not source.is_record
    if vouched and same:  # A model words it differently each time; what a person confirmed stays.
        kept |= {name for name in DRAFT_FIELDS if getattr(row, name)} - {"status", "decided_by"}
    changes = {name: getattr(draft, name) for name in DRAFT_FIELDS if name not in kept}
    if vouched and not same:  # Only a person clears the flag.
        changes["source_changed"] = True
    _change(source, row, changes, by)
    ReceiptRow.delete().where(ReceiptRow.record == row.number, ReceiptRow.document == source.number).execute()
    add_receipts(row.number, source.number, draft.receipts)


def _model_finding_stands(row: RecordRow, statement: Statement) -> bool:
    cited = PassageRow.get_or_none(PassageRow.document == row.document, PassageRow.key == statement.passage)
    return row.extractor not in (MARKED, CAPTURE) and cited is not None and statement.quote in cited.text


def _withdraw(row: RecordRow) -> None:
    if row.review == Review.UNREVIEWED and not row.edited:
        delete_record(row)
    elif row.review != Review.DISMISSED and not row.source_changed:
        row.source_changed = True
        row.save()
        note_event(row.number, "decided", "source_changed", new=True)


def _change(source: DocumentRow, row: RecordRow, changes: Mapping[str, Any], by: str) -> list[str]:
    changed = [name for name, value in changes.items() if getattr(row, name) != value]
    for name in changed:
        note_event(row.number, by, name, getattr(row, name), changes[name])
        setattr(row, name, changes[name])
    if {"decision", "status", "reach"} & set(changed):
        row.compared_at, row.stored_at = None, now(exact=True)
    row.save()
    index_record(row, source.ref)
    return changed


def _inherited(source: DocumentRow) -> dict[str, Any]:
    names = ("source", "project", "repository", "sensitivity", "channel", "confidence")
    return {name: getattr(source, name) for name in names}


def _anchored(draft: Draft, document: int) -> Draft:
    """A parser quotes its file without knowing the passages' keys."""
    return replace(draft, receipts=tuple(_anchored_receipt(receipt, document) for receipt in draft.receipts))


def _anchored_receipt(receipt: Receipt, document: int) -> Receipt:
    if receipt.passage:
        return receipt
    passages = _passages_of.tuples([document])
    return replace(receipt, passage=next((key for key, text in passages if receipt.quote in text), ""))


@Prepared
def _passages_of() -> Any:
    return PassageRow.select(PassageRow.key, PassageRow.text).where(PassageRow.document.in_(NUMBERS))


def _receipts(row: RecordRow) -> list[ReceiptRow]:
    own = ReceiptRow.select().where(ReceiptRow.record == row.number, ReceiptRow.document == row.document)
    return list(own.order_by(ReceiptRow.number))


def _statement(receipts: Sequence[Receipt] | Sequence[ReceiptRow]) -> Statement:
    cited = [(receipt.passage, receipt.quote, receipt.role) for receipt in receipts]
    stated = [item for item in cited if item[2] == Role.STATEMENT] or cited or [("", "", "")]
    others = frozenset(quote for _, quote, role in cited if role in (Role.STATEMENT, Role.PROPOSAL))
    return Statement(stated[0][0], stated[0][1], others)
