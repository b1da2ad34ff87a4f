"""Which repository a folder on disk belongs to."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Repository:
    root: Path
    name: str | None  # owner/name of its origin, if it has one


def repository_of(folder: Path) -> Repository | None:
    root = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)
    return Repository(root, _origin(root)) if root else None


def repository_key(repository: str, path: str) -> str:
    """The same for a file in any clone and on GitHub."""
    return f"repo:{repository.lower()}/{path}"


@cache
def _origin(root: Path) -> str | None:
    if not shutil.which("git"):
        return None
    url = subprocess.run(["git", "-C", root, "config", "remote.origin.url"], capture_output=True, text=True).stdout
    parts = re.split("[:/]", url.strip().rstrip("/").removesuffix(".git"))
    return "/".join(parts[-2:]) if len(parts) > 2 else None
