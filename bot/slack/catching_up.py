"""Slack gives up on an event after a few minutes, so history is swept at every start and every night."""

import time
from datetime import UTC, datetime

from bot.slack.conversations import erase
from bot.slack.listeners import queue_capture
from bot.slack.team import Asker, Team
from bot.slack.watching import read_again, read_when_quiet, watch_of
from importers.slack.messages import is_spoken
from importers.slack.workspace import Payload
from store.conversations import close_channel, holders, live_messages
from store.cursors import cursor, set_cursor
from store.queue import Job, Priority, enqueue

SWEEP_JOB = "sweep"
LOOK_BACK_DAYS = 90  # History leaves out replies, so a new one is found only through its root.
_SWEPT = "swept:"


def catch_up(team: Team, job: Job) -> None:
    for channel in team.reader.channels_of():
        if channel.private:
            close_channel(channel.id)
        # The first sweep starts from now: what was said before the bot came is for an export to bring.
        set_cursor(_SWEPT + channel.id, cursor(_SWEPT + channel.id) or cursor(_SWEPT) or job.queued)
        key, payload = f"{SWEEP_JOB}:{channel.id}", {"channel": channel.id}
        enqueue(Job(kind=SWEEP_JOB, key=key, label=f"#{channel.name}", payload=payload, priority=Priority.BACKFILL))
    set_cursor(_SWEPT, job.queued)


def sweep(team: Team, job: Job) -> None:
    channel, started = job.payload["channel"], time.time()
    since, watch = cursor(_SWEPT + channel), watch_of(channel)
    oldest = min(started - LOOK_BACK_DAYS * 86400, since)
    stored = live_messages(channel, datetime.fromtimestamp(oldest, UTC).isoformat())
    history = team.reader.history(channel, oldest if watch or stored else since)
    for message in history:
        _missed_captures(team, channel, message, since)
        latest, edited = float(message.get("latest_reply") or 0), float((message.get("edited") or {}).get("ts") or 0)
        read_at = max((holder.as_of for holder in holders(channel, [message["ts"]])), default=0)
        if message["ts"] in stored.values() or (message["ts"] in stored and edited > read_at):
            read_again(channel, message["ts"])  # Nothing on a root tells of an edited or deleted reply.
        if latest > max(since, read_at, watch.since if watch else 0) and (watch or message["ts"] in stored):
            read_when_quiet(team.settings, channel, message["ts"], latest)
    present = {message["ts"] for message in history if is_spoken(message)}
    for ts, root in stored.items():
        if not root and ts not in present and history and float(history[0]["ts"]) < float(ts) < started:
            erase(channel, ts)
    if watch and history:
        read_when_quiet(team.settings, channel, None, float(history[-1]["ts"]))
    set_cursor(_SWEPT + channel, started)


def _missed_captures(team: Team, channel: str, message: Payload, since: float) -> None:
    """A reaction has no time, so only those on messages since the last sweep can be known to be new."""
    if float(message["ts"]) < since or any(holder.cites for holder in holders(channel, [message["ts"]])):
        return
    for reaction in message.get("reactions") or ():
        if reaction["name"].partition("::")[0] in team.settings.emoji:
            queue_capture(
                f"missed:{channel}:{message['ts']}", Asker(reaction["users"][0], channel), channel, message["ts"]
            )
