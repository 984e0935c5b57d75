"""What a chat model was asked to do, and what it cost."""

from pydantic import BaseModel


class Usage(BaseModel):
    calls: int = 0
    # Answered from the cache. They are not among `calls`, and add no tokens.
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # In the currency of the configured prices; null where none is set.
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            calls=self.calls + other.calls,
            cached_calls=self.cached_calls + other.cached_calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=round(sum(costs), 8) if costs else None,
        )
