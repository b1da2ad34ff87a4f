"""Reading around a record: its conversation, its line of succession, and the documents as a list.

Each takes a fixed number of queries, whatever it returns.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_

from store.access import Viewer, visible_documents, visible_records
from store.database import tuples
from store.domain import Passage, Receipt, Record, Source
from store.links import REPLACED, among
from store.passages import characters_in, passage_of
from store.records import find_row, records_numbered
from store.secrets import mask
from store.tables import DocumentRow, LinkRow, PassageRow, RecordRow

AROUND, MOST_CITED, MOST_KIN = 2, 40, 20


@dataclass(frozen=True)
class Listed:
    """A document without its passages."""

    source: Source
    title: str
    project: str | None
    at: str | None
    sensitivity: str


@dataclass(frozen=True)
class Conversation:
    document: Listed
    passages: Mapping[int, Passage]  # By position, so that a gap shows.


def list_documents(viewer: Viewer, source: str, limit: int, offset: int = 0) -> list[Listed]:
    """The last to arrive first."""
    rows = DocumentRow.select().where(visible_documents(viewer)).order_by(DocumentRow.number.desc())
    rows = rows.where(DocumentRow.source == mask(source)) if source else rows
    return [_listed(row) for row in rows.limit(limit).offset(offset)]


def visible_among(viewer: Viewer, documents: Collection[int]) -> set[int]:
    rows = DocumentRow.select(DocumentRow.number).where(DocumentRow.number.in_(list(documents)))
    return set(rows.where(visible_documents(viewer)).scalars())


def characters_behind(records: Collection[Record]) -> int:
    """The length of the documents that they name as their sources."""
    keys = [source.key for record in records for source in record.sources]
    return characters_in(DocumentRow.select(DocumentRow.number).where(DocumentRow.key.in_(keys)))


def conversations(record: Record) -> list[Conversation]:
    """The passages that its receipts cite, with their neighbours. Its sources have passed the access filter."""
    keys = [source.key for source in record.sources]
    documents = {row.number: row for row in DocumentRow.select().where(DocumentRow.key.in_(keys))}
    cited = PassageRow.select(PassageRow.document, PassageRow.position).where(
        PassageRow.document.in_(list(documents)), PassageRow.key.in_([receipt.passage for receipt in record.receipts])
    )
    near = [
        (PassageRow.document == row.document)
        & PassageRow.position.between(row.position - AROUND, row.position + AROUND)
        for row in cited.limit(MOST_CITED)
    ]
    found: dict[int, dict[int, Passage]] = defaultdict(dict)
    for row in PassageRow.select().where(reduce(or_, near)).order_by(PassageRow.position) if near else ():
        found[row.document][row.position] = passage_of(row)
    in_order = sorted(found, key=lambda number: keys.index(documents[number].key))
    return [Conversation(_listed(documents[number]), found[number]) for number in in_order]


def strays(record: Record, shown: Collection[Conversation]) -> list[Receipt]:
    """The receipts that those conversations do not show, as when a passage has been edited since."""
    said = [
        (passage.key, " ".join([passage.text, *(f":{each.emoji}:" for each in passage.reactions)]))
        for conversation in shown
        for passage in conversation.passages.values()
    ]
    return [
        each for each in record.receipts if not any(key == each.passage and each.quote in text for key, text in said)
    ]


def succession(viewer: Viewer, record: Record) -> list[list[Record]]:
    """What replaced it, itself, and what it replaced: one list to a generation, the newest first."""
    visible = RecordRow.select(RecordRow.number).where(visible_records(viewer))
    links = LinkRow.select(LinkRow.record, LinkRow.other).where(REPLACED, among(visible))
    newer, older = defaultdict(list), defaultdict(list)
    for successor, replaced in tuples(links.order_by(LinkRow.number)) if record.links else ():
        newer[replaced].append(successor)
        older[successor].append(replaced)
    own = find_row(viewer, record.id).number
    generations = [*reversed(_generations(own, newer)), [own], *_generations(own, older)]
    numbers = [number for generation in generations for number in generation]
    records = dict(zip(numbers, records_numbered(viewer, numbers), strict=True))
    return [[records[number] for number in generation] for generation in generations]


def _generations(start: int, onward: Mapping[int, list[int]]) -> list[list[int]]:
    generations, seen = [[start]], {start}
    while following := [n for n in dict.fromkeys(n for each in generations[-1] for n in onward[each]) if n not in seen]:
        if len(seen) > MOST_KIN:
            break
        generations.append(following[:MOST_KIN])
        seen.update(following)
    return generations[1:]


def _listed(row: DocumentRow) -> Listed:
    return Listed(Source(row.source, row.ref, row.url, row.key), row.title, row.project, row.at, row.sensitivity)
