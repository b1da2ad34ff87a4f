"""The `decided` command. Results go to stdout, progress and warnings to stderr."""

import logging
import sys
from typing import Any

import click

from bot.cli import care, demo, exporting, forgetting, importing, lessons, reading, review, running, tokens, writing
from store.errors import DecidedError

SECTIONS = {
    "Try it": demo.COMMANDS,
    "Ask": reading.COMMANDS,
    "Record": writing.COMMANDS + importing.COMMANDS,
    "Keep it true": review.COMMANDS + forgetting.COMMANDS,
    "Export": exporting.COMMANDS + lessons.COMMANDS,
    "Run": running.COMMANDS + tokens.COMMANDS,
    "Look after it": care.COMMANDS,
}


class Decided(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DecidedError as error:
            raise click.ClickException(str(error)) from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{command.name:<10}", command.get_short_help_str(66)) for command in commands])


@click.group(
    "decided",
    cls=Decided,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="decided")
def main() -> None:
    """A team's decision memory: what was decided, why, and the words that prove it."""
    logging.basicConfig(format="%(message)s", stream=sys.stderr, force=True)
