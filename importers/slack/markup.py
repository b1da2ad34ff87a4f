"""Slack's wire text as the words that a reader saw."""

import re

from importers.slack.workspace import Workspace

_REFERENCE = re.compile(r"<([@#!][^<>|]+|[a-zA-Z][\w+.-]*:[^<>|\s]+)(?:\|([^<>]*))?>")


def plain_text(text: str, workspace: Workspace) -> str:
    text = _REFERENCE.sub(lambda match: _shown(match[1], (match[2] or "").strip(), workspace), text)
    # Slack escapes only these three. The ampersand goes last, so that a typed "&lt;" stays as typed.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _shown(target: str, label: str, workspace: Workspace) -> str:
    name = target[1:]
    match target[0]:
        case "@":
            person = workspace.person(name)
            return f"@{(person and person.name) or label or name}"
        case "#":
            return f"#{label or _public_name(name, workspace)}"
        case "!":  # @here, a user group or a date.
            return label or f"@{name.rpartition('^')[2]}"
    if not label:
        return target
    # Slack turns a typed "example.com" into a link whose label is what was typed.
    return label if target.rstrip("/").endswith(label.rstrip("/")) else f"{label} ({target})"


def _public_name(channel_id: str, workspace: Workspace) -> str:
    # Slack hides a private channel's name from those outside it, and so must we.
    channel = workspace.channel(channel_id)
    return channel.name if channel and not channel.private else channel_id
