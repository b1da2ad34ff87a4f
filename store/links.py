"""Ties between records. Supersession never forms a cycle."""

from collections.abc import Sequence

from store.domain import Relation, Status
from store.statements import delete, select
from store.tables import ClaimRow, DocumentRow, LinkRow, RecordRow

SUGGESTED, CONFIRMED, DECLINED = "suggested", "confirmed", "declined"


def apply_claims(document: DocumentRow, replaces: Sequence[str], replaced_by: Sequence[str]) -> None:
    """Keep what a file says about supersession, and redo the links that files make to and from its record."""
    delete(ClaimRow, document=document.number)
    pairs = [(document.key, key) for key in replaces] + [(key, document.key) for key in replaced_by]
    for newer_key, older_key in pairs:
        ClaimRow.create(document=document.number, newer=newer_key, older=older_key)

    for own in select(RecordRow, document=document.number):
        delete(LinkRow, origin="file", record=own.number)
        delete(LinkRow, origin="file", other=own.number)
    for claim in select(ClaimRow, newer=document.key) + select(ClaimRow, older=document.key):
        newer, older = _record_of(claim.newer), _record_of(claim.older)
        if not (newer and older) or leads_to(newer.number, older.number, Relation.SUPERSEDES):
            continue
        # A proposal replaces nothing, unless the older file itself gives way to it.
        if newer.status in (Status.ACCEPTED, Status.SUPERSEDED) or claim.document == older.document:
            link = {"record": newer.number, "other": older.number, "relation": Relation.SUPERSEDES}
            LinkRow.insert(**link, state=CONFIRMED, origin="file").on_conflict_ignore().execute()


def leads_to(start: int, goal: int, relation: Relation) -> bool:
    """Whether following what supersedes (or duplicates) `start` reaches `goal`."""
    seen, edge = set(), {start}
    while edge and goal not in edge:
        seen |= edge
        onward = LinkRow.select(LinkRow.record).where(LinkRow.other.in_(list(edge)), LinkRow.state == CONFIRMED)
        edge = set(onward.where(LinkRow.relation == relation).scalars()) - seen
    return bool(edge)


def _record_of(key: str) -> RecordRow | None:
    documents = DocumentRow.select(DocumentRow.number).where(DocumentRow.key == key)
    return RecordRow.get_or_none(RecordRow.document.in_(documents))
