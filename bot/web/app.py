"""The routes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from bot.settings import Settings
from store.database import generation
from store.errors import DecidedError

if TYPE_CHECKING:
    from slack_bolt import App


def web_app(settings: Settings, bolt: "App | None", worker_alive: Callable[[], bool]) -> Starlette:
    def health(_request: Request) -> Response:
        try:
            generation()
        except DecidedError:
            return PlainTextResponse("The database does not answer.", 503)
        return PlainTextResponse("ok") if worker_alive() else PlainTextResponse("The worker has stopped.", 503)

    return Starlette(routes=[Route("/healthz", health), *([_slack_route(bolt)] if bolt else [])])


def _slack_route(bolt: "App") -> Route:
    from slack_bolt.adapter.starlette.handler import to_bolt_request, to_starlette_response

    async def events(request: Request) -> Response:
        # Bolt's own handler would block the event loop.
        return to_starlette_response(
            await run_in_threadpool(bolt.dispatch, to_bolt_request(request, await request.body()))
        )

    return Route("/slack/events", events, methods=["POST"])
