"""What a person asks to have recorded: a conversation, a typed sentence or a filled form."""

from dataclasses import replace

from bot.actions.capture import Origin, add
from bot.actions.extracting import READ_JOB, read, read_key, take_in
from bot.actions.jobs import see_through
from bot.slack import rendering
from bot.slack.blocks import context, fitted
from bot.slack.conversations import keep, with_talk_around
from bot.slack.forms import draft_from
from bot.slack.team import Asker, Team
from importers.extraction.captures import TYPED_IN
from importers.slack.workspace import Channel
from store.access import SYSTEM
from store.cards import Card, find_card, refresh_card, want_card
from store.database import now, write_lock
from store.documents import load_document
from store.domain import Document, Passage, Sensitivity
from store.errors import NotAllowed, NotFound
from store.filters import Filters
from store.queue import Priority
from store.records import list_records
from store.tombstones import digest

NOT_INVITED = "Only you see this, because the bot is not here. In a channel, `/invite @decided` lets everyone see it."


def capture(team: Team, asker: Asker, channel: str, ts: str, trigger: str | None = None) -> None:
    """`trigger` is the message that mentioned the bot, which stands for what came before it."""
    if (person := team.reader.person(asker.user)) and person.bot:  # A capture is assent, which no bot can give.
        return
    if channel != asker.channel:
        _must_be_able_to_read(team, asker, channel)
    document = team.reader.thread(channel, ts)
    if len(document.passages) == 1 and not document.passages[0].parent:
        document = with_talk_around(team, document)
    meant = _meant(document, ts, trigger)
    name = team.name_of(asker.user)
    passages = tuple(replace(each, captured_by=name) if each is meant else each for each in document.passages)
    saved = keep(
        team, replace(document, passages=passages), Priority.PERSON, Card(0, channel, meant.parent or meant.key)
    )
    card = find_card(saved.number)
    if (
        card
        and not saved.unread
        and not list_records(team.viewer(replace(asker, channel=channel)), Filters(document=saved.number))
    ):
        team.tell(asker, "Someone dismissed the record from that conversation, so it stays out.")
    elif card and card.message and (asker.response_url or card.thread != (meant.parent or meant.key)):
        team.tell(asker, "That conversation has its card already, and the bot keeps it up to date.")


def record_text(team: Team, asker: Asker, text: str) -> None:
    place, viewer = team.place(asker.channel or ""), team.viewer(asker)
    text = team.reader.plain_text(text)
    identity = digest(text, asker.user)
    document = Document(
        key=f"slack:{place.id}:typed-{identity}",
        source="slack",
        ref=f"#{place.name}/typed-{identity[:8]}",
        title=f"/decide in #{place.name}",
        passages=(Passage(text=text, author=viewer.name, at=now(), captured_by=viewer.name),),
        at=now(),
        sensitivity=_sensitivity(place),
        channel=place.id,
        state=TYPED_IN if viewer.may_review else "",
    )
    with write_lock():
        try:
            number = load_document(SYSTEM, document.key).number
        except NotFound:
            number = take_in(team.settings, document, Priority.PERSON).number
        if place.has_bot:
            want_card(Card(number, place.id))
            refresh_card(number)
    if not place.has_bot:
        see_through(READ_JOB, read_key(number), lambda job: read(team.settings, job))
        _show_alone(team, asker, number)


def record_form(team: Team, asker: Asker, values: dict[str, str]) -> None:
    place, viewer = team.place(asker.channel or ""), team.viewer(asker)
    draft = replace(draft_from(values), decided_by=(viewer.name,))
    origin = Origin("slack", sensitivity=_sensitivity(place), channel=place.id, channel_name=place.name)
    with write_lock():
        number = load_document(SYSTEM, add(team.settings, viewer, draft, origin).sources[0].key).number
        if place.has_bot:
            want_card(Card(number, place.id))
            refresh_card(number)
    if not place.has_bot:
        _show_alone(team, asker, number)


def _show_alone(team: Team, asker: Asker, document: int) -> None:
    cards = [rendering.card(record) for record in list_records(team.viewer(asker), Filters(document=document))]
    team.tell(asker, "Recorded.", fitted([*cards, [context(NOT_INVITED)]]))


def _meant(document: Document, ts: str, trigger: str | None) -> Passage:
    """A bare "@decided record this" is no statement, so it points at the words before it."""
    earlier = [passage for passage in document.passages if float(passage.key) <= float(ts)] or [document.passages[0]]
    if earlier[-1].key == trigger and len(earlier[-1].text.split()) <= 6 and len(earlier) > 1:
        return earlier[-2]
    return earlier[-1]


def _must_be_able_to_read(team: Team, asker: Asker, channel: str) -> None:
    """A pasted link may name any channel that the bot is in."""
    viewer = team.viewer(asker)
    if channel not in viewer.channels and not (viewer.may_review and not team.place(channel).private):
        raise NotAllowed("You and the bot must both be in that message's channel. Type `/invite @decided` there.")


def _sensitivity(place: Channel) -> Sensitivity:
    return Sensitivity.PRIVATE if place.private else Sensitivity.PUBLIC
