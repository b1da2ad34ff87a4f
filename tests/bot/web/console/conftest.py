from itertools import count

import pytest

from store.tokens import Token, create_token
from tests.bot.web.console.visitor import Visitor


@pytest.fixture
def visit(service):
    names = (f"console {number}" for number in count())
    return lambda scopes="", write=True: Visitor(service.url, create_token(Token(next(names), scopes, write)))


@pytest.fixture
def ana(visit):
    return visit()
