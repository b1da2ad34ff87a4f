"""What a command starts from: the settings, the open store, and who is looking."""

import getpass
import os

from bot.settings import Settings, load_settings
from store.access import EVERYTHING, Viewer
from store.database import open_store
from store.errors import DecidedError


def opened(settings: Settings | None = None) -> Settings:
    settings = settings or load_settings()
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise DecidedError(f"Cannot use {settings.home}: {error.strerror}. Set DECIDED_HOME to a folder.") from error
    open_store(settings.store_url)
    return settings


def operator(scopes: str | None = None, settings: Settings | None = None) -> Viewer:
    """Whoever holds the database sees all of it, unless they narrow it."""
    settings = settings or opened()
    return (
        Viewer(_login(), cleared=EVERYTHING, may_write=True, may_review=True).narrowed(settings.scopes).narrowed(scopes)
    )


def audience(name: str, scopes: str | None, settings: Settings) -> Viewer:
    """Whoever reads what leaves the terminal sees what is public, unless the operator widens it."""
    return Viewer(name, may_write=True).granted(scopes or settings.scopes).narrowed(settings.scopes)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a user id that has no name.
        return f"user {os.getuid()}"
