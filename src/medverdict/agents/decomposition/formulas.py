"""Logic as a chat model writes it."""

import ast
from collections.abc import Mapping
from itertools import product

from medverdict.domain.logic import Logic, evaluate, ids_in, operator_and_terms
from medverdict.models.chat.errors import RejectedError

_LONGEST = 400


def read_formula(text: str) -> Logic:
    """ "s1 AND NOT (s2 OR s3)" has the grammar of a Python expression. It is parsed, and never run."""
    try:
        return _logic(ast.parse(text.strip().lower()[:_LONGEST], mode="eval").body)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise RejectedError("logic must join the parts' ids with AND, OR, NOT and brackets") from None


def _logic(node: ast.expr) -> Logic:
    match node:
        case ast.Name(id=name):
            return name
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return {"not": _logic(operand)}
        case ast.BoolOp(op=operator, values=values):
            return {"and" if isinstance(operator, ast.And) else "or": list(map(_logic, values))}
    raise ValueError(type(node).__name__)


def substituted(logic: Logic, replacements: Mapping[str, Logic]) -> Logic:
    """With no double NOT, and no AND directly inside an AND."""
    if isinstance(logic, str):
        return replacements.get(logic, logic)
    operator, terms = operator_and_terms(logic)
    flat: list[Logic] = []
    for term in (substituted(term, replacements) for term in terms):
        if isinstance(term, dict) and operator in term:
            if operator == "not":
                return operator_and_terms(term)[1][0]
            flat += term[operator]
        else:
            flat.append(term)
    return {operator: flat[0] if operator == "not" else flat}


def equivalent(first: Logic, second: Logic) -> bool:
    ids = ids_in(first)
    rows = (dict(zip(ids, values, strict=True)) for values in product((True, False), repeat=len(ids)))
    return set(ids) == set(ids_in(second)) and all(
        evaluate(first, row) == evaluate(second, row) for row in rows
    )
