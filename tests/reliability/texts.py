"""Inputs for the property tests: the marks that parsers look for, jumbled with any text at all.

FUZZ_EXAMPLES=3000 pytest tests/reliability/test_properties.py
"""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 25)),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def jumble(*marks):
    general = [
        "\n",
        "\n",
        "\n\n",
        " ",
        "  ",
        "\t",
        ".",
        ":",
        "Ana",
        "use Postgres",
        "é",
        "İ",
        "ß",
        "支付",
        "²",
        "\x00",
        "\r",
    ]
    piece = st.sampled_from([*marks, *general])
    return st.lists(st.one_of(piece, piece, piece, st.text(max_size=3)), max_size=30).map("".join)


def lines_of(starts, marks):
    line = st.tuples(st.sampled_from(["", *starts]), st.lists(st.sampled_from(marks), max_size=4).map("".join))
    return st.lists(st.one_of(line.map("".join), line.map("".join), jumble(*marks)), max_size=12).map("\n".join)


DATES = [
    "2024-02-30",
    "2024-03-04",
    "03/04/2024",
    "31 Dec 1999",
    "May",
    "2024",
    "٢٠٢٤",
    "1st",
    "-",
    "/",
    ".",
    " ",
    "年",
]
INLINE = [*"*_`|<>[]()\\#:'\"?- ", "**", "<!--", "-->", "[a](0002-b.md)", "[a](http://[)", "&#0;", "<br>", "<script>"]
WORDS = [
    "Accepted",
    "Superseded by ",
    "Supersedes ",
    "ADR-2",
    "use Postgres",
    " because ",
    "We agreed to ",
    "it",
    "not ",
]
BLOCKS = [
    "# ",
    "## ",
    "- ",
    "  - ",
    "1. ",
    "> ",
    "| ",
    "```",
    "---",
    "===",
    "|---|---|",
    "\n",
    "= ",
    ".. ",
    ":status: ",
]
FIELDS = ["Status: ", "Date: ", "title: ", "tags: [", "Decision: ", "RESOLVED, ", "Ana: ", "Motion: ", "Revisit: "]
SECTIONS = ["## Decision\n", "## Status\n", "## Context\n", "## Considered Options\n", "Chosen option: ", "Carried."]

markdown = lines_of([*BLOCKS, *FIELDS, *SECTIONS], [*INLINE, *WORDS, *DATES[:4]])
captions = lines_of(
    ["1\n00:00:01,000 --> 00:00:02,000\n", "\n00:01.000 --> 00:02.000\n", "99:99:99.999 --> 1:2\n", "NOTE", "STYLE\n"],
    ["<v Ana>", "</v>", "<v >", "(Ben)\n", "Decision: ", "Ana: ", "&amp;", "&#1114112;", "-->", "ship it", "."],
)
ODD = ["1 Jan 0001 00:00 +2359", "Mon, 4 Mar 2024 10:00 +0100", "<ol start=²><li>", "<table><td colspan=²>", "<h9>"]
mail = lines_of(
    ["From: ", "Subject: ", "Date: ", "Message-ID: ", "References: ", "Content-Transfer-Encoding: ", "\n", "> "]
    + [f"Content-Type: {kind}" for kind in ("", "text/html", "text/plain; charset=", "multipart/mixed; boundary=b")],
    [
        *'<>@(";,*=',
        "=?utf-8?q?=C3?=",
        "=?x?b?!?=",
        "=?utf-8?b?a?=",
        "base64",
        "utf-16",
        "hex",
        "\n--b\n",
        "é",
        "a",
        *ODD,
    ],
)
slack_markup = jumble("<", ">", "|", "<@U1>", "<#C1|", "<!here>", "<!", "<https://example.com", "&lt;", "&amp;")
any_json = st.recursive(
    st.one_of(
        st.sampled_from(
            [None, True, 0, -1, 1e300, 10**30, "", " ", "\ud800", "0001-01-01T00:00:00+10:00", "[", "!", "\\"]
        ),
        st.text(max_size=4),
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "ts", "users", "\ud800"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def spoiled(sound):
    """The object, with any JSON in place of one or two of its fields."""
    return st.dictionaries(st.sampled_from(list(sound)), any_json, max_size=2).map(lambda changes: sound | changes)
