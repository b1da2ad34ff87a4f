"""Files for the command line to import, and what it leaves on disk."""

import json

from dotenv import dotenv_values

from tests.postgres import all_rows


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def adr(title, decision, status="Accepted", context="Jobs collide."):
    head = f"# {title}\n\nDate: 2020-01-15\n\n## Status\n\n{status}"
    return f"{head}\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n"


def slack_export(folder, *said):
    """One thread of (speaker, text) in #dev."""
    root = "1685613600.000100"
    users = [{"id": f"U{n}", "name": f"u{n}", "real_name": name} for n, name in enumerate(dict(said))]
    ids = {user["real_name"]: user["id"] for user in users}
    thread = [
        {"type": "message", "user": ids[name], "ts": f"{1685613600 + n}.000100", "text": text, "thread_ts": root}
        for n, (name, text) in enumerate(said)
    ]
    channels = [{"id": "C1", "name": "dev"}]
    return write(folder, {"users.json": users, "channels.json": channels, "dev/2023-06-01.json": thread})


def contents(folder):
    return {path.name: path.read_text() for path in sorted(folder.iterdir())}


def rows_in_postgres(home):
    url = dotenv_values(home / ".env").get("DATABASE_URL")
    return all_rows(url) if url else ""


def in_database(home, words):
    """In SQLite's files, free pages and log included; or in any of PostgreSQL's rows."""
    kept = [rows_in_postgres(home).encode(), *(file.read_bytes() for file in home.glob("decided.db*"))]
    return any(words.lower().encode() in each.lower() for each in kept)
