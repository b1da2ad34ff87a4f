"""The routes, put together."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING

from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bot.settings import Settings
from bot.web import api, entities, failures, health
from bot.web.agents import McpRoute
from bot.web.console import add_console
from bot.web.failures import MAX_BODY_BYTES
from bot.web.gate import Gate
from bot.web.guard import Guard

if TYPE_CHECKING:
    from slack_bolt import App

THREADS = 12  # Each holds a database connection.


def web_app(settings: Settings, bolt: "App | None", worker_alive: Callable[[], bool]) -> FastAPI:
    gate = Gate(settings)
    mcp = McpRoute(gate, MAX_BODY_BYTES)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = THREADS
        async with mcp.server.session_manager.run():
            yield

    app = FastAPI(
        title="decided",
        version=version("decided"),
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.gate, app.state.worker_alive = gate, worker_alive
    app.router.routes += [Route("/mcp", mcp), *([_slack_route(bolt)] if bolt else [])]
    for router in (health.router, api.router, entities.router):
        app.include_router(router)
    add_console(app)
    failures.explain_in(app)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(Guard, hosts=settings.allowed_hosts)
    return app


def _slack_route(bolt: "App") -> Route:
    from slack_bolt.adapter.starlette.handler import to_bolt_request, to_starlette_response

    async def events(request: Request) -> Response:
        # Bolt's own handler would block the event loop.
        answer = await run_in_threadpool(bolt.dispatch, to_bolt_request(request, await request.body()))
        return to_starlette_response(answer)

    return Route("/slack/events", events, methods=["POST"])
