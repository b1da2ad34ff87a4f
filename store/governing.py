"""Which current records govern a file."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec
from peewee import fn

from store.access import Viewer
from store.domain import Reach, Record, Status
from store.errors import DecidedError
from store.filters import Filters, matching
from store.records import NEWEST, current, records_numbered
from store.tables import RecordRow

_STANDING = (Status.ACCEPTED, Status.UNKNOWN, Status.SUPERSEDED)


def governing(
    viewer: Viewer,
    paths: Sequence[str] | None,
    *,
    repository: str | None = None,
    project: str | None = None,
    limit: int = 50,
) -> list[Record]:
    """Most specific glob first, then newest. Paths start from the repository's root; None is the whole project.

    A superseded record hands its files on to its successor, which may have been decided in a thread that names none.
    """
    lasting = matching(viewer, Filters(project=project, reach=Reach.LASTING), restatements=True)
    rows = (
        RecordRow.select(RecordRow.number, RecordRow.files)
        .where(lasting, RecordRow.status.in_(_STANDING))
        .order_by(*NEWEST)
    )
    if repository:
        rows = rows.where(RecordRow.repository.is_null() | (fn.LOWER(RecordRow.repository) == repository.lower()))
    fits = {}
    for row in rows.limit(limit * 3) if paths is None else rows.where(RecordRow.files.cast("TEXT") != "[]"):
        if matched := ["*"] if paths is None else [glob for glob in row.files if _matches(glob, paths)]:
            fits[row.number] = max(map(specificity, matched))
    found = records_numbered(viewer, sorted(fits, key=fits.__getitem__, reverse=True)[: limit * 3])
    holding = {each.id: each for each in (current(viewer, record) for record in found)}
    return [record for record in holding.values() if record.status in (Status.ACCEPTED, Status.UNKNOWN)][:limit]


def specificity(glob: str) -> tuple[int, int]:
    """Its folders and names without a wildcard, then its literal characters."""
    parts = glob.strip("/").split("/")
    return sum(not re.search(r"[*?[]", part) for part in parts), len(re.sub(r"[*?/]", "", glob))


def check_glob(glob: str) -> str:
    try:
        _spec(glob)
    except ValueError as error:
        raise DecidedError(f"{glob!r} is not a gitignore-style glob. Write it like src/auth/* or *.sql.") from error
    return glob


def _matches(glob: str, paths: Sequence[str]) -> bool:
    return any(map(_spec(glob).match_file, paths))


@lru_cache(maxsize=20_000)
def _spec(glob: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([glob])
