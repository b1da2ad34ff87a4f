"""Records as ADR files."""

from exporters.adr.folder import Exported, Folder, export
from exporters.adr.rendering import FORMATS, SHIPPED, render

__all__ = ["FORMATS", "SHIPPED", "Exported", "Folder", "export", "render"]
