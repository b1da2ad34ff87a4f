import pytest

ADR = """# Use Postgres

Status: accepted

## Context

Two workers charged one customer twice, since nothing locked the invoice.

## Decision

Billing moves to Postgres, for its row locks.
"""
TEMPLATE = "# Weekly\n\nThis meeting is recorded, and follows the code of conduct that all of us have signed.\n\n"


def ids_and_refs(cli):
    return [(record["id"], record["sources"][0]["ref"].rpartition("/")[2]) for record in cli.records()]


@pytest.mark.parametrize(("kind", "text"), [("adr", ADR), ("notes", f"{TEMPLATE}Decision: bill monthly.\n")])
@pytest.mark.parametrize("edit", ["", "\nThat is all.\n"])
def test_a_renamed_file_keeps_its_record(cli, tmp_path, kind, text, edit):
    (tmp_path / "0001-old.md").write_text(text)
    cli("import", kind, tmp_path)
    [(kept, _)] = ids_and_refs(cli)
    (tmp_path / "0001-old.md").rename(tmp_path / "0001-new.md").write_text(text + edit)

    assert "0 new, 1 changed" in cli("import", kind, tmp_path).stdout
    assert ids_and_refs(cli) == [(kept, "0001-new.md")]


def test_an_adr_renamed_on_github_keeps_its_record(github, cli):
    shop = github.repository("acme/shop", files={"docs/adr/0001-old.md": ADR})
    cli("import", "github", "acme/shop")
    [(kept, _)] = ids_and_refs(cli)
    shop.files["docs/decisions/0001-new.md"] = shop.files.pop("docs/adr/0001-old.md")

    cli("import", "github", "acme/shop")

    assert ids_and_refs(cli) == [(kept, "0001-new.md")]


def test_a_renamed_note_costs_nothing(sent, cli, notes):
    cli("import", "notes", notes)
    (notes / "2026-01-05.md").rename(notes / "2026-01-05-planning.md")
    cli("import", "notes", notes)

    assert len(sent()) == 3


def test_a_copy_is_no_rename(cli, tmp_path):
    for name in ("0001-old.md", "0002-new.md"):
        (tmp_path / name).write_text(ADR)
        cli("import", "adr", tmp_path)

    assert len(cli.records()) == 2


@pytest.mark.parametrize(
    ("old", "new", "more"),
    [("2026-03-02.md", "2026-03-09.md", ""), ("all.md", "part.md", "We talked about invoices at length. " * 9)],
)
def test_notes_on_the_template_of_a_deleted_file_do_not_replace_it(cli, tmp_path, old, new, more):
    (tmp_path / old).write_text(f"{TEMPLATE}Decision: bill monthly.\n\n{more}")
    cli("import", "notes", tmp_path)
    (tmp_path / old).unlink()
    (tmp_path / new).write_text(f"{TEMPLATE}Decision: hire in Porto.")

    cli("import", "notes", tmp_path)

    assert {record["title"] for record in cli.records()} == {"Bill monthly", "Hire in Porto"}
