"""The HTTP service."""

import contextlib
from collections.abc import AsyncIterator
from importlib.metadata import version

from fastapi import FastAPI

from medverdict import Checker
from medverdict.reports.wording import DISCLAIMER
from medverdict_app.api import checks, health, problems, runs
from medverdict_app.api.bodies import BodyLimit


def create_app(checker: Checker) -> FastAPI:
    """The service loads the checker's models as it starts, and closes the checker when it stops."""

    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with checker:
            app.state.warm_up.start()
            yield
            app.state.warm_up.cancel()

    app = FastAPI(
        title="MedVerdict",
        version=version("medverdict"),
        description=f"Check health claims against the biomedical literature. {DISCLAIMER}",
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.checker = checker
    app.state.warm_up = health.WarmUp(checker.pipeline)
    app.add_middleware(BodyLimit, limit=checker.settings.server.max_body_bytes)
    problems.install(app)
    app.include_router(checks.router, prefix="/api/v1", tags=["Check"], responses=problems.RESPONSES)
    app.include_router(runs.router, prefix="/api/v1", tags=["Runs"], responses=problems.RESPONSES)
    app.include_router(health.router, tags=["Service"])
    return app
