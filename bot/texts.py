"""Records and lines as plain text, for terminals and agents."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from textwrap import indent
from typing import TYPE_CHECKING

from bot.wording import counted, link_line, shorten, standing, telling
from store.domain import Event, Receipt, Record
from store.stats import Stats

if TYPE_CHECKING:  # Search loads numpy, which a command that only lists has no use for.
    from store.search.ask import Line


CHARACTERS_A_TOKEN = 4


def within(entries: Sequence[str], max_tokens: int) -> str:
    """As many whole entries as fit, and how many did not."""
    room = max_tokens * CHARACTERS_A_TOKEN - 40
    fitting = sum(size <= room for size in accumulate(len(entry) + 2 for entry in entries))
    cut = [f"[{len(entries) - fitting} more cut to fit the budget.]"] if fitting < len(entries) else []
    return "\n\n".join([*entries[:fitting], *cut])


def headline(record: Record) -> str:
    return f"[{record.short_id}] {shorten(record.title, 120)} ({standing(record)})"


def hit_text(record: Record, *, receipts: bool = False) -> str:
    said = [shorten(record.decision, 240), record.reasoning and f"Why: {shorten(record.reasoning, 160)}"]
    quoted = [receipt_line(receipt, 160) for receipt in telling(record) if receipts]
    lines = [*said, *map(link_line, record.links[:3]), *quoted[:4], _where(record)]
    return "\n  ".join([headline(record), *filter(None, lines)])


def record_text(record: Record) -> str:
    facts = {
        "Id": record.id,
        "Project": record.project,
        "Decided by": ", ".join(record.decided_by),
        "Tags": ", ".join(record.tags),
        "Files": ", ".join(record.files),
        "Commit": record.commit,
        "Revisit on": record.revisit_on,
        "Revisit if": record.revisit_if,
    }
    sections = {
        "Decision": record.decision,
        "Why": record.reasoning,
        "Outcome": record.outcome,
        "Rejected": "\n".join(": ".join(filter(None, (a.option, a.why_rejected))) for a in record.alternatives),
        "Receipts": "\n".join(receipt_line(r, 600) + (f" {r.url}" if r.url else "") for r in record.receipts),
        "Sources": "\n".join(f"{source.kind}: {source.url or source.ref}" for source in record.sources),
        "Context": record.context,
        "Consequences": record.consequences,
        "Notes": record.notes,
    }
    lines = [headline(record), *map(link_line, record.links)]
    lines += [f"{label}: {value}" for label, value in facts.items() if value]
    lines += [f"\n{label}:\n{indent(text, '  ')}" for label, text in sections.items() if text]
    return "\n".join(lines)


def receipt_line(receipt: Receipt, length: int) -> str:
    return f"“{shorten(receipt.quote, length)}” ({', '.join(filter(None, (receipt.speaker, receipt.role)))})"


def event_line(event: Event) -> str:
    change = f": {shorten(event.old, 60) or '(empty)'} -> {shorten(event.new, 60) or '(empty)'}"
    return f"  {event.at[:16].replace('T', ' ')}  {event.actor}: {event.field}{change * bool(event.old or event.new)}"


def lines_text(lines: Sequence["Line"]) -> str:
    """Grouped by document, the one with the best line first."""
    order = list(dict.fromkeys(line.document for line in lines))
    text = []
    for _, group in groupby(sorted(lines, key=lambda line: order.index(line.document)), lambda line: line.document):
        found = list(group)
        text.append(f"{shorten(found[0].title, 100)} ({found[0].source.ref})")
        for passage in (line.passage for line in found):
            about = ", ".join(filter(None, (passage.author, passage.url or passage.place)))
            text.append(f"  {shorten(passage.text, 300)}" + (f" ({about})" if about else ""))
    return "\n".join(text) or "No stored line matches that."


def stats_text(counts: Stats) -> str:
    groups = {"source": counts.by_source, "project": counts.by_project, "review": counts.by_review}
    lines = [f"{counted(counts.records, 'record')} from {counted(counts.documents, 'document')}"]
    lines += [f"By {by}: {', '.join(f'{k} {n:,}' for k, n in group.items())}" for by, group in groups.items() if group]
    return "\n".join(lines)


def _where(record: Record) -> str:
    return record.url or next((source.ref for source in record.sources), "")
