import pytest

from importers.extraction.quotes import find_quote


@pytest.mark.parametrize(
    ("quote", "text", "spelling"),
    [
        ("use redis", "So: Use\n  Redis.", "Use\n  Redis"),
        ('it\'s "done" - ship...', "It’s “done” — ship…", "It’s “done” — ship…"),
        ("le café", "Fermer le cafe\u0301 demain", "le cafe\u0301"),
        ("STRASSE", "die Straße", "Straße"),
        ("ship it", "ship\u200b\u00a0it", "ship\u200b\u00a0it"),
        ("支付网关", "我们决定更换支付网关吧", "支付网关"),
        ("safe", "unsafe, then Safe", "Safe"),
        ("keep 30", "We keep 30. Then stop.", "keep 30"),
    ],
)
def test_a_quote_comes_back_as_the_text_spells_it(quote, text, spelling):
    assert find_quote(quote, text) == spelling


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("we will ship", "we will not ship"),
        ("we ... ship", "we will not ship"),
        ("safe to deploy", "unsafe to deploy"),
        ("keep 30", "keep 300 days"),
        ("we can", "we can’t ship"),
        ("a limit of 30", "a limit of 30,000"),
        ("5 seconds", "wait 0.5 seconds"),
        ("", "anything"),
        (" \n", "any thing"),
        ("anything", ""),
    ],
)
def test_words_that_the_text_does_not_say_are_not_found(quote, text):
    assert find_quote(quote, text) is None
