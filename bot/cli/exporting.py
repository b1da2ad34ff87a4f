"""Commands that write files."""

from dataclasses import replace
from pathlib import Path

import click

from bot.cli import options
from bot.cli.opening import audience, opened
from bot.cli.output import say, warn
from store.domain import Kind, Reach
from store.filters import Filters
from store.records import list_records


@click.group("export")
def export_group() -> None:
    """Write records out as files."""


@export_group.command("adr")
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--format", type=click.Choice(["madr", "nygard"]), default="madr", show_default=True, help="The layout.")
@options.filters
@options.widening_scopes
def adr_command(folder: Path, format: str, filters: Filters, scopes: str | None) -> None:
    """Write one Markdown ADR for each lasting decision."""
    from exporters.adr import export

    viewer = audience("export", scopes, opened())
    filters = replace(filters, kind=filters.kind or Kind.DECISION, reach=filters.reach or Reach.LASTING)
    exported = export(list_records(viewer, filters), folder, format)
    for path in exported.edited:
        warn(f"Left {path} alone: someone has edited it. `decided import adr` brings the edit in.")
    say(f"{len(exported.written):,} written, {len(exported.unchanged):,} unchanged in {folder}")


COMMANDS: list[click.Command] = [export_group]
