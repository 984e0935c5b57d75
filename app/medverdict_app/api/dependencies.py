"""What routes are given."""

from typing import Annotated

from fastapi import Depends, Header, Request

from medverdict import Checker
from medverdict.runs.manager import Runs


async def _checker(request: Request) -> Checker:
    checker: Checker = request.app.state.checker
    return checker


TheChecker = Annotated[Checker, Depends(_checker)]


async def _runs(checker: TheChecker, request: Request) -> Runs:
    # A route that `Access` did not guard has no owner at all, and fails here.
    return checker.runs.owned_by(request.state.owner)


TheRuns = Annotated[Runs, Depends(_runs)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=255,
        description="Any unique text. The same request with the same key gives the same run.",
    ),
]
