"""What decided.toml says about the channel, repository or folder that something lies in."""

from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from bot.settings import Settings
from importers.files import folder_key
from store.domain import Document


def placed(settings: Settings, document: Document) -> Document:
    """With its project, and whether a model may read it."""
    mapped = (project for project, places in settings.projects.items() if _lies_in(settings, document, places))
    for_model = document.for_model and not _lies_in(settings, document, settings.no_model)
    return replace(document, project=document.project or next(mapped, None), for_model=for_model)


def is_folder(place: str) -> bool:
    return place.startswith(("/", "~", "."))


def _lies_in(settings: Settings, document: Document, places: tuple[str, ...]) -> bool:
    """A place is a channel, with or without its #, a repository, or a file or folder."""
    channel_name = document.ref.rpartition("/")[0].removeprefix("#") if document.channel else None
    names = [name.lower() for name in (channel_name, document.channel, document.repository) if name]
    if any(fnmatchcase(name, place.lower().removeprefix("#")) for name in names for place in places):
        return True
    paths = {place: settings.beside_config(Path(place)) for place in places if place and not document.channel}
    folders = (folder_key(path) for place, path in paths.items() if is_folder(place) or path.exists())
    return f"{document.key}/".startswith(tuple(folders))
