"""Finding a quote in a passage, forgiving only whitespace, case and typography."""

import re
import unicodedata
from functools import lru_cache

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛′ʼ", "'") | dict.fromkeys("“”„‟″«»", '"') | dict.fromkeys("‐‑‒–—―−", "-") | {"…": "..."}
)
# Marks that do not end a word: "can" is not in "can't", nor "30" in "30,000".
_JOINT = re.compile(r"(?<=n)['’](?=t\b)|(?<=\d)[.,](?=\d)", re.IGNORECASE)


def find_quote(quote: str, text: str) -> str | None:
    """The text's own spelling of the quote. It must not start or end inside a word: "safe" is not in "unsafe"."""
    wanted, _ = _folded(quote)
    folded, places = _folded(text)
    start = folded.find(wanted) if wanted else -1
    for _ in range(1000):  # Bounds the work on a long, repetitive line.
        if start < 0:
            break
        first, last = places[start], places[start + len(wanted) - 1] + 1
        while last < len(text) and unicodedata.combining(text[last]):
            last += 1
        if not _inside_word(text, first) and not _inside_word(text, last):
            return text[first:last]
        start = folded.find(wanted, start + 1)
    return None


@lru_cache(maxsize=4)  # A long passage may be quoted for many decisions in a row.
def _folded(text: str) -> tuple[str, list[int]]:
    """The text without what is forgiven, and where each of its characters came from."""
    characters: list[str] = []
    places: list[int] = []
    for place, character in enumerate(text):
        if not character.isspace() and unicodedata.category(character) != "Cf":
            plain = unicodedata.normalize("NFD", character.translate(_TYPOGRAPHY).casefold())
            characters.append(plain)
            places += [place] * len(plain)
    return "".join(characters), places


def _inside_word(text: str, place: int) -> bool:
    """Only cased scripts and digits count: in most others, spaces do not mark where words end."""
    if _JOINT.match(text, place) or _JOINT.match(text, max(place - 1, 0)):
        return True
    pair = text[max(place - 1, 0) : place + 1]
    return place > 0 and len(pair) == 2 and all(c.isupper() or c.islower() or c.isdigit() for c in pair)
