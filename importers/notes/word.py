"""A Word document, read by way of the Markdown that has the same outline."""

import re
from dataclasses import replace
from io import BytesIO
from zipfile import BadZipFile

import docx
from docx.table import Table
from docx.text.paragraph import Paragraph

from importers.notes.note import Note, parse
from importers.notes.tagger import sensitivity_of
from store.errors import DecidedError


def parse_word(data: bytes, name: str) -> Note:
    try:
        document = docx.Document(BytesIO(data))
    except (BadZipFile, KeyError, SyntaxError, ValueError) as error:  # lxml's errors are SyntaxErrors.
        raise DecidedError("It is not a Word document, or it has a password. Save it again as .docx.") from error
    blocks = [_table(each) if isinstance(each, Table) else _paragraph(each) for each in document.iter_inner_content()]
    note = parse("\n\n".join(blocks), name)
    # Word has no line numbers to look up.
    places = [f"paragraph {number}" for number, block in enumerate(blocks, 1) for _ in range(block.count("\n") + 2)]
    by_line = {f"line {line}": place for line, place in enumerate(places, 1)}
    margins = [part for section in document.sections for part in (section.header, section.footer)]
    stamps = "\n".join(each.text for part in margins if not part.is_linked_to_previous for each in part.paragraphs)
    return replace(
        note,
        passages=tuple(replace(each, place=by_line.get(each.place, each.place)) for each in note.passages),
        tags=replace(note.tags, sensitivity=note.tags.sensitivity.at_least(sensitivity_of(stamps))),
    )


def _paragraph(paragraph: Paragraph) -> str:
    parts = paragraph.iter_inner_content()
    text = "".join(f"[{part.text}](<{url}>)" if (url := getattr(part, "url", "")) else part.text for part in parts)
    text = text.strip()
    style = (paragraph.style and paragraph.style.name) or ""
    depth = int(style[-1]) if style[-1:].isdecimal() else 1
    levels = paragraph._p.xpath("./w:pPr/w:numPr/w:ilvl/@w:val")  # python-docx has no API for lists.
    if not text:
        return ""
    if re.fullmatch(r"Title|Heading \d", style):
        return f"{'#' * (1 if style == 'Title' else min(depth + 1, 6))} {text}"
    if levels or style.startswith("List"):
        return f"{'  ' * (int(levels[0]) if levels else depth - 1)}- {text}"
    if "Quote" in style:
        return f"> {text}"
    bold = paragraph.runs and all(run.bold for run in paragraph.runs if run.text.strip())
    return f"**{text}**" if bold and "\n" not in text else text


def _table(table: Table) -> str:
    rows = [[" ".join(cell.text.replace("|", r"\|").split()) for cell in row.cells] for row in table.rows]
    width = max(map(len, rows), default=0)
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)
