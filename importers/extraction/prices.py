"""What Claude costs, in dollars per million tokens."""

from dataclasses import dataclass

CACHE_WRITE, CACHE_READ = 1.25, 0.05  # As shares of the input price.


@dataclass(frozen=True)
class Price:
    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


_PRICES = {"haiku": Price(0.10, 0.50), "sonnet": Price(2, 10), "opus": Price(4, 20)}


def price_of(model: str) -> Price:
    """An unknown family is priced as the dearest, so that the spending cap errs on the safe side."""
    return next((price for family, price in _PRICES.items() if family in model), _PRICES["opus"])
