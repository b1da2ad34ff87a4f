"""Answering a question with records, or with lines of the stored documents."""

from dataclasses import dataclass

from store.access import Viewer, in_projects, visible_documents
from store.domain import Passage, Record, Source
from store.filters import Filters, matching
from store.passages import passage_of
from store.records import records_numbered
from store.search.index import PASSAGE_INDEX, RECORD_INDEX
from store.search.keywords import Pool, best, match_keywords
from store.tables import DocumentRow, PassageRow, RecordRow

CONFIDENT_COVERAGE = 0.4


@dataclass(frozen=True)
class Answer:
    records: tuple[Record, ...]
    confident: bool


@dataclass(frozen=True)
class Line:
    passage: Passage
    document: int
    title: str
    source: Source


def ask(viewer: Viewer, question: str, filters: Filters, limit: int = 5) -> Answer:
    pool = Pool.of(RECORD_INDEX, RecordRow.select(RecordRow.number, RecordRow.length).where(matching(viewer, filters)))
    match = match_keywords(pool, question)
    numbers = best(match.scores, limit)
    records = records_numbered(viewer, numbers)
    return Answer(tuple(records), bool(records and match.coverage[numbers[0]] >= CONFIDENT_COVERAGE))


def search_lines(viewer: Viewer, query: str, project: str | None = None, limit: int = 10) -> list[Line]:
    documents = DocumentRow.select().where(visible_documents(viewer))
    if project:
        documents = documents.where(in_projects(DocumentRow, frozenset({project})))
    inside = PassageRow.document.in_(documents.select(DocumentRow.number))
    pool = Pool.of(PASSAGE_INDEX, PassageRow.select(PassageRow.number, PassageRow.length).where(inside))
    numbers = best(match_keywords(pool, query).scores, limit)
    rows = sorted(PassageRow.select().where(PassageRow.number.in_(numbers)), key=lambda row: numbers.index(row.number))
    found = {row.number: row for row in documents.where(DocumentRow.number.in_([row.document for row in rows]))}
    return [_line(row, found[row.document]) for row in rows if row.document in found]


def _line(row: PassageRow, document: DocumentRow) -> Line:
    source = Source(document.source, document.ref, document.url, document.key)
    return Line(passage_of(row), document.number, document.title, source)
