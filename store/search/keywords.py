"""BM25 over the rows that one viewer may see. In the database's own ranking, hidden rows would move scores."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from store.database import backend, tuples
from store.search.terms import terms

Scores = NDArray[np.float32]  # By row number.

SATURATION, LENGTH_EFFECT = 1.2, 0.75
MAX_TERMS = 64


@dataclass(frozen=True)
class Pool:
    """The rows that a search may return."""

    index: str
    lengths: Scores  # Relative to the mean; 0 for a row that is not in the pool.
    size: int

    @classmethod
    def of(cls, index: str, numbers_and_lengths: Any) -> "Pool":
        rows = np.array(tuples(numbers_and_lengths), dtype=np.int64).reshape(-1, 2)
        lengths = np.zeros(rows[:, 0].max(initial=0) + 1, dtype=np.float32)
        if len(rows):
            lengths[rows[:, 0]] = (rows[:, 1] + 1) / (rows[:, 1] + 1).mean()
        return cls(index, lengths, len(rows))

    def counts(self, term: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows that have the term, and how often each has it."""
        numbers = np.fromstring(backend().occurrences(self.index, term), dtype=np.int64, sep=",")
        numbers = numbers[numbers < len(self.lengths)]
        return np.unique(numbers[self.lengths[numbers] > 0], return_counts=True)

    def rarity(self, rows_with_term: int) -> float:
        return math.log(1 + (self.size - rows_with_term + 0.5) / (rows_with_term + 0.5))


@dataclass(frozen=True)
class KeywordMatch:
    scores: Scores
    coverage: Scores  # The share of the question that each row has, rare terms counting for more.
    weights: dict[str, float]


def match_keywords(pool: Pool, question: str) -> KeywordMatch:
    scores, coverage, weights = np.zeros_like(pool.lengths), np.zeros_like(pool.lengths), {}
    for term in list(dict.fromkeys(terms(question)))[:MAX_TERMS]:
        numbers, counts = pool.counts(term)
        weights[term] = weight = pool.rarity(len(numbers))
        damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * pool.lengths[numbers])
        scores[numbers] += weight * counts / (counts + damping)
        coverage[numbers] += weight
    return KeywordMatch(scores, coverage / np.float32(sum(weights.values()) or 1), weights)


def best(scores: Scores, limit: int) -> list[int]:
    numbers = np.flatnonzero(scores > 0)
    return [int(number) for number in numbers[np.argsort(-scores[numbers], kind="stable")[:limit]]]
