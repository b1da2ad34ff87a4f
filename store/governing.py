"""Which current records govern a file."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec

from store.access import Viewer
from store.domain import Reach, Record, Status
from store.errors import DecidedError
from store.filters import Filters, matching
from store.records import NEWEST, records_numbered
from store.tables import RecordRow


def governing(
    viewer: Viewer, paths: Sequence[str], *, repository: str | None = None, project: str | None = None, limit: int = 50
) -> list[Record]:
    """Most specific glob first, then newest. Paths are relative to the repository's root."""
    current = matching(viewer, Filters(project=project, status=Status.ACCEPTED, reach=Reach.LASTING))
    rows = RecordRow.select(RecordRow.number, RecordRow.files, RecordRow.repository).where(
        current, RecordRow.files.cast("TEXT") != "[]"
    )
    fits = {}
    for row in rows.order_by(*NEWEST):
        elsewhere = repository and row.repository and row.repository.lower() != repository.lower()
        if not elsewhere and (matched := [glob for glob in row.files if _matches(glob, paths)]):
            fits[row.number] = max(map(specificity, matched))
    return records_numbered(viewer, sorted(fits, key=fits.__getitem__, reverse=True)[:limit])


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
