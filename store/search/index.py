"""Keeping the text indexes in step with records and passages, in the same transaction."""

import re
from collections.abc import Sequence

from peewee import SQL, Table, chunked

from store.database import backend
from store.search.terms import terms
from store.tables import RecordRow, RecordVectorRow

RECORD_INDEX = "record_index"
PASSAGE_INDEX = "passage_index"
TITLE_WEIGHT = 3
_FILE_NUMBER = re.compile(r"(?:^|/)(?:adr[-_ ]?)?(\d{1,5})(?!\d)[^/]*$", re.IGNORECASE)


def index_record(row: RecordRow, ref: str) -> None:
    """Receipts are left out: they may be more closed than the record."""
    options = [text for alternative in row.alternatives for text in (alternative.option, alternative.why_rejected)]
    body = [row.decision, row.reasoning, row.context, *options, row.consequences, row.notes, row.outcome, *row.tags]
    heading = row.title
    if row.source == "adr" and (numbered := _FILE_NUMBER.search(ref)):
        heading += f" ADR-{numbered[1]}"
    found = terms(heading) * TITLE_WEIGHT + terms("\n".join(body))
    unindex(RECORD_INDEX, [row.number])
    backend().add_to_index(RECORD_INDEX, [(row.number, found)])
    RecordVectorRow.delete().where(RecordVectorRow.item == row.number).execute()
    RecordRow.update(length=len(found), embedded="").where(RecordRow.number == row.number).execute()


def unindex(index: str, numbers: Sequence[int]) -> None:
    table = Table(index).bind(backend())
    for batch in chunked(numbers, 500):
        table.delete().where(SQL("rowid").in_(batch)).execute()
