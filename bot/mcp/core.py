"""The tools that every agent gets."""

from typing import Annotated

from pydantic import Field

from bot.actions.capture import Origin, add, compared, ingest
from bot.actions.governing import Files, located
from bot.actions.importing import Options
from bot.actions.review import set_outcome
from bot.actions.searching import ask
from bot.mcp.tools import Caller, Count, Lines, Names, Toolset
from bot.texts import CHARACTERS_A_TOKEN, answer_text, headline, hit_text, record_text, stats_text, within
from bot.wording import NO_MODEL, link_line, listed
from importers.notes import pasted
from importers.typed import alternatives_in
from store.domain import Draft, Hit
from store.errors import DecidedError
from store.filters import Filters
from store.governing import governing
from store.queue import Priority
from store.records import find_record, list_records
from store.stats import stats

TOOLS = Toolset()
MOST_RECORDS = 50
LIST_TOKENS = 4000
CUT = "\n\n[Text was cut at …; get_decision has the rest.]"


@TOOLS.tool()
def query_context(caller: Caller, query: str, limit: Count = 5, project: str = "", scopes: Names = "") -> str:
    """Find what the team decided about something, and why. Ask in plain words."""
    viewer, filters = caller.viewer.narrowed(scopes), Filters(project=project)
    answer = ask(caller.settings, viewer, query, filters, min(limit, MOST_RECORDS))
    return _noting_cuts(answer_text(answer, LIST_TOKENS))


@TOOLS.tool()
def get_context(
    caller: Caller, scope: Annotated[str, Field(description="A file's path")] = "", max_tokens: Count = 1500
) -> str:
    """The current decisions that govern a file, most specific first. Call it before you edit the file."""
    files = located([scope], caller.folder) if caller.folder else Files((scope,), None)
    records = governing(caller.viewer, files.paths if scope else None, repository=files.repository, limit=10)
    tokens = min(max_tokens, LIST_TOKENS) - len(CUT) // CHARACTERS_A_TOKEN - 1
    return _noting_cuts(within([hit_text(Hit(record)) for record in records], tokens)) or "Nothing governs that."


@TOOLS.tool()
def get_decision(caller: Caller, id: str) -> str:
    """One record in full, with its receipts. A short id will do."""
    return record_text(find_record(caller.viewer, id))


@TOOLS.tool()
def list_decisions(caller: Caller, limit: Count = 10, project: str = "", tag: Names = "", source: str = "") -> str:
    """The newest records."""
    filters = Filters(project=project, tags=listed(tag), source=source)
    records = list_records(caller.viewer, filters, min(limit, MOST_RECORDS + 1))
    cut = f"\n[Cut at {MOST_RECORDS} records. Narrow the filters.]" if len(records) > MOST_RECORDS else ""
    return "\n".join(map(headline, records[:MOST_RECORDS])) + cut or "No records match."


@TOOLS.tool(writes=True)
def capture_decision(
    caller: Caller,
    title: str,
    context: str,
    decision: str,
    reasoning: str,
    alternatives: Annotated[Lines, Field(description="One a line, as option: why not")] = "",
    tags: Names = "",
    project: str = "",
    decided_by: Names = "",
    source: str = "agent",
    files: Annotated[Names, Field(description="Globs that it governs, comma-separated")] = "",
) -> str:
    """Record a decision that was just made. It is marked unreviewed until a person confirms it."""
    draft = Draft(
        title=title,
        context=context,
        decision=decision,
        reasoning=reasoning,
        alternatives=alternatives_in(alternatives),
        tags=listed(tags),
        decided_by=listed(decided_by),
        files=listed(files),
    )
    origin = Origin(source=source or "agent", project=project or None)
    record, _ = compared(caller.settings, caller.viewer, add(caller.settings, caller.viewer, draft, origin))
    return "\n".join([f"Recorded {headline(record)}", *map(link_line, record.links)])


@TOOLS.tool(writes=True)
def ingest_content(caller: Caller, content: str, source: str = "pasted", project: str = "") -> str:
    """Store a thread, notes or a transcript, and extract its decisions."""
    options = Options(project=project or None, priority=Priority.WATCHED)
    ingested = ingest(caller.settings, caller.viewer, pasted(content, source or "pasted"), options)
    if ingested.report.failed:
        raise DecidedError(f"The text is stored, but was not read: {ingested.report.failed[0].reason}")
    if ingested.report.waiting:
        return f"The text is stored, and will be read later. {ingested.report.waiting[0].error}"
    found = "\n".join(map(headline, ingested.records)) or "The text is stored. It gave no decision that you may see."
    return found if caller.settings.anthropic_api_key else f"{found}\n{NO_MODEL}"


@TOOLS.tool(writes=True)
def update_outcome(caller: Caller, id: str, outcome: str) -> str:
    """Note how a decision turned out."""
    return f"Noted the outcome of {headline(set_outcome(caller.viewer, id, outcome))}"


@TOOLS.tool()
def memory_stats(caller: Caller) -> str:
    """Totals by source and project."""
    return stats_text(stats(caller.viewer))


def _noting_cuts(text: str) -> str:
    return text + CUT if "…" in text else text
