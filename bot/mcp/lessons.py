"""What an agent learns about a project."""

from typing import Annotated, Literal

from pydantic import Field

from bot.mcp.tools import Caller, Toolset
from bot.texts import consolidation_text, graduation_text, item_line
from store.domain import Kind

TOOLS = Toolset()
Scope = Annotated[str, Field(description="A gitignore-style glob")]


@TOOLS.tool(writes=True)
def record_lesson(caller: Caller, lesson: str, scope: Scope = "*", project: str = "") -> str:
    """Keep a correction that you were given. Record it again each time that it recurs."""
    item = caller.on(project).learning.record_lesson(lesson, scope or "*")
    return f"{'A recurrence of' if item.recurrences else 'Recorded'} {item_line(item)}"


@TOOLS.tool(writes=True)
def project_store(
    caller: Caller,
    content: str,
    kind: Literal["convention", "known_issue", "file_note", "preference"] = "convention",
    scope: Scope = "*",
    project: str = "",
) -> str:
    """Keep knowledge about this project, for get_context to return."""
    return f"Stored {item_line(caller.on(project).learning.keep(content, Kind(kind), scope or '*'))}"


@TOOLS.tool(writes=True)
def project_forget(caller: Caller, id: str) -> str:
    """Remove a lesson or a piece of knowledge."""
    caller.learning.forget(id)
    return "Forgotten."


@TOOLS.tool(writes=True)
def mark_useful(caller: Caller, id: str) -> str:
    """Raise the confidence of a lesson or a piece of knowledge that helped."""
    return item_line(caller.learning.mark_useful(id))


@TOOLS.tool(writes=True)
def consolidate(caller: Caller) -> str:
    """Merge, promote, decay and archive lessons now."""
    return consolidation_text(caller.learning.consolidate())


@TOOLS.tool(writes=True, touches_files=True)
def graduate(caller: Caller) -> str:
    """Write proven knowledge into the marked section of the instructions file."""
    return graduation_text(caller.learning.graduate(), caller.learning.instructions_file)
