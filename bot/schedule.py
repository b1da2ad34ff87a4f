"""The nightly imports. The scheduler only queues jobs, keyed by source and date, so each night runs once."""

from datetime import datetime, time, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from bot.actions.syncing import store_source
from bot.settings import Settings, Source
from store.errors import DecidedError
from store.queue import Job, enqueue, forget_done

SYNC_JOB = "sync"


def nightly_scheduler(settings: Settings) -> BackgroundScheduler:
    """Each entry also runs at start, which makes up for a night that was missed and repeats none that was not."""
    scheduler = BackgroundScheduler(timezone=settings.timezone, job_defaults={"misfire_grace_time": None})
    started = datetime.now(settings.timezone)
    for source in settings.sources:
        at = source.at or settings.nightly
        scheduler.add_job(
            queue_night, "cron", (settings, source), hour=at.hour, minute=at.minute, next_run_time=started
        )
    scheduler.add_job(forget_done, "interval", hours=6)
    return scheduler


def queue_night(settings: Settings, source: Source) -> None:
    night = last_night(datetime.now(settings.timezone), source.at or settings.nightly)
    key = f"{SYNC_JOB}:{source.name}:{night}"
    enqueue(Job(kind=SYNC_JOB, key=key, label=source.name, payload={"source": source.name}, once=True))


def last_night(now: datetime, at: time) -> str:
    """The date on which the clock last showed `at`."""
    return (now.date() - timedelta(days=(now.hour, now.minute) < (at.hour, at.minute))).isoformat()


def sync(settings: Settings, job: Job) -> None:
    for source in settings.sources:
        if source.name == job.payload["source"] and (failed := store_source(settings, source).failed):
            raise DecidedError(f"{len(failed)} failed, such as {failed[0].ref}: {failed[0].reason}")
