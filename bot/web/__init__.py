"""What `decided serve` offers over HTTP."""

from bot.web.app import web_app

__all__ = ["web_app"]
