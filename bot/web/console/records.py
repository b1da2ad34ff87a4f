"""One record: reading it, editing it, replacing it and taking it away as an ADR."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form
from pydantic import BaseModel, field_validator
from starlette.responses import Response

from bot.actions import review
from bot.actions.searching import ask
from bot.web.console.visit import Posting, Visiting, go_to
from bot.wording import listed
from exporters.adr import render
from importers.typed import alternatives_in
from store.browsing import conversations, succession
from store.database import write_lock
from store.domain import Record, Status
from store.errors import DecidedError
from store.filters import Filters
from store.history import history
from store.records import find_record
from store.tombstones import digest

router = APIRouter(prefix="/records/{record_id}")

CHANGED_MEANWHILE = "Someone changed this record while you were editing it. Save again to put your text in its place."


class Edit(BaseModel):
    """A record's fields as its form holds them."""

    title: str = ""
    decision: str = ""
    reasoning: str = ""
    context: str = ""
    alternatives: str = ""
    consequences: str = ""
    outcome: str = ""
    status: Status
    project: str = ""
    tags: str = ""
    files: str = ""
    revisit_on: date | Literal[""] = ""
    revisit_if: str = ""
    version: str = ""  # Of the fields when the form was opened.

    @field_validator("*", mode="before")
    @classmethod
    def _as_stored(cls, text: str) -> str:
        return text.replace("\r\n", "\n").strip()  # A browser sends CRLF.

    @classmethod
    def of(cls, record: Record) -> "Edit":
        fields = {name: getattr(record, name, "") or "" for name in cls.model_fields}
        options = (": ".join(filter(None, (each.option, each.why_rejected))) for each in record.alternatives)
        fields |= {"alternatives": "\n".join(options), "tags": ", ".join(record.tags), "files": ", ".join(record.files)}
        return cls.model_validate(fields | {"version": digest(fields)})

    def changes_from(self, before: "Edit") -> dict[str, Any]:
        read = {"alternatives": alternatives_in, "tags": listed, "files": listed, "status": Status}
        now, was = (each.model_dump(mode="json", exclude={"version"}) for each in (self, before))
        return {name: read.get(name, str)(text) for name, text in now.items() if text != was[name]}


@router.get("")
def record_page(visit: Visiting, record_id: str) -> Response:
    record = find_record(visit.viewer, record_id)
    around = {"conversations": conversations(record), "succession": succession(visit.viewer, record)}
    return visit.page("record", record=record, history=history(visit.viewer, record.id), **around)


@router.get("/adr")
def download(visit: Visiting, record_id: str) -> Response:
    record = find_record(visit.viewer, record_id)
    headers = {"Content-Disposition": f'attachment; filename="decision-{record.short_id}.md"'}
    return Response(render(record, "madr"), headers=headers, media_type="text/markdown")


@router.get("/edit")
def edit_page(visit: Visiting, record_id: str) -> Response:
    visit.viewer.must_review()
    record = find_record(visit.viewer, record_id)
    return visit.page("edit", record=record, form=Edit.of(record), statuses=Status)


@router.post("/edit")
def edit(visit: Posting, record_id: str, form: Annotated[Edit, Form()]) -> Response:
    visit.viewer.must_review()
    record = find_record(visit.viewer, record_id)
    try:
        with write_lock():
            before = Edit.of(find_record(visit.viewer, record.id))
            if form.version != before.version:
                raise DecidedError(CHANGED_MEANWHILE)
            review.edit(visit.viewer, record.id, **form.changes_from(before))
    except DecidedError as error:  # The form comes back as it was filled in.
        form.version = Edit.of(record).version
        return visit.page("edit", 400, record=record, form=form, statuses=Status, problem=str(error))
    return go_to(f"/records/{record.id}", "edit")


@router.get("/supersede")
def successor_page(visit: Visiting, record_id: str, q: str = "") -> Response:
    visit.viewer.must_review()
    record = find_record(visit.viewer, record_id)
    hits = ask(visit.settings, visit.viewer, q or record.title, Filters(), 9).hits
    candidates = [hit.record for hit in hits if hit.record.id != record.id]
    return visit.page("successors" if visit.is_live else "supersede", record=record, q=q, candidates=candidates)
