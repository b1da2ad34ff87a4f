"""An import: store every document, then see their jobs through, newest first."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from bot.actions.extracting import READ_JOB, read, read_key, take_in
from bot.actions.jobs import see_through
from bot.settings import Settings
from importers.items import Item, Skipped, Unreadable
from store.database import write_lock
from store.documents import Change
from store.domain import Document, Sensitivity
from store.queue import Job, Priority, State, find_job

log = logging.getLogger(__name__)

BATCH = 50  # Documents to a commit: few enough that a capture never waits long for the write lock.
PARALLEL_MODEL_CALLS = 4

Progress = Callable[[str, int | None], None]  # One more is done of this stage, whose total may be known.


@dataclass(frozen=True)
class Options:
    project: str | None = None
    private: bool | None = None  # False opens what was imported as private before; None leaves it as it is.
    priority: Priority = Priority.BACKFILL


@dataclass
class Report:
    changes: Counter[Change] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    failed: list[Unreadable] = field(default_factory=list)
    waiting: list[Job] = field(default_factory=list)
    documents: list[int] = field(default_factory=list)
    unread: list[tuple[str, int]] = field(default_factory=list)  # Each document's time and number.


def no_progress(_stage: str, _total: int | None) -> None:
    pass


def import_items(
    settings: Settings, items: Iterable[Item], options: Options, progress: Progress = no_progress
) -> Report:
    report = store_items(settings, items, options, progress)
    finish_reading(settings, report, progress)
    return report


def store_items(
    settings: Settings, items: Iterable[Item], options: Options, progress: Progress = no_progress
) -> Report:
    report = Report()
    documents = _documents(items, options, report)
    while batch := list(islice(documents, BATCH)):
        with write_lock():
            for document in batch:
                _store(settings, document, options, report)
                progress("Storing", None)
    return report


def finish_reading(settings: Settings, report: Report, progress: Progress = no_progress) -> None:
    keys = [read_key(number) for _, number in sorted(report.unread, reverse=True)]
    finish = partial(see_through, READ_JOB, handler=partial(read, settings))
    for job in _in_parallel(finish, keys) if settings.anthropic_api_key else map(finish, keys):
        if job and job.state == State.FAILED:
            report.failed.append(Unreadable(job.label, f"{job.error} Then run `decided jobs --retry`."))
        elif job:
            report.waiting.append(job)
        progress("Reading", len(keys))


def _in_parallel(finish: Callable[[str], Job | None], keys: list[str]) -> Iterator[Job | None]:
    # The first goes alone: it fills the prompt cache, and finds out whether the key is good.
    yield from map(finish, keys[:1])
    with ThreadPoolExecutor(PARALLEL_MODEL_CALLS) as pool:
        try:
            yield from pool.map(finish, keys[1:])
        finally:
            pool.shutdown(cancel_futures=True)


def _documents(items: Iterable[Item], options: Options, report: Report) -> Iterator[Document]:
    closed = Sensitivity.PRIVATE if options.private else Sensitivity.PUBLIC
    for item in items:
        if isinstance(item, Skipped):
            report.skipped.append(item)
        elif isinstance(item, Unreadable):
            report.failed.append(item)
        else:
            yield replace(item, project=options.project or item.project, sensitivity=item.sensitivity.at_least(closed))


def _store(settings: Settings, document: Document, options: Options, report: Report) -> None:
    # An export cannot open a channel: it may have been made before the channel turned private.
    saved = take_in(settings, document, options.priority, reopen=options.private is False and not document.channel)
    if saved.change is Change.ERASED:
        report.skipped.append(Skipped(document.ref, "It was forgotten."))
        return
    for warning in document.warnings if saved.change is not Change.UNCHANGED else ():
        log.warning("%s: %s", document.ref, warning)
    report.changes[saved.change] += 1
    report.documents.append(saved.number)
    if saved.unread or (not document.stated and find_job(read_key(saved.number))):
        report.unread.append((document.at or "", saved.number))
