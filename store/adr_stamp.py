"""The last line of an exported ADR: which record the file came from, and whether anyone has edited it since."""

import re
from dataclasses import dataclass
from hashlib import sha256

from store.domain import Review

_STAMP = re.compile(
    r"^<!-- decided: record=(\S+) format=(\S+) review=(confirmed|unreviewed|dismissed) sum=(\w+) -->$", re.MULTILINE
)


@dataclass(frozen=True)
class Stamp:
    record_id: str
    format: str
    review: Review
    edited: bool


def stamped(body: str, record_id: str, format: str, review: Review) -> str:
    return f"{body.rstrip()}\n\n<!-- decided: record={record_id} format={format} review={review} sum={_sum(body)} -->\n"


def unstamped(text: str) -> tuple[str, Stamp | None]:
    """The text without its stamp, and the stamp. The last one counts: a record's own words may quote another."""
    found = list(_STAMP.finditer(text))
    if not found:
        return text, None
    body = text[: found[-1].start()] + text[found[-1].end() :]
    record_id, format, review, checksum = found[-1].groups()
    return body, Stamp(record_id, format, Review(review), edited=checksum != _sum(body))


def _sum(body: str) -> str:
    # Git may check the file out with other line endings, which is no edit.
    return sha256("\n".join(body.rstrip().splitlines()).encode()).hexdigest()[:12]
