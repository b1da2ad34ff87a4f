"""Commands that keep records true."""

import click

from bot.actions import review
from bot.cli import options
from bot.cli.opening import operator
from bot.cli.output import say_record


@click.command("confirm")
@options.record_id
@options.as_json
def confirm_command(record_id: str, as_json: bool) -> None:
    """Vouch for a record."""
    say_record(review.confirm(operator(), record_id), as_json)


@click.command("dismiss")
@options.record_id
@options.as_json
def dismiss_command(record_id: str, as_json: bool) -> None:
    """Stop serving a record; it is never proposed again."""
    say_record(review.dismiss(operator(), record_id), as_json)


COMMANDS = [confirm_command, dismiss_command]
