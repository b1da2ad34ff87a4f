"""Counts of what the viewer may see."""

from dataclasses import dataclass
from typing import Any

from peewee import fn

from store.access import Viewer, visible_documents
from store.database import tuples
from store.filters import Filters, matching
from store.tables import DocumentRow, RecordRow


@dataclass(frozen=True)
class Stats:
    records: int
    documents: int
    by_source: dict[str, int]
    by_project: dict[str, int]
    by_review: dict[str, int]


@dataclass(frozen=True)
class SourceCount:
    source: str
    documents: int
    last_update: str


def stats(viewer: Viewer) -> Stats:
    def by(column: Any) -> dict[str, int]:
        counted = RecordRow.select(column, fn.COUNT(RecordRow.number)).where(matching(viewer, Filters()))
        return dict(sorted((name or "(none)", count) for name, count in tuples(counted.group_by(column))))

    by_source = by(RecordRow.source)
    documents = sum(source.documents for source in source_counts(viewer))
    return Stats(sum(by_source.values()), documents, by_source, by(RecordRow.project), by(RecordRow.review))


def source_counts(viewer: Viewer) -> list[SourceCount]:
    query = DocumentRow.select(DocumentRow.source, fn.COUNT(DocumentRow.number), fn.MAX(DocumentRow.stored_at))
    rows = query.where(visible_documents(viewer)).group_by(DocumentRow.source).order_by(DocumentRow.source)
    return [SourceCount(*row) for row in tuples(rows)]
