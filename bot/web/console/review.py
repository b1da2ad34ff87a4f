"""The review queue, and the verdicts that a person gives there or on a record's page."""

from fastapi import APIRouter
from starlette.responses import Response

from bot.actions import review
from bot.web.console.visit import Paged, Posting, Text, Visiting, go_to

router = APIRouter()

EACH = 10  # Of each kind on a page.


@router.get("/review")
def review_page(visit: Visiting) -> Response:
    lists = vars(review.review_queue(visit.viewer, EACH + 1, (visit.page_number - 1) * EACH))
    paged = Paged[object]((), visit.page_number, any(len(rows) > EACH for rows in lists.values()))
    return visit.page("review", paged=paged, **{name: rows[:EACH] for name, rows in lists.items()})


@router.post("/records/{record_id}/confirm")
def confirm(visit: Posting, record_id: str, back: Text = "/") -> Response:
    review.confirm(visit.viewer, record_id)
    return go_to(back, "confirm")


@router.post("/records/{record_id}/dismiss")
def dismiss(visit: Posting, record_id: str, back: Text = "/") -> Response:
    review.dismiss(visit.viewer, record_id)
    return go_to(back, "dismiss")


@router.post("/records/{record_id}/outcome")
def note_outcome(visit: Posting, record_id: str, outcome: Text = "", back: Text = "/") -> Response:
    review.set_outcome(visit.viewer, record_id, outcome)
    return go_to(back, "outcome")


@router.post("/records/{record_id}/supersede")
def supersede(visit: Posting, record_id: str, other: Text, back: Text = "/") -> Response:
    review.supersede(visit.viewer, record_id, other)
    return go_to(back, "link")


@router.post("/records/{record_id}/accept")
def accept(visit: Posting, record_id: str, other: Text, back: Text = "/") -> Response:
    review.accept(visit.viewer, record_id, other)
    return go_to(back, "link")


@router.post("/records/{record_id}/unlink")
def unlink(visit: Posting, record_id: str, other: Text, back: Text = "/") -> Response:
    review.undo_link(visit.viewer, record_id, other)
    return go_to(back, "unlink")
