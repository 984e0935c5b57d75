"""The request for a new run, from an earlier run and a reviewer's changes."""

import asyncio
import importlib
from collections.abc import Mapping

from medverdict.domain.articles import AnyResult, ArticleResult
from medverdict.domain.claims import Decomposition, SubClaim
from medverdict.domain.errors import BadInputError
from medverdict.domain.logic import Logic, ids_in, operator_and_terms, without
from medverdict.domain.requests import MAX_CLAIM_CHARACTERS, CheckRequest, parse_request
from medverdict.domain.results import Result
from medverdict.domain.reviews import Changes
from medverdict.domain.run_requests import RecheckRequest, RunRequest
from medverdict.reports.references import claims_of
from medverdict.reports.wording import sentence
from medverdict.runs.errors import require_finished


async def recheck_request(result: AnyResult, request: RunRequest, changes: Changes) -> RunRequest:
    """An article, or a claim that never got its parts, is asked afresh, with no link to the old run."""
    require_finished(result)
    _require_known(result, changes)
    excluded = list(dict.fromkeys([*request.options.exclude_documents, *changes.exclude_documents]))
    explain = request.options.explain or changes.explain
    options = request.options.model_copy(update={"exclude_documents": excluded, "explain": explain})
    if not (isinstance(result, Result) and isinstance(request, CheckRequest) and result.subclaims):
        return request.model_copy(update={"options": options})
    old = [SubClaim.model_validate(part.model_dump()) for part in result.subclaims]
    texts = {part.id: part.text for part in old}
    reworded = {id_: text for id_, text in changes.reword.items() if text.strip() != texts[id_]}
    parts, claim = Decomposition(subclaims=old, logic=result.logic), request.claim
    if reworded:
        parts = await _with_new_wording(parts, reworded)
        claim = claim_text(parts)
        if len(claim) > MAX_CLAIM_CHARACTERS:
            raise BadInputError(
                f"Together the parts have over {MAX_CLAIM_CHARACTERS:,} characters. Shorten one."
            )
    fields = {**dict(request), "claim": claim, "options": options, "parts": parts, "recheck_of": result.id}
    return RecheckRequest.model_validate(fields)


def claim_text(parts: Decomposition) -> str:
    """The parts and their logic in words, so that the verdict stands under what was really checked."""
    texts = {part.id: part.text for part in parts.subclaims}

    def clause(term: Logic, nested: bool) -> str:
        if isinstance(term, str):
            return f"“{texts[term].rstrip('.')}”"
        operator, terms = operator_and_terms(term)
        lead = {"and": "both", "or": "either", "not": "it is false that"}[operator]
        words = f"{lead} {f' {operator} '.join(clause(inner, True) for inner in terms)}"
        return f"({words})" if nested else words[0].upper() + words[1:]

    logic = parts.logic
    in_logic = ids_in(logic) if logic else []
    terms = logic["and"] if isinstance(logic, dict) and "and" in logic else [logic] if logic else []
    terms = [*terms, *(id_ for id_ in texts if id_ not in in_logic)]
    return " ".join(sentence(texts[term] if isinstance(term, str) else clause(term, False)) for term in terms)


def _require_known(result: AnyResult, changes: Changes) -> None:
    if isinstance(result, ArticleResult) and changes.reword:
        raise BadInputError("An article has no parts. To reword a claim, re-check that claim's own run.")
    parts = {part.id for claim in claims_of(result) for part in claim.subclaims}
    documents = {id_ for claim in claims_of(result) for id_ in claim.documents}
    for what, asked, known in (
        ("part", changes.reword, parts),
        ("study", changes.exclude_documents, documents),
    ):
        if unknown := [id_ for id_ in asked if id_ not in known]:
            raise BadInputError(f"Run {result.id} has no {what} with the id {unknown[0][:80]!r}.")


async def _with_new_wording(old: Decomposition, reworded: Mapping[str, str]) -> Decomposition:
    """New wording is split like any claim: "A and B", judged whole, could be Supported on A alone."""
    parts: list[SubClaim] = []
    terms: dict[str, Logic] = {}
    for part in old.subclaims:
        new = await _read(part, reworded[part.id]) if part.id in reworded else None
        pieces = new.subclaims if new else [part]
        ids: dict[str, Logic] = {piece.id: f"s{place}" for place, piece in enumerate(pieces, len(parts) + 1)}
        parts += [piece.model_copy(update={"id": ids[piece.id]}) for piece in pieces]
        terms[part.id] = _substituted(new.logic if new and new.logic else pieces[0].id, ids)
    in_logic = ids_in(old.logic) if old.logic else []
    # An opinion was outside the logic, and may have been reworded as a statement of fact.
    conjuncts = [_substituted(old.logic, terms)] if old.logic else []
    conjuncts += [terms[id_] for id_ in terms if id_ in reworded and id_ not in in_logic]
    opinions = {part.id for part in parts if part.kind == "non_verifiable"}
    return Decomposition(subclaims=parts, logic=without(_joined("and", conjuncts), opinions))


async def _read(old: SubClaim, text: str) -> Decomposition:
    """By the rules alone, since the process that takes the request may hold no models."""
    await asyncio.to_thread(importlib.import_module, "medverdict.agents.decomposition")
    from medverdict.agents.decomposition.classifier import LocalClassifier
    from medverdict.agents.decomposition.decomposer import LocalDecomposer
    from medverdict.text.language import require_english

    try:
        text = parse_request({"claim": text}).claim
        await asyncio.to_thread(require_english, text)
    except BadInputError as error:
        raise BadInputError(f"Part {old.id}: {error}", code=error.code) from None
    new = await LocalDecomposer(None).decompose(text)
    kinds = await LocalClassifier().classify([part.text for part in new.subclaims])
    for part, found in zip(new.subclaims, kinds, strict=True):
        part.citations = part.citations or old.citations
        if part.kind == "verifiable":
            part.kind, part.note = found.kind, found.note
    return new


def _substituted(logic: Logic, terms: Mapping[str, Logic]) -> Logic:
    if isinstance(logic, str):
        return terms[logic]
    operator, inner = operator_and_terms(logic)
    found = [_substituted(term, terms) for term in inner]
    return {"not": found[0]} if operator == "not" else _joined(operator, found)


def _joined(operator: str, terms: list[Logic]) -> Logic:
    nested = (term[operator] if isinstance(term, dict) and operator in term else [term] for term in terms)
    return {operator: [inner for group in nested for inner in group]}
