"""Records as ADR files."""

from exporters.adr.folder import Exported, Folder, export
from exporters.adr.rendering import FORMATS, render

__all__ = ["FORMATS", "Exported", "Folder", "export", "render"]
