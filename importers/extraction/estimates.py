"""What reading a document would cost, worked out without sending it anywhere."""

from dataclasses import astuple, dataclass

from importers.extraction.prices import CACHE_READ, price_of
from importers.extraction.prompt import SYSTEM_PROMPT, request_text
from importers.extraction.windows import windows
from store.domain import Document

BYTES_A_TOKEN = 3.5
# An answer, with the thinking before it: this many tokens, and this share of the text that it read.
ANSWER_TOKENS, ANSWER_SHARE = 400, 0.25


@dataclass(frozen=True)
class Estimate:
    documents: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


def estimate(document: Document, model: str) -> Estimate:
    texts = [len(request_text(document, window).encode()) / BYTES_A_TOKEN for window in windows(document.passages)]
    system = len(texts) * len(SYSTEM_PROMPT) / BYTES_A_TOKEN
    answers = len(texts) * ANSWER_TOKENS + sum(texts) * ANSWER_SHARE
    dollars = price_of(model).of(sum(texts) + system * CACHE_READ, answers)
    return Estimate(1, round(sum(texts) + system), round(answers), dollars)
