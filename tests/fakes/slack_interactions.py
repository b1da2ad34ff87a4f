"""What a person asks of the app in the fake Slack: commands, shortcuts, clicks and forms."""

import time
from dataclasses import dataclass

from tests.fakes.slack_blocks import Refused
from tests.fakes.slack_workspace import APP, TEAM


@dataclass
class Ticket:
    user: str
    channel: str | None
    expires: float
    uses_left: int


class Tickets:
    """Trigger ids (one use in 3 seconds) and response URLs (5 uses in 30 minutes)."""

    def __init__(self, slack):
        self._slack, self._issued = slack, {}

    def trigger(self, user):
        return self._issue("trigger", Ticket(user, None, time.monotonic() + 3, 1))

    def response_url(self, user, channel):
        return f"{self._slack.url}/respond/{self._issue('url', Ticket(user, channel, time.monotonic() + 1800, 5))}"

    def expire(self):
        for ticket in self._issued.values():
            ticket.expires = 0

    def use_trigger(self, name):
        return self._use(name, "invalid_trigger_id", "expired_trigger_id", "exchanged_trigger_id").user

    def use_url(self, name):
        return self._use(name, "invalid_url", "expired_url", "used_url")

    def _issue(self, prefix, ticket):
        name = self._slack.next_id(prefix)
        self._issued[name] = ticket
        return name

    def _use(self, name, unknown, expired, used):
        ticket = self._issued.get(name)
        if ticket is None:
            raise Refused(unknown)
        if time.monotonic() > ticket.expires:
            raise Refused(expired)
        if not ticket.uses_left:
            raise Refused(used)
        ticket.uses_left -= 1
        return ticket


class Interactions:
    """Part of FakeSlack. Each method gives the Delivery."""

    def command(self, who, line, channel=None):
        """`line` is what was typed, such as "/decide Use Postgres"; with no channel, in the person's own messages."""
        user = self.user(who)
        assert not user.outsider, "Slack offers an app's commands only to its own workspace."
        command, _, text = line.partition(" ")
        channel_id, channel_name = (channel.id, channel.name) if channel else (f"D{user.id[1:]}", "directmessage")
        payload = {
            "command": command,
            "text": text,
            "team_id": TEAM,
            "api_app_id": APP,
            "user_id": user.id,
            "user_name": user.name,
            "channel_id": channel_id,
            "channel_name": channel_name,
            "is_enterprise_install": "false",
            "trigger_id": self.tickets.trigger(user.id),
            "response_url": self.tickets.response_url(user.id, channel_id),
        }
        return self.deliver("slash_commands", payload, user.id, channel_id)

    def ask(self, who, question, channel=None):
        """The bot's answer to `/decided`."""
        return self.command(who, f"/decided {question}", channel).reply()

    def shortcut(self, who, callback_id, message):
        fields = {"callback_id": callback_id, "message": message.json(), "message_ts": message.ts}
        return self._interact("message_action", who, message.channel.id, **fields)

    def click(self, who, shown, button):
        """Presses the button with this label or action_id on something that the bot has shown."""
        assert shown.user in (None, self.user(who).id), "Only the person who sees it can click it."
        actions = [{**shown.button(button), "action_ts": self.next_ts()}]
        return self._interact("block_actions", who, shown.channel, actions=actions, **self._container(shown))

    def enter(self, who, view, action_id, text):
        """Types into a view's input and presses Enter."""
        actions = [{"type": "plain_text_input", "action_id": action_id, "block_id": action_id, "value": text}]
        return self._interact("block_actions", who, None, actions=actions, **self._container(view))

    def submit(self, who, modal, **typed):
        """Submits a modal. `typed` gives text inputs by block_id or action_id; the others keep their initial value."""
        values = {}
        for number, block in enumerate(modal.payload["blocks"]):
            if block["type"] == "input":
                element, block_id = block["element"], block.get("block_id", f"block{number}")
                action_id = element.get("action_id", "action")
                value = typed.pop(block_id, typed.pop(action_id, element.get("initial_value"))) or None
                assert value or block.get("optional"), f"Slack does not submit a form without {block_id}."
                values[block_id] = {action_id: {"type": element["type"], "value": value}}
        assert not typed, f"The form has no input {list(typed)}."
        return self._interact("view_submission", who, None, view={**modal.payload, "state": {"values": values}})

    def open_home(self, who):
        user = self.user(who)
        return self.raise_event(
            {"type": "app_home_opened", "user": user.id, "channel": f"D{user.id[1:]}", "tab": "home"}
        )

    def _container(self, shown):
        if shown.kind in ("modal", "home"):
            return {"container": {"type": "view", "view_id": shown.payload["id"]}, "view": shown.payload}
        ts, ephemeral = shown.payload.get("ts") or self.next_ts(), shown.user is not None
        container = {"type": "message", "message_ts": ts, "channel_id": shown.channel, "is_ephemeral": ephemeral}
        # Slack does not keep an ephemeral message, so it cannot send it back.
        return {"container": container} if ephemeral else {"container": container, "message": shown.payload}

    def _interact(self, kind, who, channel_id, **fields):
        user = self.user(who)
        payload = {
            "type": kind,
            "api_app_id": APP,
            "team": {"id": TEAM, "domain": "loopback"},
            "user": {"id": user.id, "username": user.name, "name": user.name, "team_id": user.team},
            "trigger_id": self.tickets.trigger(user.id),
            **fields,
        }
        if channel_id:
            name = self.channels[channel_id].name if channel_id in self.channels else "directmessage"
            payload["channel"] = {"id": channel_id, "name": name}
            payload["response_url"] = self.tickets.response_url(user.id, channel_id)
        return self.deliver("interactive", payload, user.id, channel_id)
