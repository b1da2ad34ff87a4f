"""The kinds of source that live on disk. Each is a module with `read(path)`, imported only when it is used."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from importers.items import Item

FILE_SOURCES = {
    "adr": ("importers.adr", "Architecture decision records, one record to a file."),
    "notes": ("importers.notes", "Meeting notes, transcripts and mail."),
    "slack-export": ("importers.slack.export", "A Slack export, as a folder or a zip."),
    "context": ("importers.context", "Files in the .context.json format, such as those in .decided/commits."),
}


def read_path(kind: str, path: Path, **options: str | None) -> Iterator[Item]:
    yield from import_module(FILE_SOURCES[kind][0]).read(path, **options)
