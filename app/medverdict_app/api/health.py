"""Whether the service is alive and able to work, and its metrics."""

import asyncio
import gc
import logging

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from medverdict import Checker
from medverdict.domain.errors import ErrorInfo, MedVerdictError, describe_error
from medverdict_app.api.dependencies import TheChecker
from medverdict_app.api.problems import RESPONSES

logger = logging.getLogger(__name__)
router = APIRouter()
_RETRY_SECONDS = 30


class WarmUp:
    """Loads the models behind a service that already answers, and keeps trying if they can't be had."""

    def __init__(self, checker: Checker) -> None:
        self.obstacle: ErrorInfo | None = ErrorInfo(code="starting", message="The models are loading.")
        self._checker = checker
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        if self._checker.runs.intake.broker:
            self.obstacle = None  # the models are the workers'
        self._task = asyncio.create_task(self._load())

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _load(self) -> None:
        while self.obstacle:
            try:
                await self._checker.pipeline.load_models()
                # The libraries' objects never go, and each full collection of them would stall every request.
                gc.freeze()
                self.obstacle = None
            except Exception as error:
                self.obstacle = describe_error(error)
                logger.error("%s", self.obstacle.message, exc_info=not isinstance(error, MedVerdictError))
                await asyncio.sleep(_RETRY_SECONDS)


@router.get("/health")
async def health() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/ready", responses={503: RESPONSES["5XX"]})
async def ready(checker: TheChecker, request: Request) -> dict[str, bool]:
    """The store answers, and the models are loaded or a worker is ready. Otherwise a 503 says why not."""
    await checker.runs.ping()
    await checker.runs.require_worker()
    if obstacle := request.app.state.warm_up.obstacle:
        raise MedVerdictError(obstacle.message, code=obstacle.code)
    return {"ready": True}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(checker: TheChecker) -> Response:
    """This process's metrics and the workers', for Prometheus."""
    return Response(await checker.runs.render_metrics(), media_type=CONTENT_TYPE_LATEST)
