"""Turns what each unit of a text gave into typed claims and skipped text, with their offsets."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from difflib import SequenceMatcher

from medverdict.agents.extraction.atoms import split_examples
from medverdict.agents.extraction.kinds import claim_type
from medverdict.agents.extraction.readings import Draft, Reading
from medverdict.agents.extraction.wording import clause_of
from medverdict.domain.articles import ExtractedClaim, Place, Skipped, SkipReason
from medverdict.domain.claims import Decomposition, SubClaim
from medverdict.text.grammar_words import AUXILIARIES, PERSONAL_PRONOUNS
from medverdict.text.tokens import expand_contractions
from medverdict.text.verbs import verb_prior

# From a statement to its classified parts, with the opinions still in the logic.
Splitter = Callable[[str], Awaitable[Decomposition]]
_GARBLED = re.compile(r"\b(?:should|can|may|will|would|could) \w+[^e]ed\b")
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
            reasons = sorted((why for _, why in skips), key=lambda why: why in ("personal", "no_statement"))
            skipped.append(_entry(text, place.start, place.end, reasons[0] if reasons else "no_statement"))
    return claims, _joined(text, skipped)


def leave_out(text: str, claim: ExtractedClaim, reason: SkipReason) -> Skipped:
    return _entry(text, claim.start, claim.end, reason).model_copy(update={"claim": claim.claim})


def is_sound(statement: str, split: Decomposition) -> bool:
    """False where a split leaves a fragment: the splitter is made for claims, and prose is looser."""
    parts = [part.text.rstrip(".") for part in split.subclaims]
    loses_condition = re.search(r"\w while ", statement) and not any(" while " in part for part in parts)
    return len(parts) < 2 or (all(map(_is_whole, parts)) and not loses_condition)


def _is_whole(part: str) -> bool:
    clause = clause_of(part)
    if clause is None or _GARBLED.search(part):
        return False
    is_in_relative = clause.verb > clause.start + 1 and clause.words[clause.verb - 1] in PERSONAL_PRONOUNS
    is_noun = clause.verb > clause.start + 3 and verb_prior(clause.words[clause.verb]) < 3
    return not (is_in_relative or (is_noun and clause.words[clause.verb] not in AUXILIARIES))


def _atoms(draft: Draft, split: Decomposition) -> list[tuple[str, bool]]:
    """Each with whether it is an opinion. Parts under an OR or a NOT stay together."""
    terms = split.logic.get("and") if isinstance(split.logic, dict) else None
    is_list = isinstance(terms, list) and all(isinstance(term, str) for term in terms)
    if is_list and draft.type != "attribution" and is_sound(draft.text, split):
        parts = [(_with_citations(part), part.kind == "non_verifiable") for part in split.subclaims]
    else:
        parts = [(draft.text, all(part.kind == "non_verifiable" for part in split.subclaims))]
    if draft.type == "attribution":
        return parts
    return [(atom, is_opinion) for part, is_opinion in parts for atom in split_examples(part)]


def _with_citations(part: SubClaim) -> str:
    cited = [
        _MARKS[scheme] + name for scheme, _, name in (citation.partition(":") for citation in part.citations)
    ]
    return f"{part.text.removesuffix('.')} ({'; '.join(cited)})." if cited else part.text


def _parts_skipped(text: str, place: Place, skips: Sequence[tuple[str, SkipReason]]) -> Iterator[Skipped]:
    """The clauses of a sentence that also gave claims."""
    sentence = text[place.start : place.end]
    for (start, end), reason in {_find(clause, sentence): reason for clause, reason in skips}.items():
        yield _entry(text, place.start + start, place.start + end, reason)


def _find(clause: str, sentence: str) -> tuple[int, int]:
    """Where a clause stands, though its contractions were spelled out and its markup is gone."""
    words = list(re.finditer(r"\w+(?:['’]\w+)?", sentence))
    spelled = [
        (at, piece)
        for at, word in enumerate(words)
        for piece in expand_contractions(word[0]).lower().replace("’", "'").replace("'m", " am").split()
    ]
    matcher = SequenceMatcher(
        None, [piece for _, piece in spelled], re.findall(r"\w+(?:'\w+)?", clause.lower()), autojunk=False
    )
    blocks = [block for block in matcher.get_matching_blocks() if block.size]
    blocks = [block for block in blocks if block.size > 1] or blocks
    if not blocks:
        return 0, len(sentence)
    return words[spelled[blocks[0].a][0]].start(), words[spelled[blocks[-1].a + blocks[-1].size - 1][0]].end()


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
