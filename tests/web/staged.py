"""A pipeline that gives the sample results, for states that the real models cannot be made to reach."""

import asyncio
import threading

from medverdict.domain.articles import ExtractedClaim
from medverdict.domain.claims import SubClaim
from medverdict.domain.events import (
    ClaimDecomposed,
    ClaimJudged,
    ClaimsExtracted,
    SearchFinished,
    SubClaimJudged,
)
from medverdict.domain.run_requests import ArticleRequest
from tests.doors.scripted import ScriptedPipeline
from tests.reports import samples

COMPOUND = samples.compound().claim


class StagedPipeline(ScriptedPipeline):
    """It pauses after the first verdict while `go` is clear. A claim that ends in "refuted" is."""

    go = threading.Event()

    async def stream(self, request, check_child=None):
        if isinstance(request, ArticleRequest):
            result = samples.article()
            found = [ExtractedClaim.model_validate(claim.model_dump()) for claim in result.claims]
            yield ClaimsExtracted(text=result.text, claims=found, skipped=result.skipped)
            for index, claim in enumerate(result.claims):
                claim.id = ""
                yield ClaimJudged(index=index, claim=claim)
                await asyncio.to_thread(self.go.wait, 120)
        else:
            label = "refuted" if request.claim.endswith("refuted") else "supported"
            result = samples.compound() if request.claim == COMPOUND else samples.simple(request.claim, label)
            parts = [SubClaim.model_validate(part.model_dump()) for part in result.subclaims]
            yield ClaimDecomposed(subclaims=parts, logic=result.logic)
            for part in result.subclaims:
                for search in part.searches:
                    yield SearchFinished(subclaim_id=part.id, search=search)
                yield SubClaimJudged(subclaim=part)
                await asyncio.to_thread(self.go.wait, 120)
        yield result
