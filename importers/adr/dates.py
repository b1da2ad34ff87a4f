"""Dates as people spell them."""

import re
from datetime import date

from importers.adr.vocabulary import fold

# How each month's name begins, folded.
_MONTHS = (
    "jan ene gen sty янв",
    "feb fev lut фев",
    "mar maa mrt мар",
    "apr avr abr kwi апр",
    "may mai mag mei maj ма",
    "jun juin giu cze июн",
    "jul juil lug lip июл",
    "aug aou ago sie авг",
    "sep set wrz сен",
    "oct okt out ott paz окт",
    "nov lis ноя",
    "dec dez dic gru дек",
)
_YEAR, _NAME = r"(?P<year>(?:19|20)\d\d)", r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        rf"{_YEAR} ?[-‐–/.年년] ?(?P<month>\d\d?) ?[-‐–/.月월] ?(?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_DAY}[-/ ]?(?:of |de )?{_NAME},?[-/ ]?(?:de )?{_YEAR}",
        rf"\b{_NAME} {_DAY},? {_YEAR}",
        # With dots the day comes first wherever they are used; with slashes or dashes, either may.
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)[-/]{_YEAR}",
    )
]


def date_in(text: str) -> str | None:
    """The first date, in ISO form. None if there is none, or if its day and month could be either way round."""
    folded = " ".join(fold(text).split())
    found = [match for spelling in _SPELLINGS for match in spelling.finditer(folded) if _readings(match)]
    readings = _readings(min(found, key=re.Match.start)) if found else set()
    return readings.pop() if len(readings) == 1 else None


def _readings(match: re.Match[str]) -> set[str]:
    year, month, day = int(match["year"]), _month(match["month"]), int(match["day"])
    orders = [(month, day), (day, month)] if "either" in match.re.groupindex else [(month, day)]
    return {reading for order in orders if (reading := _iso(year, *order))}


def _month(name: str) -> int:
    if name.isdecimal():
        return int(name)
    return next((number for number, starts in enumerate(_MONTHS, 1) if name.startswith(tuple(starts.split()))), 0)


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
