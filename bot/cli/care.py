"""Commands that look after the installation."""

import sys

import click

from bot.actions.checkup import check_jobs, check_model, check_sources
from bot.cli.opening import opened
from bot.cli.output import say


@click.command("doctor")
def doctor_command() -> None:
    """Check the store, the sources and Slack."""
    settings = opened()
    checks = [*check_jobs(), *check_model(settings), *check_sources(settings)]
    if settings.slack_bot_token:
        from bot.slack.checkup import check_slack

        checks += check_slack(settings)
    for check in checks:
        mark = click.style("ok  ", fg="green") if check.ok else click.style("FAIL", fg="red")
        say(f"{mark}  {check.subject}: {check.finding}")
    sys.exit(not all(check.ok for check in checks))


COMMANDS: list[click.Command] = [doctor_command]
