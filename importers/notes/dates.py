"""The day on which a meeting was held, as its notes give it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date

from store.domain import Passage

MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari",
    "february feb februar février febrero fevereiro febbraio februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
YEAR = r"(?P<year>(?:19|20)\d\d)"
MONTH = rf"(?<![^\W_])(?P<month>{'|'.join(MONTHS)})\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
GAP = r"(?: of | de |[ ,_-]{1,3})"
SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{YEAR}[-/._年년] ?(?P<month>\d\d?)[-/._月월] ?(?P<day>\d\d?)",
        rf"{DAY}{GAP}{MONTH}{GAP}{YEAR}",
        rf"{MONTH}{GAP}{DAY}{GAP}{YEAR}",
        rf"{YEAR}{GAP}{MONTH}{GAP}{DAY}",
        rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<either>\d\d?)[-/._](?P<other>\d\d?)[-/._]{YEAR}",
        r"(?P<either>\d\d?)/(?P<other>\d\d?)/(?P<year>\d\d)",
    )
]
NAMES_THE_DAY = re.compile(
    r"(?i)^(?:date|datum|fecha|data|when|日付|日時|日期)|\b(?:meeting|minutes|notes|sync|call|held|transcript"
    r"|protokoll|réunion|reunión)\b"
)
NAMES_ANOTHER_DAY = re.compile(
    r"(?i)\b(?:next|previous|last|prior|upcoming|due|deadline|by|until|before|after|since|approv\w{1,3}|will|launch"
    r"|release|decision|decided|agreed)\b"
)


def meeting_date(texts: Iterable[str]) -> tuple[str | None, tuple[str, ...]]:
    """The first date that the texts give, and any warning. A later text may settle what 03/04 means."""
    unclear: set[str] = set()
    for text in texts:
        days = _readings(text)[0]
        if len(days) == 1 and (not unclear or days <= unclear):
            return days.pop(), ()
        unclear = unclear or days
    if unclear:
        return None, (f"Its date could be {' or '.join(sorted(unclear))}, so it has none. Write it as YYYY-MM-DD.",)
    return None, ()


def header_lines(passages: Sequence[Passage]) -> list[str]:
    """The opening lines that date the meeting itself, and not a deadline or another meeting."""
    opening = [p for p in passages[:12] if not NAMES_ANOTHER_DAY.search(p.heading.rpartition(" > ")[2])]
    titled = len(passages) > 1 and bool(passages[1].heading)
    return [p.text for p in opening if _dates_meeting(p.text, title=titled and p is passages[0])]


def heading_date(heading: str) -> str | None:
    return meeting_date([heading])[0] if _dates_meeting(heading, title=False) else None


def _dates_meeting(text: str, title: bool) -> bool:
    if len(text) > 200:
        return False
    before, after = _readings(text)[1:]
    bare = len(re.findall(r"[^\W\d]{4,}", f"{before} {after}")) <= 1  # Room for a weekday.
    return not NAMES_ANOTHER_DAY.search(before[-25:]) and (title or bare or bool(NAMES_THE_DAY.search(text)))


def _readings(text: str) -> tuple[set[str], str, str]:
    """Each day that the text's first date could mean, and the words before and after it."""
    found = min(filter(None, (each.search(text) for each in SPELLINGS)), key=lambda each: each.start(), default=None)
    if not found:
        return set(), text, ""
    parts = found.groupdict()
    year = int(parts["year"].rjust(3, "0").rjust(4, "2"))
    if "either" in parts:
        pairs = [(parts["either"], parts["other"]), (parts["other"], parts["either"])]
    else:
        pairs = [(parts["month"], parts["day"])]
    days = set()
    for month, day in pairs:
        with suppress(ValueError):
            days.add(date(year, MONTHS.get(month.lower()) or int(month), int(day)).isoformat())
    return days, text[: found.start()], text[found.end() :]
