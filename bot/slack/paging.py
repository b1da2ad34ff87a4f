"""Under Slack's strictest limit a page takes a minute, and another job may use up that minute's one call."""

from typing import Any

from slack_sdk.http_retry import HttpRequest
from slack_sdk.http_retry.builtin_handlers import RateLimitErrorRetryHandler


class KeepPages(RateLimitErrorRetryHandler):
    """Goes on waiting for a later page, since giving up would throw away those before it."""

    def __init__(self) -> None:
        super().__init__(max_retry_count=60)

    def _can_retry(self, *, request: HttpRequest, **attempt: Any) -> bool:
        return b"cursor=" in (request.data or b"") and super()._can_retry(request=request, **attempt)
