"""ADR files in a folder that may already hold the team's own."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from uuid import uuid4

from exporters.adr.rendering import check_format, render
from store.adr_stamp import Stamp, unstamped
from store.domain import Record
from store.errors import DecidedError

MAX_SLUG_BYTES = 80
# A name that opens with a date is not numbered.
_NUMBER = re.compile(r"(?:adr[-_ ]?)?(?!\d{4}-\d\d-\d\d)(\d{1,6})(?!\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Exported:
    written: tuple[Path, ...]
    unchanged: tuple[Path, ...]
    edited: tuple[Path, ...]  # Left alone, because a person has changed them since they were written.


def export(records: Sequence[Record], folder: Path, format: str) -> Exported:
    check_format(format)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return _export(records, folder, format)
    except OSError as error:
        raise DecidedError(f"Cannot write ADRs to {folder}: {error.strerror}. Choose another folder.") from error


def _export(records: Sequence[Record], folder: Path, format: str) -> Exported:
    ours = {path: stamp for path in sorted(folder.glob("*.md")) if (stamp := _stamp_of(path))}
    # Someone may have copied one of our files to start an ADR of their own: the unedited one is the record's.
    ranked = sorted(ours, key=lambda path: (ours[path].edited, path), reverse=True)
    names = _with_new_names({ours[path].record_id: path.name for path in ranked}, records, folder)
    written, unchanged, edited = [], [], []
    for record in records:
        path = folder / names[record.id]
        text = render(record, format, _number(path.name), names)
        if path in ours and ours[path].edited:
            edited.append(path)
        elif path in ours and path.read_text(encoding="utf-8") == text:
            unchanged.append(path)
        else:
            _write(path, text)
            written.append(path)
    return Exported(tuple(written), tuple(unchanged), tuple(edited))


def _stamp_of(path: Path) -> Stamp | None:
    return unstamped(path.read_text(encoding="utf-8", errors="replace"))[1] if path.is_file() else None


def _with_new_names(names: dict[str, str], records: Sequence[Record], folder: Path) -> dict[str, str]:
    """New records are numbered oldest first, after the highest number in the folder."""
    taken = {path.name.casefold() for path in folder.iterdir()}
    numbers = count(max(map(_number, taken), default=0) + 1)
    for record in sorted(records, key=lambda record: (not record.date, record.date, record.title, record.id)):
        if record.id not in names:
            candidates = (f"{number:04}-{_slug(record.title)}.md" for number in numbers)
            names[record.id] = next(name for name in candidates if name not in taken)
    return names


def _number(name: str) -> int:
    return int(found[1]) if (found := _NUMBER.match(name)) else 0


def _slug(title: str) -> str:
    slug = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).casefold()))
    # After the number, "10-20-split" would make the name read as a date.
    slug = re.sub(r"^(\d\d)-(?=\d\d)", r"\1_", slug)
    return slug.encode()[:MAX_SLUG_BYTES].decode(errors="ignore").rstrip("-") or "decision"


def _write(path: Path, text: str) -> None:
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
