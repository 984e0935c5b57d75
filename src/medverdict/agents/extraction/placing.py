"""Turns what each unit of a text gave into typed claims and skipped text, with their offsets."""

from collections.abc import Awaitable, Callable, Iterator, Sequence

from medverdict.agents.extraction.kinds import claim_type
from medverdict.agents.extraction.local import Draft, Reading
from medverdict.domain.articles import ExtractedClaim, Place, Skipped, SkipReason
from medverdict.domain.claims import Decomposition, SubClaim

# From a statement to its classified parts, with the opinions still in the logic.
Splitter = Callable[[str], Awaitable[Decomposition]]
_MARKS = {"pmid": "PMID: ", "doi": "doi:"}


async def place_claims(
    text: str, readings: Sequence[Reading], split: Splitter
) -> tuple[list[ExtractedClaim], list[Skipped]]:
    claims: list[ExtractedClaim] = []
    skipped: list[Skipped] = []
    for reading in readings:
        place, before, skips = (
            Place(start=reading.unit.start, end=reading.unit.end),
            len(claims),
            list(reading.skips),
        )
        for draft in reading.drafts:
            for atom, is_opinion in _atoms(draft, await split(draft.text)):
                if is_opinion:
                    skips.append((atom.rstrip("."), "opinion"))
                    continue
                first = draft.prejudgment if atom == draft.text else None
                type_ = draft.type or claim_type(atom)
                claims.append(
                    ExtractedClaim(
                        claim=atom, type=type_, occurrences=[place], prejudgment=first, **place.model_dump()
                    )
                )
        if len(claims) > before:
            skipped += _parts_skipped(text, place, skips)
        else:
            skipped.append(_entry(text, place.start, place.end, skips[-1][1] if skips else "no_statement"))
    return claims, _joined(text, skipped)


def leave_out(text: str, claim: ExtractedClaim, reason: SkipReason) -> Skipped:
    return _entry(text, claim.start, claim.end, reason).model_copy(update={"claim": claim.claim})


def _atoms(draft: Draft, split: Decomposition) -> list[tuple[str, bool]]:
    """Each with whether it is an opinion. Parts under an OR or a NOT are not asserted, so they stay together."""
    terms = split.logic.get("and") if isinstance(split.logic, dict) else None
    is_list = isinstance(terms, list) and all(isinstance(term, str) for term in terms)
    if is_list and draft.type != "attribution":
        return [(_with_citations(part), part.kind == "non_verifiable") for part in split.subclaims]
    return [(draft.text, all(part.kind == "non_verifiable" for part in split.subclaims))]


def _with_citations(part: SubClaim) -> str:
    cited = [
        _MARKS[scheme] + name for scheme, _, name in (citation.partition(":") for citation in part.citations)
    ]
    return f"{part.text.removesuffix('.')} ({'; '.join(cited)})." if cited else part.text


def _parts_skipped(text: str, place: Place, skips: Sequence[tuple[str, SkipReason]]) -> Iterator[Skipped]:
    """The clauses of a sentence that also gave claims. A reworded clause is listed by its sentence."""
    spans = {}
    for words, reason in skips:
        start = text.find(words, place.start, place.end) if words else -1
        spans[(start, start + len(words)) if start >= 0 else (place.start, place.end)] = reason
    return (_entry(text, start, end, reason) for (start, end), reason in spans.items())


def _entry(text: str, start: int, end: int, reason: SkipReason) -> Skipped:
    return Skipped(start=start, end=end, text=text[start:end], reason=reason)


def _joined(text: str, skipped: Sequence[Skipped]) -> list[Skipped]:
    """The sentences of one reference are one entry."""
    joined: list[Skipped] = []
    for entry in skipped:
        last = joined[-1] if joined else None
        if last and entry.reason == last.reason == "reference" and text[last.end : entry.start] == " ":
            joined[-1] = _entry(text, last.start, entry.end, "reference")
        else:
            joined.append(entry)
    return joined
