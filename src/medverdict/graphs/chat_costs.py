"""A rough forecast of what checking one claim asks of chat models."""

from medverdict.domain.usage import Usage
from medverdict.graphs.parts import Parts
from medverdict.settings.llm import Role

# Of one usual call: the tokens read, and those written.
_CALL: dict[Role, tuple[int, int]] = {
    "decomposer": (620, 60),
    "classifier": (330, 30),
    "source_selector": (300, 15),
    "query_writer": (330, 40),
    "reader": (1900, 300),
    "judge": (400, 10),
    "explainer": (500, 70),
}
_USUAL_CANDIDATES = 20


def expected_usage(parts: Parts, *, given_documents: int | None = None) -> Usage:
    """Of a claim with one part and no retry. `given_documents` is None where the claim is searched for."""
    settings = parts.settings
    refinement, most = settings.evaluation.refinement, settings.retrieval.hybrid.rerank_top_k
    studies = min(most, given_documents or most)
    per_study = 1
    if refinement.strategy in ("wordr", "wordcand"):
        per_study += min(_USUAL_CANDIDATES, refinement.max_candidates) + refinement.iterations
    elif refinement.strategy != "direct":
        per_study += 2 * refinement.iterations
    searched = int(given_documents is None)
    calls: dict[Role, int] = {
        "source_selector": searched,
        "query_writer": searched,
        "reader": (studies + 3) // 4,
        "judge": studies * per_study * settings.evaluation.chat_judges,
    }
    total = Usage()
    for role, (read, written) in _CALL.items():
        if (chat := parts.chat(role)) and (count := calls.get(role, 1)):
            total += chat.priced(count, count * read, count * written)
    return total
