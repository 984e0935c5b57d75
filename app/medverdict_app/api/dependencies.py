"""What routes are given."""

from typing import Annotated

from fastapi import Depends, Request

from medverdict import Checker


async def _checker(request: Request) -> Checker:
    checker: Checker = request.app.state.checker
    return checker


TheChecker = Annotated[Checker, Depends(_checker)]
