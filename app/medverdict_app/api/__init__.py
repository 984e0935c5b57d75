"""The HTTP service."""

import contextlib
from collections.abc import AsyncIterator
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer

from medverdict import Checker
from medverdict.reports.wording import DISCLAIMER
from medverdict_app.api import checks, health, page, problems, reports, reviews, runs
from medverdict_app.api.access import Access, RateLimit
from medverdict_app.api.limits import BodyLimit


def create_app(checker: Checker) -> FastAPI:
    """The service takes up unfinished runs as it starts, and closes the checker when it stops."""
    server = checker.settings.server
    rate = RateLimit(checker.settings)

    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with checker, contextlib.aclosing(rate):
            await checker.runs.serve()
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
    app.state.warm_up = health.WarmUp(checker)
    # The last to be added sees a request first.
    app.add_middleware(BodyLimit, limit=server.max_body_bytes)
    app.add_middleware(Access, server=server, rate=rate, metrics=checker.runs.metrics)
    if server.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=server.allowed_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Location", "Retry-After", "Content-Disposition"],
        )
    problems.install(app)
    # Only for /docs, which then offers to sign in.
    sign_in = [Depends(HTTPBearer(auto_error=False))] if server.api_keys else []
    for tag, routes in (("Check", checks), ("Runs", runs), ("Runs", reports), ("Review", reviews)):
        app.include_router(
            routes.router, prefix="/api/v1", tags=[tag], responses=problems.RESPONSES, dependencies=sign_in
        )
    app.include_router(health.router, tags=["Service"])
    app.include_router(page.router)
    return app
