"""One record as the text of an ADR file."""

import re
from collections.abc import Mapping
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from exporters.adr.escaping import address, front_matter, line, list_item, prose, quoted
from store.adr_stamp import stamped
from store.domain import Receipt, Record, Relation, Status
from store.errors import DecidedError

FORMATS = ("madr", "nygard")

_TEMPLATES = Environment(
    loader=PackageLoader("exporters.adr"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters.update(
    address=address, front_matter=front_matter, line=line, list_item=list_item, prose=prose, quoted=quoted
)


def render(record: Record, format: str, number: int = 1, names: Mapping[str, str] | None = None) -> str:
    """`names` holds the file names of the records beside it, by id, for the links between them."""
    check_format(format)
    names = names or {}
    earlier = [
        link.other_id
        for link in record.links
        if link.relation is Relation.SUPERSEDES and link.outgoing and link.confirmed
    ]
    body = _TEMPLATES.get_template(f"{format}.md.jinja").render(
        record=record,
        number=number,
        status="" if record.status is Status.UNKNOWN else record.status.value,
        date=date.fromisoformat(record.date) if record.date else None,
        replaces=[names[other] for other in earlier if other in names],
        replaced_by=names.get(record.superseded_by or ""),
        alternatives=() if _notes_list_options(record) else record.alternatives,
        receipts=[receipt for receipt in record.receipts if not _repeats(receipt, record)],
        # A typed record's source is itself.
        sources=[source for source in record.sources if source.url or source.key.startswith(("file:", "repo:"))],
    )
    return stamped(body.lstrip(), record.id, format, record.review)


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise DecidedError(f"There is no ADR format {format!r}. Choose {' or '.join(FORMATS)}.")


def _notes_list_options(record: Record) -> bool:
    """An imported ADR keeps its own section on the options, in full, among its notes."""
    named = " ".join(alternative.option for alternative in record.alternatives)
    return record.extractor == "adr" and set(re.findall(r"\w+", named)) <= set(re.findall(r"\w+", record.notes))


def _repeats(receipt: Receipt, record: Record) -> bool:
    """Nobody needs the decision quoted under the decision, unless the quote adds who said it or where."""
    return not (receipt.speaker or receipt.url) and (record.extractor == "adr" or receipt.quote in record.decision)
