from itertools import pairwise

from importers.extraction.windows import PIECE_OVERLAP, WINDOW, Piece, windows
from store.domain import Passage


def test_a_short_document_is_one_window_and_an_empty_one_is_none():
    assert list(windows([Passage(text="One"), Passage(text="")])) == [[Piece(0, "One"), Piece(1, "")]]
    assert list(windows([])) == []


def test_every_exchange_of_a_long_talk_is_seen_whole_in_some_window():
    cut = list(windows([Passage(text="word " * (number % 200)) for number in range(600)]))
    assert len(cut) > 2
    assert all(sum(len(piece.text) for piece in window) <= WINDOW for window in cut)
    neighbours = {(one.passage, other.passage) for window in cut for one, other in pairwise(window)}
    assert neighbours == set(pairwise(range(600)))


def test_every_sentence_of_one_huge_passage_is_seen_whole():
    sentences = [f"Sentence {number} {'x' * (PIECE_OVERLAP - 50)}." for number in range(300)]
    pieces = [piece for window in windows([Passage(text=" ".join(sentences))]) for piece in window]
    assert {piece.passage for piece in pieces} == {0}
    assert all(any(sentence in piece.text for piece in pieces) for sentence in sentences)
