"""What a person does to a record."""

from store.access import Viewer
from store.domain import Record, Review
from store.errors import DecidedError
from store.revisions import revise


def confirm(viewer: Viewer, record_id: str) -> Record:
    viewer.must_review()
    return revise(viewer, record_id, review=Review.CONFIRMED, source_changed=False)


def dismiss(viewer: Viewer, record_id: str) -> Record:
    """The row stays, unserved, so that reading its source again does not propose it anew."""
    viewer.must_review()
    return revise(viewer, record_id, review=Review.DISMISSED)


def set_outcome(viewer: Viewer, record_id: str, outcome: str) -> Record:
    viewer.must_write()
    if not outcome.strip():
        raise DecidedError("The outcome is empty. Say how the decision turned out.")
    return revise(viewer, record_id, outcome=outcome.strip())
