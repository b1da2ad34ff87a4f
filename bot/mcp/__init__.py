"""The memory as MCP tools, for coding agents."""

from bot.mcp.server import http_server, stdio_server
from bot.mcp.tools import Caller

__all__ = ["Caller", "http_server", "stdio_server"]
