"""An import: store every document, then see their jobs through, newest first."""

import heapq
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from bot.actions.extracting import queue_reading, read_key, take_in
from bot.actions.finishing import finish_documents
from bot.actions.placing import placed
from bot.actions.progress import Progress, no_progress
from bot.settings import Settings
from importers.extraction.estimates import Estimate, estimate
from importers.items import Checkpoint, Item, Skipped, Unreadable
from store.access import SYSTEM
from store.cursors import set_cursor
from store.database import write_lock
from store.documents import Change, Saved, load_document, preview_document, read_without_model
from store.domain import Document, Sensitivity
from store.errors import DecidedError
from store.queue import Job, Priority, State, find_job

log = logging.getLogger(__name__)

BATCH = 50  # Documents to a commit: few enough that a capture never waits long for the write lock.


@dataclass(frozen=True)
class Options:
    project: str | None = None
    private: bool | None = None  # False opens what was imported as private before; None leaves it as it is.
    priority: Priority = Priority.BACKFILL
    model: bool | None = None  # True lets Claude read what was kept from it before; None leaves that as it is.
    since: str | None = None
    limit: int | None = None
    dry_run: bool = False


@dataclass
class Report:
    changes: Counter[Change] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    failed: list[Unreadable] = field(default_factory=list)
    waiting: list[Job] = field(default_factory=list)
    documents: list[int] = field(default_factory=list)  # Those stored, so none in a dry run.
    unread: list[tuple[str, int]] = field(default_factory=list)  # Each document's time and number.
    estimate: Estimate = field(default_factory=Estimate)  # Of a dry run.
    stopped: DecidedError | None = None  # Why the source was not read to its end.

    @property
    def counts(self) -> str:
        changes = [f"{self.changes[change]:,} {change}" for change in (Change.NEW, Change.CHANGED, Change.UNCHANGED)]
        return ", ".join([*changes, f"{len(self.skipped):,} skipped", f"{len(self.failed):,} failed"])


def import_items(
    settings: Settings, items: Iterable[Item], options: Options, progress: Progress = no_progress
) -> Report:
    report = store_items(settings, items, options, progress)
    finish_reading(settings, report, progress)
    if report.stopped:
        raise report.stopped
    return report


def store_items(
    settings: Settings, items: Iterable[Item], options: Options, progress: Progress = no_progress
) -> Report:
    report = Report()
    wanted = iter(_wanted(_until_stopped(items, report, progress), options, report))
    while batch := list(islice(wanted, BATCH)):
        (_preview if options.dry_run else _store)(settings, batch, options, report)
    return report


def finish_reading(settings: Settings, report: Report, progress: Progress = no_progress) -> None:
    newest_first = list(dict.fromkeys(number for _, number in sorted(report.unread, reverse=True)))
    for job in finish_documents(settings, newest_first, report.documents, progress):
        if job.state == State.FAILED:
            report.failed.append(Unreadable(job.label, f"{job.error} `decided jobs --retry` tries again."))
        else:
            report.waiting.append(job)


def reextract(settings: Settings, options: Options, progress: Progress = no_progress) -> Report:
    """Send Claude what only the marked reader has seen. Each that it read counts as changed."""
    report = Report()
    marked = ((n, placed(settings, load_document(SYSTEM, n).document)) for n in read_without_model(options.since))
    for number, document in islice((pair for pair in marked if pair[1].for_model), options.limit):
        report.estimate += estimate(document, settings.model)
        if not options.dry_run:
            queue_reading(number, document.ref, document.at, options.priority)
            report.unread.append((document.at or "", number))
    finish_reading(settings, report, progress)
    report.changes[Change.CHANGED] = sum(not find_job(read_key(number)) for _, number in report.unread)
    return report


def _until_stopped(items: Iterable[Item], report: Report, progress: Progress) -> Iterator[Item]:
    """A source that fails halfway keeps what it had yielded."""
    try:
        for item in items:
            if not isinstance(item, Checkpoint):
                progress("Gathering", None)
            yield item
    except DecidedError as error:
        report.stopped = error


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
                for_model=item.for_model and options.model is not False,
            )


def _last_activity(document: Document) -> str:
    return max([document.at or "", *(passage.at or "" for passage in document.passages[-1:])])


def _store(settings: Settings, batch: list[Document | Checkpoint], options: Options, report: Report) -> None:
    with write_lock():
        for item in batch:
            if isinstance(item, Checkpoint):
                set_cursor(item.name, item.value)
                continue
            # An export cannot open a channel: it may have been made before the channel turned private.
            reopen = options.private is False and not item.channel
            saved = take_in(settings, item, options.priority, reopen=reopen, allow_model=bool(options.model))
            _count(item, saved, report)
            if saved.number:
                report.documents.append(saved.number)
            if saved.unread or (saved.number and not item.stated and find_job(read_key(saved.number))):
                report.unread.append((item.at or "", saved.number))


def _preview(settings: Settings, batch: list[Document | Checkpoint], options: Options, report: Report) -> None:
    for document in (item for item in batch if isinstance(item, Document)):
        saved, ready = preview_document(placed(settings, document), allow_model=bool(options.model))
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
