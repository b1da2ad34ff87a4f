"""What the buttons on a record do."""

from contextlib import suppress

from bot.actions import review
from bot.slack import forms, rendering
from bot.slack.asking import publish_home
from bot.slack.blocks import context, escape, message
from bot.slack.team import Asker, Team
from bot.wording import counted
from importers.slack.live import slack_errors
from store.domain import Record
from store.errors import NotAllowed, NotFound
from store.linking import unlink
from store.records import find_record

QUESTIONS = {"reason": "Why was this decided?", "outcome": "How did it turn out?"}


def confirm(team: Team, asker: Asker, value: str) -> None:
    _report(team, asker, "Confirmed", review.confirm(team.viewer(asker), value))


def confirm_all(team: Team, asker: Asker, value: str) -> None:
    viewer, confirmed = team.viewer(asker), []
    for record_id in value.split():
        with suppress(NotFound):  # It was dismissed since the digest was posted.
            confirmed.append(review.confirm(viewer, record_id))
    team.tell(asker, f"Confirmed {counted(len(confirmed), 'record')}.")


def dismiss(team: Team, asker: Asker, value: str) -> None:
    _report(team, asker, "Dismissed", review.dismiss(team.viewer(asker), value))


def publish(team: Team, asker: Asker, value: str) -> None:
    _report(team, asker, "Published", review.publish(team.viewer(asker), value))


def edit(team: Team, asker: Asker, record: str, values: dict[str, str]) -> None:
    viewer = team.viewer(asker)
    changes = forms.changes_from(find_record(viewer, record), values)
    _report(team, asker, "Saved", review.edit(viewer, record, **changes))


def give_reason(team: Team, asker: Asker, record: str, values: dict[str, str]) -> None:
    _report(team, asker, "Added the reason to", review.give_reason(team.viewer(asker), record, values["answer"]))


def give_outcome(team: Team, asker: Asker, record: str, values: dict[str, str]) -> None:
    _report(team, asker, "Noted the outcome of", review.set_outcome(team.viewer(asker), record, values["answer"]))


def accept(team: Team, asker: Asker, value: str) -> None:
    viewer, (one, other) = team.viewer(asker), value.split()
    review.accept(viewer, one, other)
    _report(team, asker, "Linked", find_record(viewer, one))


def decline(team: Team, asker: Asker, value: str) -> None:
    viewer, (one, other) = team.viewer(asker), value.split()
    unlink(viewer, one, other)
    _report(team, asker, "Declined the suggestion for", find_record(viewer, one))


def share(team: Team, asker: Asker, value: str) -> None:
    viewer = team.viewer(asker)
    find_record(viewer, value)
    try:
        record = find_record(team.audience(asker.channel or ""), value)
    except NotFound:
        raise NotAllowed("Not everyone here may see that record, or the bot is not here to check.") from None
    blocks = [*rendering.hit(record), context(f"Shared by {escape(viewer.name)}")]
    if not team.respond(asker, message(escape(record.title, 200), blocks) | {"response_type": "in_channel"}):
        team.post(asker.channel or "", escape(record.title, 200), blocks)


def open_form(team: Team, asker: Asker, task: str, record_id: str, trigger: str) -> None:
    """A trigger lasts three seconds, so this is no job."""
    viewer = team.viewer(asker)
    viewer.must_review()
    record = find_record(viewer, record_id)
    question = QUESTIONS.get(task)
    form = forms.answer_form(asker, record, task, question) if question else forms.edit_form(asker, record)
    with slack_errors():
        team.client.views_open(trigger_id=trigger, view=form)


def _report(team: Team, asker: Asker, done: str, record: Record) -> None:
    if asker.channel:
        team.tell(asker, f"{done} “{escape(record.title, 200)}”.")
    else:
        publish_home(team, asker)
