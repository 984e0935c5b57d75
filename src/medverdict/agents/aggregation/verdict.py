"""The verdict on a whole claim, from the verdicts on its parts."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from medverdict.domain import logic as kleene
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.logic import Logic, Truth
from medverdict.domain.results import Certainty, Label, Status, SubClaimResult, Verdict

_TRUTH: dict[Label, Truth] = {"supported": True, "refuted": False, "not_enough_information": None}
_LABEL = {truth: label for label, truth in _TRUTH.items()}
_HEADLINE = {True: "Supported", False: "Refuted", None: "Not enough information"}


class Outcome(NamedTuple):
    status: Status
    verdict: Verdict | None
    error: ErrorInfo | None


def aggregate_parts(logic: Logic | None, parts: Sequence[SubClaimResult]) -> Outcome:
    if logic is None or not any(part.kind == "verifiable" for part in parts):
        return Outcome("completed", _nothing_to_verify(parts), None)
    by_id = {part.id: part for part in parts}
    values = {part.id: _TRUTH[part.verdict.label] for part in parts if part.verdict}
    value = kleene.evaluate(logic, values)
    errors = [part.error for part in parts if part.error]
    # An outage never becomes Not Enough Information.
    if errors and value is None:
        return Outcome("failed", None, errors[0])

    true, false = kleene.chances(
        logic,
        {
            part.id: (part.verdict.probabilities["supported"], part.verdict.probabilities["refuted"])
            for part in parts
            if part.verdict
        },
    )
    chances = {_LABEL[True]: true, _LABEL[False]: false, _LABEL[None]: max(0.0, 1 - true - false)}
    deciding = [by_id[id_] for id_ in dict.fromkeys(kleene.deciding_ids(logic, values))]
    verdicts = [part.verdict for part in deciding if part.verdict]
    rated = _certainty_from(logic, by_id, values) if value is not None else None
    verdict = Verdict(
        label=_LABEL[value],
        confidence=round(chances[_LABEL[value]], 4),
        certainty=rated.certainty if rated else None,
        certainty_reasons=rated.certainty_reasons if rated else [],
        reason=None if value is not None else verdicts[0].reason if verdicts else "nothing_to_verify",
        explanation=_explain(logic, value, deciding),
        probabilities={label: round(chance, 4) for label, chance in chances.items()},
    )
    errors += [search.error for part in parts for search in part.searches if search.error]
    return Outcome("partial", verdict, errors[0]) if errors else Outcome("completed", verdict, None)


def _nothing_to_verify(parts: Sequence[SubClaimResult]) -> Verdict:
    notes = dict.fromkeys(part.note for part in parts if part.note)
    return Verdict(
        label="not_enough_information",
        confidence=1.0,
        reason="nothing_to_verify",
        explanation=" ".join(["There is no health claim here to check.", *notes]),
        probabilities={"supported": 0.0, "refuted": 0.0, "not_enough_information": 1.0},
    )


def _certainty_from(
    logic: Logic, parts: dict[str, SubClaimResult], values: dict[str, Truth]
) -> Verdict | None:
    """The weakest part where all are needed, the best where one is enough."""
    if isinstance(logic, str):
        return parts[logic].verdict
    operator, terms = kleene.operator_and_terms(logic)
    value = kleene.evaluate(logic, values)
    deciding = [term for term in terms if operator == "not" or kleene.evaluate(term, values) is value]
    found = [verdict for term in deciding if (verdict := _certainty_from(term, parts, values))]
    best_first = [*get_args(Certainty), None]
    pick = min if value is (operator == "or") else max
    return pick(found, key=lambda verdict: best_first.index(verdict.certainty))


def _explain(logic: Logic, value: Truth, deciding: list[SubClaimResult]) -> str:
    if isinstance(logic, str) and deciding[0].verdict:
        return deciding[0].verdict.explanation
    denied = kleene.denials(logic)
    sentences = [f"{_HEADLINE[value]}."]
    for part in deciding:
        why = part.verdict.explanation if part.verdict else f"Not checked. {part.note or ''}".strip()
        which = ", which the claim denies" if denied[part.id] else ""
        sentences.append(f'"{part.text.rstrip(".")}"{which}: {why[0].lower()}{why[1:]}')
    return " ".join(sentences)
