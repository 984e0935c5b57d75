"""A short answer asserts what its question asked: "Yes", or "Garlic" to "What cures flu?"."""

import re

from medverdict.agents.extraction.frames import denied
from medverdict.agents.extraction.wording import clause_of, lower_first, pattern
from medverdict.text.questions import restate

_YES_OR_NO = pattern(r"""
    (?:(?:the )?(?:short )?answer(?: is|:) |a: )?
    (?:(?P<yes>yes|(?:absolutely|definitely)(?! not))|no|absolutely not|definitely not|not at all)
    (?:\W*$|[,:;!] | [-–—] |—)
    (?:(?:it|they|you|there) (?:\w+ly )?(?:is|are|does|do|can|cannot|will|should)(?: not)?$)?""")
_LONGEST_QUESTION = 300


def yes_or_no(question: str, answer: str) -> tuple[str | None, bool] | None:
    """What the answer asserts, if that can be told, and whether it says no more. None if it is neither."""
    if not (found := _YES_OR_NO.match(answer)):
        return None
    # To a negative question, "yes" may mean either.
    is_plain = not re.search(r"\b(?:not|or)\b", question) and len(question) <= _LONGEST_QUESTION
    statement = restate(question.rstrip("?. ") + "?") if is_plain else None
    if statement:
        statement = _to_the_asker(statement.rstrip("."))
        statement = statement if found["yes"] else denied(statement)
    return statement, found.end() == len(answer)


def filled_in(question: str, phrase: str) -> str | None:
    """A "what" or "which" question, with a phrase in the place of what it asks for."""
    question = _to_the_asker(question.rstrip("?. "))
    if found := re.fullmatch(r"(?:what|who) (is|are|was|were) (the .+)", question, re.IGNORECASE):
        return f"{found[2]} {found[1]} {lower_first(phrase)}"
    found = re.fullmatch(r"(?:what|who|which \w+) (?!do|did|should|can you)(.+)", question, re.IGNORECASE)
    return f"{phrase} {found[1]}" if found and clause_of(f"It {found[1]}") else None


def _to_the_asker(text: str) -> str:
    return re.sub(r"\b[Mm]y\b", "your", re.sub(r"\bI\b", "you", text.replace("I am", "you are")))
