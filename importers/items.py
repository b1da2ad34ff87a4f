"""What a source yields: a document, or the reason why something gave none."""

from dataclasses import dataclass

from store.domain import Document


@dataclass(frozen=True)
class Skipped:
    """Rightly left out, as a template or an empty file is."""

    ref: str
    reason: str


@dataclass(frozen=True)
class Unreadable:
    """Should have been read and could not be. The import goes on, and ends as failed."""

    ref: str
    reason: str


@dataclass(frozen=True)
class Checkpoint:
    """A cursor to set once everything yielded before it is stored."""

    name: str
    value: object


Item = Document | Skipped | Unreadable | Checkpoint
