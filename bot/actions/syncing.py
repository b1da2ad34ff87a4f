"""Importing the sources that decided.toml names."""

from bot.actions.importing import Options, Progress, Report, no_progress, store_items
from bot.settings import Settings, Source
from importers.sources import read_path


def store_source(settings: Settings, source: Source, progress: Progress = no_progress) -> Report:
    items = read_path(source.kind, settings.beside_config(source.path))
    return store_items(settings, items, Options(project=source.project, private=source.private), progress)
