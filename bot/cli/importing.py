"""Commands that import."""

from itertools import chain
from pathlib import Path

import click

from bot.actions.importing import Options, import_items
from bot.cli import options
from bot.cli.opening import opened
from bot.cli.output import counts, progress_bars, say, tell_troubles
from importers.sources import FILE_SOURCES, read_path


@click.group("import")
def import_group() -> None:
    """Import ADRs, meeting notes or a Slack export."""


def file_command(kind: str, description: str) -> click.Command:
    @click.command(kind, help=description)
    @click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=Path)
    @options.project
    @click.option("--private/--public", default=None, help="Keep it from agents, or open what was imported so.")
    def command(paths: tuple[Path, ...], project: str | None, private: bool | None) -> None:
        settings = opened()
        items = chain.from_iterable(read_path(kind, path) for path in paths)
        with progress_bars() as progress:
            report = import_items(settings, items, Options(project, private), progress)
        say(counts(report))
        tell_troubles(settings, report)

    return command


for _kind, (_, _description) in FILE_SOURCES.items():
    import_group.add_command(file_command(_kind, _description))

COMMANDS: list[click.Command] = [import_group]
