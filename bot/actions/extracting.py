"""Storing a document with its job, and the job that reads it."""

import time
from functools import lru_cache

from bot.actions.placing import placed
from bot.settings import Settings
from importers.extraction.claude import ClaudeReader
from importers.extraction.estimates import estimate
from importers.extraction.marked import MarkedReader
from importers.extraction.model import Claude
from importers.extraction.reading import read_document
from store.access import SYSTEM
from store.database import write_lock
from store.documents import Saved, load_document, save_document
from store.domain import MARKED, Document
from store.errors import DecidedError, NotFound, Paused
from store.queue import Job, Priority, enqueue
from store.spend import spent

READ_JOB = "read"
_claude = lru_cache(maxsize=1)(Claude)  # One client, and so one pool of connections.


def claude_for(settings: Settings) -> Claude | None:
    key = settings.anthropic_api_key
    return _claude(key, settings.model, settings.anthropic_base_url) if key else None


def take_in(
    settings: Settings,
    document: Document,
    priority: Priority,
    *,
    by: str = "decided",
    reopen: bool = False,
    allow_model: bool = False,
) -> Saved:
    """The one way in. The document and its job commit together."""
    with write_lock():
        saved = save_document(placed(settings, document), by=by, reopen=reopen, allow_model=allow_model)
        if saved.unread:
            queue_reading(saved.number, document.ref, document.at, priority)
    return saved


def keep_within_cap(settings: Settings, job: Job, dollars: float) -> None:
    """What a person is waiting for is never held back, so no import can use up their share."""
    if job.priority < Priority.PERSON and spent(today=True).dollars + dollars > settings.daily_cap:
        until = "until midnight UTC" if dollars <= settings.daily_cap else "which this one alone would pass"
        raise Paused(
            f"Paused at the daily spending cap of ${settings.daily_cap:g}, {until}. "
            "To go on now, raise DECIDED_DAILY_CAP and run `decided jobs --retry`.",
            seconds=86400 - time.time() % 86400,
        )


def read_key(document: int) -> str:
    return f"{READ_JOB}:{document}"


def queue_reading(document: int, ref: str, at: str | None, priority: Priority) -> None:
    payload = {"document": document}
    enqueue(Job(kind=READ_JOB, key=read_key(document), label=ref, payload=payload, priority=priority, recency=at or ""))


def read(settings: Settings, job: Job) -> None:
    try:
        stored = load_document(SYSTEM, job.payload["document"])
    except NotFound:  # Erased while it waited.
        return
    claude = claude_for(settings) if placed(settings, stored.document).for_model else None
    if stored.read_by and (stored.read_by != MARKED or not claude):
        return
    if not claude:
        read_document(stored, MarkedReader())
        return
    try:
        keep_within_cap(settings, job, estimate(stored.document, settings.model).dollars)
        read_document(stored, ClaudeReader(claude))
    except DecidedError:
        # A capture leaves a record even now. The job still fails or is retried, and then revises that record.
        if not stored.read_by and any(passage.captured_by for passage in stored.document.passages):
            read_document(stored, MarkedReader())
        raise
