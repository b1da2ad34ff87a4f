"""The last line of an exported ADR: which record the file came from, and what anyone has edited in it since."""

import re
from dataclasses import dataclass
from hashlib import sha256

from store.domain import Draft, Review

INDEX = "index"  # In place of a record's id.
FIELDS = (
    *("title", "status", "decided_at", "decided_by", "tags", "context", "decision", "reasoning", "alternatives"),
    *("consequences", "outcome", "notes", "revisit_on", "revisit_if"),
)

_STAMP = re.compile(
    r"^<!-- decided: record=(\S+) format=(\S+) review=(confirmed|unreviewed|dismissed) sum=(\w+)"
    r"(?: fields=(\S+))? -->$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Stamp:
    record_id: str
    format: str
    review: Review
    edited: bool
    fields: str = ""  # What `field_sums` gave for the file as it was written.


def stamped(body: str, record_id: str, format: str, review: Review, fields: str = "") -> str:
    facts = f"record={record_id} format={format} review={review} sum={_sum(body)}" + (
        f" fields={fields}" if fields else ""
    )
    return f"{body.rstrip()}\n\n<!-- decided: {facts} -->\n"


def unstamped(text: str) -> tuple[str, Stamp | None]:
    """The text without its stamp, and the stamp. The last one counts: a record's own words may quote another."""
    found = list(_STAMP.finditer(text))
    if not found:
        return text, None
    body = text[: found[-1].start()] + text[found[-1].end() :]
    record_id, format, review, checksum, fields = found[-1].groups("")
    return body, Stamp(record_id, format, Review(review), checksum != _sum(body), fields)


def field_sums(draft: Draft) -> str:
    return ".".join(_sum(str(value))[:5] if (value := getattr(draft, name)) else "" for name in FIELDS)


def _sum(body: str) -> str:
    # Git may check the file out with other line endings, which is no edit.
    return sha256("\n".join(body.rstrip().splitlines()).encode()).hexdigest()[:12]
