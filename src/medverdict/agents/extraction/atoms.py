"""Takes a sentence apart where each piece is still asserted. A condition or a cause keeps its clause."""

import re
from collections.abc import Iterator

from medverdict.agents.extraction.advice import is_command
from medverdict.agents.extraction.wording import (
    clause_of,
    pattern,
)
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import find_boundary, opening_length
from medverdict.text.tokens import join, lowered, tokenize

CONDITIONAL = pattern(
    r"(?:even |only )?(?:if|unless|when|whenever|once|as long as|provided|until|in cases where)\b"
)
_CONCESSION = pattern(r"(?:although|though|even though|while|whereas|because|since|given that) (?!\w+ing\b)")
_ANYWHERE = pattern(r"; |(?<=\w): | [–—] |—|, (?:but|yet|however,?) ")
_LOOSE = pattern(r"""
    , (?:and )?(?:so(?! that| much| far)|as(?! well| long| soon| much| many| if)|since|because|given that
    |whereas|while|although|though|and
    |(?:which means|meaning|suggesting|indicating|finding)(?: that)?) | (?:and
    |but) (?=(?:they|I|we|he|she|your doctor|(?:doctors|experts|researchers|scientists) sa(?:y|id)) )""")
# What follows these is not asserted, so no piece of it may be taken out.
UNASSERTED = pattern(r"""
    \b(?:if|unless|whether|myth|no (?:\w+ )?(?:evidence|proof|study|studies|data)|not true|claims? that
    |believe|doubt\w*|unclear)\b""")
_EXAMPLES = pattern(r"(?P<head>.+?,? (?:such as|including|like(?<=s like))) (?P<items>[^;:]+)")


def split_clauses(text: str) -> list[str]:
    """Two clauses that are each asserted, or else the text alone."""
    if (opening := _CONCESSION.match(text)) and (pair := _split_at(re.compile(", "), text[opening.end() :])):
        return pair
    if pair := _split_at(_ANYWHERE, text):
        is_conditional = CONDITIONAL.match(text) and not text[len(pair[0]) :].startswith(";")
        return [text] if is_conditional and not CONDITIONAL.match(pair[1]) else _sharing_opening(*pair)
    if CONDITIONAL.match(text):
        return [text]
    first, _, rest = text.partition(", ")
    if re.match(r"(?:do not|never) ", first, re.IGNORECASE) and is_command(rest) and not rest.endswith("ing"):
        return [first, rest]
    # The claim splitter would carry "was" over to the second verb.
    if born := re.fullmatch(r"(.{1,60}?) (was born .+?),? and ((?:\w+ly )?\w+ed .+)", text):
        return [f"{born[1]} {born[2]}", f"{born[1]} {born[3]}"]
    if pair := _split_at(_LOOSE, text):
        return _sharing_opening(*pair)
    boundary = find_boundary(tokenize(text))
    if not boundary or boundary.joiner[-1] in ("or", ",") or boundary.joiner == ("while",):
        return [text]
    left, right = join(boundary.left), join(boundary.right)
    return (
        _sharing_opening(left, right)
        if clause_of(right, sure=True) and not UNASSERTED.search(left)
        else [text]
    )


def stated_cause(text: str) -> str | None:
    """The B of "A because B". The whole stays a claim as well, since both halves may be true and it false."""
    effect, _, cause = text.partition(" because ")
    hedged = (
        UNASSERTED.search(effect)
        or CONDITIONAL.match(effect)
        or re.search(r"\b(?:not|just)$|\b(?:may|might|could)\b", effect)
    )
    return cause if not hedged and clause_of(cause) else None


def split_examples(text: str) -> list[str]:
    """ "X causes harms such as A, B and C" names each harm on its own."""
    found = _EXAMPLES.fullmatch(text.removesuffix("."))
    if (
        not found
        or not clause_of(found["head"])
        or grammar.NEGATIONS.intersection(found["head"].lower().split())
    ):
        return [text]
    tokens = tokenize(found["items"])
    words = lowered(tokens)
    last = max((at for at, word in enumerate(words) if word in ("and", "or")), default=0)
    if (
        not last
        or "," in words[last:]
        or any(word in grammar.AUXILIARIES | grammar.RELATIVES for word in words)
    ):
        return [text]
    items = [
        item
        for item in join([*tokens[:last], ",", *tokens[last + 1 :]]).replace(",,", ",").split(", ")
        if item
    ]
    closing = set(words[last + 1 :])
    shares_words = len(items) == 2 and len(items[0].split()) != len(items[1].split())
    if (
        shares_words
        or closing & (grammar.PREPOSITIONS - {"of"})
        or any(len(item.split()) > 6 or item.count("(") != item.count(")") for item in items)
        or any(classes.is_adjective(item.split()[-1]) for item in items[:-1])
    ):
        return [text]
    return [
        f"{found['head']} {item}." for item in items if not re.match(r"(?:other|more|worse|so on|etc)", item)
    ]


def top_level(separator: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Matches outside brackets and quotation marks."""
    for found in separator.finditer(text):
        before = text[: found.start()]
        is_open = before.count("(") > before.count(")") or before.count("“") > before.count("”")
        if not is_open and not before.count('"') % 2:
            yield found


def _split_at(separator: re.Pattern[str], text: str) -> list[str] | None:
    for found in top_level(separator, text):
        left, right = text[: found.start()], text[found.end() :]
        is_firm = found[0].strip(", ") in (";", "but", "yet", "however")
        if UNASSERTED.search(left) and not is_firm:
            return None
        if _is_statement(left) and _is_statement(right) and not _ends_a_list(found[0], left, right):
            return [left, right]
    return None


def _is_statement(text: str) -> bool:
    if is_command(text) or re.match(r"\w+s sa(?:y|id) that ", text):
        return True
    clause = clause_of(text)
    if clause is None:
        return False
    # In "Jones, who led the trial", the only verb is the relative clause's.
    if re.match(r"[^,]+, (?:who|which) ", text) and not clause_of(text, sure=True):
        return False
    first, subject = clause.words[clause.start], clause.words[clause.start : clause.end]
    opens_with_verb = verbs.verb_prior(first) > 3 and (
        classes.is_third_person(first) or classes.is_past(first)
    )
    is_phrase = first in grammar.PREPOSITIONS | grammar.RELATIVES - {"that"} | {
        "including",
        "such",
        "especially",
    }
    return not (is_phrase or (opens_with_verb and len(subject) > 1) or classes.is_adverb(first)) or first in (
        "even",
        "only",
    )


def _ends_a_list(separator: str, left: str, right: str) -> bool:
    """In "it causes A, B, and mood changes in adults", the last item only looks like a clause."""
    clause = clause_of(right)
    if (
        separator != ", and "
        or clause is None
        or clause.words[0] in grammar.PERSONAL_PRONOUNS | {"there", "this"}
    ):
        return False
    is_sure = verbs.finite_score(clause.words, clause.verb) >= 5 and not grammar.RELATIVES.intersection(
        clause.subject
    )
    return not is_sure or bool(re.search(r", (?:\S+ ){0,2}\S+$", left)) or left.count(", ") > 1


def _sharing_opening(left: str, right: str) -> list[str]:
    """The "In mice," of the first clause holds for the second."""
    tokens = tokenize(left)
    length = opening_length(lowered(tokens)) * (
        not re.match(r"for (?:years|decades|now)\b", left, re.IGNORECASE)
    )
    if (
        length
        and tokens[0].lower() in ("in", "among", "for", "at", "during", "after")
        and not opening_length(lowered(tokenize(right)))
    ):
        return [left, f"{join(tokens[:length])}, {right}"]
    return [left, right]
