"""Commands that read."""

from dataclasses import asdict

import click

from bot.cli import options
from bot.cli.opening import operator
from bot.cli.output import say, say_block, say_json, say_records, warn
from bot.texts import event_line, hit_text, lines_text, record_text, stats_text
from bot.wording import NOTHING_ON_RECORD, counted, record_json
from store.filters import Filters
from store.history import history
from store.records import find_record, list_records
from store.spend import spent
from store.stats import source_counts, stats


@click.command("ask")
@click.argument("question", nargs=-1, required=True)
@options.limit(5)
@options.filters
@options.scopes
@options.as_json
def ask_command(question: tuple[str, ...], limit: int, filters: Filters, scopes: str | None, as_json: bool) -> None:
    """Find the records that answer a question."""
    from store.search.ask import ask

    answer = ask(operator(scopes), " ".join(question), filters, limit)
    if as_json:
        say_json({"results": [record_json(record) for record in answer.records], "confident": answer.confident})
        return
    if not answer.confident:
        say(NOTHING_ON_RECORD + (" The nearest records:\n" if answer.records else ""))
    for record in answer.records:
        say_block(hit_text(record, receipts=True) + "\n")


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@options.limit(10)
@click.option("--project", help="This project's documents, and the whole company's.")
@options.scopes
@options.as_json
def search_command(query: tuple[str, ...], limit: int, project: str | None, scopes: str | None, as_json: bool) -> None:
    """Find lines in the stored threads, notes and files."""
    from store.search.ask import search_lines

    lines = search_lines(operator(scopes), " ".join(query), project, limit)
    if as_json:
        say_json([asdict(line) for line in lines])
    else:
        say(lines_text(lines))


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="With no limit.")
@options.limit(20)
@options.filters
@options.scopes
@options.as_json
def list_command(everything: bool, limit: int, filters: Filters, scopes: str | None, as_json: bool) -> None:
    """List records, newest first."""
    records = list_records(operator(scopes), filters, None if everything else limit + 1)
    shown = records if everything else records[:limit]
    say_records(shown, as_json, "No records. Add some with `decided import` or `decided add`, or loosen the filters.")
    if len(shown) < len(records):
        warn("There are more. Add --all to see them.")


@click.command("show")
@options.record_id
@options.scopes
@options.as_json
def show_command(record_id: str, scopes: str | None, as_json: bool) -> None:
    """Show one record with its receipts and history."""
    viewer = operator(scopes)
    record, events = find_record(viewer, record_id), history(viewer, record_id)
    if as_json:
        say_json(record_json(record) | {"history": [asdict(event) for event in events]})
    else:
        say_block("\n".join([record_text(record), "\nHistory:", *map(event_line, events)]))


@click.command("sources")
@options.scopes
@options.as_json
def sources_command(scopes: str | None, as_json: bool) -> None:
    """Count the stored documents by kind of source."""
    sources = source_counts(operator(scopes))
    if as_json:
        say_json([asdict(source) for source in sources])
        return
    for source in sources:
        say(f"{source.source}: {counted(source.documents, 'document')}, last updated {source.last_update[:10]}")
    if not sources:
        warn("No documents yet. Bring some in with `decided import`.")


@click.command("stats")
@options.scopes
@options.as_json
def stats_command(scopes: str | None, as_json: bool) -> None:
    """Count the records, and show what Claude has cost."""
    counts = stats(operator(scopes))
    spend = {"today": spent(today=True), "total": spent()}
    if as_json:
        say_json(asdict(counts) | {"spend": {period: asdict(used) for period, used in spend.items()}})
        return
    say(stats_text(counts))
    for period, used in spend.items():
        tokens = f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out"
        say(f"Claude, {period}: ${used.dollars:.2f} for {counted(used.calls, 'call')} ({tokens})")


COMMANDS = [ask_command, search_command, list_command, show_command, sources_command, stats_command]
