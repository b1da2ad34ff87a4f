"""The options that were weighed and not chosen."""

import re
from collections.abc import Iterator
from textwrap import dedent

from importers.adr.blocks import markdown_of, plain
from importers.adr.sections import Section
from importers.adr.vocabulary import Part, fold
from store.domain import Alternative

_BULLET = re.compile(r"^\s*+(?:[-*+]|\d++[.)])\s++")
_NUMBERING = re.compile(r"(?:option|opción|opção|alternative|選択肢|方案) ?(?:\d{1,2}|[a-z])\b\W*+", re.IGNORECASE)
_CHOSEN = re.compile(
    r"[(（\[] ?(?:chosen|selected|accepted|recommended|preferred|gewählt|retenue?|elegida|採用)|✅", re.I
)
_AGAINST = re.compile(r"^[-*+] bad, because (.+)", re.IGNORECASE | re.MULTILINE)


def alternatives_in(sections: list[Section], decision: str) -> tuple[Alternative, ...]:
    details = {_key(option.option): option for s in sections if s.part is Part.COMPARISON for option in _options(s)}
    found = []
    for option in (option for section in sections for option in _rejected(section, decision)):
        against = _AGAINST.findall(details.get(_key(option.option), option).why_rejected)
        found.append(Alternative(option.option, "; ".join(against) or option.why_rejected))
    return tuple(found)


def is_only_alternatives(section: Section) -> bool:
    """Whether the alternatives hold all that the section says."""
    is_list = all(block.kind == "item" and "](" not in block.text for block in section.blocks)
    return section.part is Part.ALTERNATIVES and is_list and not _CHOSEN.search(markdown_of(section.blocks))


def _rejected(section: Section, decision: str) -> list[Alternative]:
    if section.part not in (Part.OPTIONS, Part.ALTERNATIVES):
        return []
    options = list(_options(section))
    opening = _key(decision[:500].partition("\n\n")[0])
    chosen = {option for option in options if _CHOSEN.search(option.option)}
    if section.part is Part.ALTERNATIVES:
        return [option for option in options if option not in chosen]
    chosen = chosen or {option for option in options if _is_named(option.option, opening)}
    # Unless the chosen one is known, any of them may be it. What describes an option is no reason against it.
    others = [option for option in options if option not in chosen] if chosen else []
    return [option if _AGAINST.search(option.why_rejected) else Alternative(option.option) for option in others]


def _is_named(option: str, opening: str) -> bool:
    numbering = _NUMBERING.match(option)
    names = [numbering[0], option[numbering.end() :]] if numbering else [option]
    return any(_key(name).strip() and _key(re.split("[(（]", name)[0]) in opening for name in names)


def _options(section: Section) -> Iterator[Alternative]:
    blocks = section.blocks
    level = min((block.level for block in blocks if block.kind == "heading"), default=0)
    starts = [index for index, block in enumerate(blocks) if level and block.level == level]
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        under = blocks[start + 1 : end]
        # A heading over nothing but a table compares the options and is not one of them.
        if not (under and all(block.text.startswith("|") for block in under)):
            yield Alternative(plain(blocks[start].text), markdown_of(under))
    for block in blocks if not level else []:
        if block.kind == "item":
            first, _, below = _BULLET.sub("", block.text, count=1).partition("\n")
            numbering = _NUMBERING.match(first.lstrip("*"))
            cut = re.compile(r":\*{0,2} | [-–—] |：").search(first, numbering.end() + 2 if numbering else 0)
            name, why = (first[: cut.start()], first[cut.end() :]) if cut else (first, "")
            yield Alternative(plain(name.replace("**", "")), f"{why}\n{dedent(below)}".strip())


def _key(text: str) -> str:
    """Words between spaces, so that "Go" is not found in "MongoDB"."""
    shown = fold(re.sub(r"\]\([^()]*+\)", "", text))
    return " " + " ".join(re.findall(r"[a-z0-9+#]+|[^\W_]", shown)) + " "
