"""Being reachable by Slack: over Socket Mode, or by signed HTTP."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler

from bot.settings import Settings
from bot.slack.app import bolt_app
from importers.slack.live import slack_errors
from store.errors import DecidedError, TryAgain


@contextmanager
def connected(settings: Settings) -> Iterator[App | None]:
    """Gives the app if requests over HTTP can be verified, and so should be served."""
    app = bolt_app(settings)
    for_http = app if settings.slack_signing_secret else None
    if not settings.slack_app_token:
        yield for_http
        return
    log = logging.getLogger("slack_socket")
    log.setLevel(logging.CRITICAL)  # A failure at the start gets our own message; a later one only the SDK can tell.
    with closing(SocketModeHandler(app, settings.slack_app_token, logger=log)) as handler:
        with app_token_errors():
            handler.connect()
        log.setLevel(logging.ERROR)
        yield for_http


@contextmanager
def app_token_errors() -> Iterator[None]:
    try:
        with slack_errors():
            yield
    except TryAgain:
        raise
    except DecidedError as error:
        raise DecidedError("Slack refused SLACK_APP_TOKEN. Make an app-level token with connections:write.") from error
