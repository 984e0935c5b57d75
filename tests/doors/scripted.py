"""A pipeline that follows a script, for provoking faults without models.

Words in the claim choose what happens. Run as a module, this is the `medverdict` command on that pipeline.
"""

import asyncio
import os
import re
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from medverdict.domain.articles import ArticleClaim, ArticleResult, ExtractedClaim
from medverdict.domain.claims import SubClaim
from medverdict.domain.documents import DocumentInfo
from medverdict.domain.errors import BadInputError, ErrorInfo
from medverdict.domain.events import ClaimDecomposed, ClaimJudged, ClaimsExtracted, NodeLog, SubClaimJudged
from medverdict.domain.requests import CheckRequest
from medverdict.domain.results import Evidence, Result, SubClaimResult, Verdict
from medverdict.domain.run_requests import ArticleRequest, headline
from medverdict.domain.scoring import scored

DOI = "doi:10.1000/a.b$c%2E"
OUTAGE = ErrorInfo(code="source_unavailable", message="Every source is down.")


def make_result(
    claim="Aspirin prevents stroke.", run_id="", passage="Aspirin prevented stroke.", document=DOI
):
    verdict = Verdict(
        label="refuted" if "false" in claim else "supported", confidence=0.9, explanation="One trial."
    )
    stance = "refutes" if "false" in claim else "supports"
    quote = Evidence(
        document=document,
        passage=passage,
        start=0,
        end=len(passage),
        quote=passage,
        stance=stance,
        probability=0.9,
    )
    part = SubClaimResult(id="s1", text=claim, verdict=verdict, evidence=[quote])
    info = DocumentInfo(title="A trial", year=2020, url="https://example.org/1", design="randomized_trial")
    return Result(
        id=run_id,
        status="completed",
        claim=claim,
        verdict=verdict,
        logic="s1",
        subclaims=[part],
        documents={document: info},
    )


def node_log(name, output=None):
    return NodeLog(node_name=name, stage="test", timestamp=datetime.now(UTC), duration_ms=1.5, output=output)


class ScriptedPipeline:
    """A claim that "waits" blocks while the file `hold` exists; a "flaky" one fails while `outage` does.

    One that "kills" ends the process. Each line of an article is a claim. No URL is ever fetched.
    """

    def __init__(self, settings, extensions=None):
        self.folder = Path(settings.home)
        self.active = self.most_active = 0

    async def vet(self, request):
        if "French" in headline(request):
            raise BadInputError("This claim is not in English.", code="not_english")

    def stream(self, request, check_child=None):
        if isinstance(request, ArticleRequest):
            return self._article(request, check_child)
        return self._claim(request)

    async def _article(self, request, check_child):
        text = request.article or "A page."
        found = [
            ExtractedClaim(claim=line[0], start=line.start(), end=line.end())
            for line in re.finditer(r"[A-Za-z][\w .]{0,200}", text)
        ][:60]
        yield ClaimsExtracted(text=text, claims=found)
        claims = []
        for index, claim in enumerate(found):
            result = await check_child(index, CheckRequest(claim=claim.claim, evidence=request.evidence))
            claims.append(ArticleClaim(**dict(result), start=claim.start, end=claim.end))
            yield ClaimJudged(index=index, claim=claims[-1])
        yield scored(ArticleResult(id="", status="completed", text=text, claims=claims), request.options)

    async def _claim(self, request):
        claim = request.claim
        with (self.folder / "checked").open("a", encoding="utf-8") as checked:
            print(claim, file=checked)
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            yield node_log("decompose", {"a.b": [claim]})
            yield ClaimDecomposed(subclaims=[SubClaim(id="s1", text=claim)], logic="s1")
            while "waits" in claim and os.access(self.folder / "hold", os.F_OK):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            if delay := re.search(r"(\d+) ms", claim):
                await asyncio.sleep(int(delay[1]) / 1000)
            if "kills" in claim and __name__ == "__main__":
                os._exit(9)
            if "raises" in claim:
                raise KeyError("secret-key")
            if "flaky" in claim and os.access(self.folder / "outage", os.F_OK):
                yield Result(id="", status="failed", claim=claim, error=OUTAGE)
                return
            given = request.evidence and request.evidence[0]
            result = (
                make_result(claim, passage=given.text, document=given.id) if given else make_result(claim)
            )
            yield SubClaimJudged(subclaim=result.subclaims[0])
            yield node_log("aggregate", {"verdict": result.verdict})
            yield result
        finally:
            self.active -= 1

    async def sources(self):
        return [SimpleNamespace(name="library")]

    async def require_sources(self, names):
        pass

    async def load_models(self):
        with (self.folder / "loaded").open("a", encoding="utf-8") as loaded:
            print(os.getpid(), file=loaded)

    async def aclose(self):
        pass


if __name__ == "__main__":
    import medverdict.checker
    from medverdict_app.cli import main

    medverdict.checker.ClaimPipeline = ScriptedPipeline
    main()
