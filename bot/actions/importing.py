"""An import: store every document, then see their jobs through, newest first."""

import heapq
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from bot.actions.comparing import compare
from bot.actions.extracting import READ_JOB, placed, queue_reading, read, read_key, take_in
from bot.actions.jobs import see_through
from bot.actions.progress import Progress, no_progress
from bot.actions.searching import embed
from bot.settings import Settings
from importers.extraction.estimates import Estimate, estimate
from importers.items import Checkpoint, Item, Skipped, Unreadable
from store.access import SYSTEM
from store.comparing import LINK_JOB, link_key
from store.cursors import set_cursor
from store.database import write_lock
from store.documents import Change, Saved, load_document, preview_document, read_without_model
from store.domain import Document, Sensitivity
from store.queue import Job, Priority, State, find_job, open_jobs

log = logging.getLogger(__name__)

BATCH = 50  # Documents to a commit: few enough that a capture never waits long for the write lock.
PARALLEL_MODEL_CALLS = 4


@dataclass(frozen=True)
class Options:
    project: str | None = None
    private: bool | None = None  # False opens what was imported as private before; None leaves it as it is.
    priority: Priority = Priority.BACKFILL
    model: bool = True
    since: str | None = None
    limit: int | None = None
    dry_run: bool = False


@dataclass
class Report:
    changes: Counter[Change] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    failed: list[Unreadable] = field(default_factory=list)
    waiting: list[Job] = field(default_factory=list)
    documents: list[int] = field(default_factory=list)
    unread: list[tuple[str, int]] = field(default_factory=list)  # Each document's time and number.
    estimate: Estimate = field(default_factory=Estimate)  # Of a dry run.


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
    for batch in _batches(_wanted(items, options, report)):
        if options.dry_run:
            _preview(settings, batch, report)
        else:
            _store(settings, batch, options, report)
        for item in batch:
            if isinstance(item, Document):
                progress("Previewing" if options.dry_run else "Storing", None)
    return report


def finish_reading(settings: Settings, report: Report, progress: Progress = no_progress) -> None:
    keys = [read_key(number) for _, number in sorted(report.unread, reverse=True)]
    _finish(
        settings,
        partial(see_through, READ_JOB, handler=partial(read, settings)),
        keys,
        report,
        partial(progress, "Reading"),
    )
    queued = {job.key for job in open_jobs(LINK_JOB)}
    if keys := [key for key in map(link_key, dict.fromkeys(report.documents)) if key in queued]:
        if settings.anthropic_api_key:  # Neighbours are found by meaning, so all of them must have vectors first.
            embed(settings, progress)
        finish = partial(see_through, LINK_JOB, handler=partial(compare, settings))
        _finish(settings, finish, keys, report, partial(progress, "Comparing"))


def _finish(
    settings: Settings,
    finish: Callable[[str], Job | None],
    keys: list[str],
    report: Report,
    advance: Callable[[int], None],
) -> None:
    for job in _in_parallel(finish, keys) if settings.anthropic_api_key else map(finish, keys):
        if job and job.state == State.FAILED:
            report.failed.append(Unreadable(job.label, f"{job.error} `decided jobs --retry` tries again."))
        elif job:
            report.waiting.append(job)
        advance(len(keys))


def reextract(settings: Settings, options: Options, progress: Progress = no_progress) -> Report:
    """Send Claude what only the marked reader has seen."""
    report = Report()
    for number in read_without_model(options.since):
        document = placed(settings, load_document(SYSTEM, number).document)
        if document.for_model and report.estimate.documents < (options.limit or float("inf")):
            report.estimate += estimate(document, settings.model)
            if not options.dry_run:
                queue_reading(number, document.ref, document.at, options.priority)
                report.unread.append((document.at or "", number))
                report.documents.append(number)
    finish_reading(settings, report, progress)
    return report


def _in_parallel(finish: Callable[[str], Job | None], keys: list[str]) -> Iterator[Job | None]:
    # The first goes alone: it fills the prompt cache, and finds out whether the key is good.
    yield from map(finish, keys[:1])
    with ThreadPoolExecutor(PARALLEL_MODEL_CALLS) as pool:
        try:
            yield from pool.map(finish, keys[1:])
        finally:
            pool.shutdown(cancel_futures=True)


def _wanted(items: Iterable[Item], options: Options, report: Report) -> Iterable[Document | Checkpoint]:
    wanted = _with_options(items, options, report)
    if options.limit is None:
        return wanted
    return heapq.nlargest(options.limit, (item for item in wanted if isinstance(item, Document)), key=_last_activity)


def _with_options(items: Iterable[Item], options: Options, report: Report) -> Iterator[Document | Checkpoint]:
    closed = Sensitivity.PRIVATE if options.private else Sensitivity.PUBLIC
    for item in items:
        if isinstance(item, Skipped):
            report.skipped.append(item)
        elif isinstance(item, Unreadable):
            report.failed.append(item)
        elif isinstance(item, Checkpoint):
            yield item
        elif (_last_activity(item) or "9") >= (options.since or ""):  # What has no date may well be recent.
            yield replace(
                item,
                project=options.project or item.project,
                sensitivity=item.sensitivity.at_least(closed),
                for_model=item.for_model and options.model,
            )


def _last_activity(document: Document) -> str:
    return max([document.at or "", *(passage.at or "" for passage in document.passages[-1:])])


def _batches(items: Iterable[Document | Checkpoint]) -> Iterator[list[Document | Checkpoint]]:
    """A source that fails halfway keeps what it had yielded."""
    batch: list[Document | Checkpoint] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) >= BATCH:
                yield batch
                batch = []
    except Exception:
        yield batch
        raise
    yield batch


def _store(settings: Settings, batch: list[Document | Checkpoint], options: Options, report: Report) -> None:
    with write_lock():
        for item in batch:
            if isinstance(item, Checkpoint):
                set_cursor(item.name, item.value)
                continue
            # An export cannot open a channel: it may have been made before the channel turned private.
            saved = take_in(settings, item, options.priority, reopen=options.private is False and not item.channel)
            _count(item, saved, report)
            if saved.unread or (saved.number and not item.stated and find_job(read_key(saved.number))):
                report.unread.append((item.at or "", saved.number))


def _preview(settings: Settings, batch: list[Document | Checkpoint], report: Report) -> None:
    for document in (item for item in batch if isinstance(item, Document)):
        saved, ready = preview_document(placed(settings, document))
        _count(document, saved, report)
        if ready and ready.for_model and saved.unread:
            report.estimate += estimate(ready, settings.model)


def _count(document: Document, saved: Saved, report: Report) -> None:
    if saved.change is Change.ERASED:
        report.skipped.append(Skipped(document.ref, "It was forgotten."))
        return
    for warning in document.warnings if saved.change is not Change.UNCHANGED else ():
        log.warning("%s: %s", document.ref, warning)
    report.changes[saved.change] += 1
    report.documents.append(saved.number)
