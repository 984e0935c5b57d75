"""Three-valued (Kleene) logic over sub-claim ids."""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

# A sub-claim id, {"and": [terms]}, {"or": [terms]} or {"not": term}.
Logic: TypeAlias = str | dict[str, Any]
# None is "unknown".
Truth: TypeAlias = bool | None


def operator_and_terms(logic: dict[str, Any]) -> tuple[str, list[Logic]]:
    ((operator, operand),) = logic.items()
    return operator, [operand] if operator == "not" else list(operand)


def evaluate(logic: Logic, values: Mapping[str, Truth]) -> Truth:
    """The value of a formula. An id that is missing from `values` is unknown."""
    if isinstance(logic, str):
        return values.get(logic)
    operator, terms = operator_and_terms(logic)
    found = [evaluate(term, values) for term in terms]
    if operator == "not":
        return None if found[0] is None else not found[0]
    decisive = operator == "or"
    if decisive in found:
        return decisive
    return None if None in found else not decisive


def denials(logic: Logic, denied: bool = False) -> dict[str, bool]:
    """For each part, whether it stands under an odd number of NOTs."""
    if isinstance(logic, str):
        return {logic: denied}
    operator, terms = operator_and_terms(logic)
    inner = denied != (operator == "not")
    return {id_: value for term in terms for id_, value in denials(term, inner).items()}


def ids_in(logic: Logic) -> list[str]:
    return list(denials(logic))


def without(logic: Logic, dropped: Collection[str]) -> Logic | None:
    """The formula with some ids taken out, or None if nothing is left."""
    if isinstance(logic, str):
        return None if logic in dropped else logic
    operator, terms = operator_and_terms(logic)
    kept = [term for term in (without(term, dropped) for term in terms) if term is not None]
    if not kept:
        return None
    if operator == "not":
        return {"not": kept[0]}
    return kept[0] if len(kept) == 1 else {operator: kept}


def deciding_ids(logic: Logic, values: Mapping[str, Truth]) -> list[str]:
    """The parts that give the formula its value."""
    if isinstance(logic, str):
        return [logic]
    operator, terms = operator_and_terms(logic)
    if operator != "not":
        value = evaluate(logic, values)
        terms = [term for term in terms if evaluate(term, values) is value]
    return [id_ for term in terms for id_ in deciding_ids(term, values)]


def chances(logic: Logic, parts: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    """The chances that a formula is (true, false), from those of its parts taken as independent."""
    if isinstance(logic, str):
        return parts.get(logic, (0.0, 0.0))
    operator, terms = operator_and_terms(logic)
    found = [chances(term, parts) for term in terms]
    if operator == "not":
        return found[0][1], found[0][0]
    if operator == "or":
        found = [(false, true) for true, false in found]
    all_true = none_false = 1.0
    for true, false in found:
        all_true *= true
        none_false *= 1 - false
    return (all_true, 1 - none_false) if operator == "and" else (1 - none_false, all_true)
