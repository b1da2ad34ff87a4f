"""The memory as MCP tools, for coding agents."""

from bot.mcp.server import stdio_server

__all__ = ["stdio_server"]
