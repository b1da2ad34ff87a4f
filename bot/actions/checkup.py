"""What `decided doctor` looks at, apart from Slack."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from bot.actions.syncing import last_runs
from bot.settings import Settings
from bot.wording import counted
from store.queue import State, open_jobs
from store.spend import spent


@dataclass(frozen=True)
class Check:
    subject: str
    finding: str
    ok: bool = True


def check_model(settings: Settings) -> Iterator[Check]:
    if settings.anthropic_api_key:
        yield Check(
            "Claude", f"{settings.model}; ${spent(today=True).dollars:.2f} of today's ${settings.daily_cap:.2f} spent"
        )
    else:
        yield Check("Claude", "no ANTHROPIC_API_KEY, so only text marked as decided is recorded")


def check_jobs() -> Iterator[Check]:
    states = Counter(job.state for job in open_jobs())
    found = ", ".join(f"{counted(count, 'job')} {state}" for state, count in states.items())
    yield Check("Queue", f"{found}; see `decided jobs`" if found else "empty", ok=not states[State.FAILED])


def check_sources(settings: Settings) -> Iterator[Check]:
    for name, run in last_runs(settings).items():
        error = f"; last error {(run.error_at or '')[:16]}: {run.error}" if run.error else ""
        yield Check(name, f"last success {(run.success or 'never')[:16]}{error}", ok=not run.failing)
