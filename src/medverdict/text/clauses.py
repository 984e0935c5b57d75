"""A clause's subject, verb and complement, and the places where one clause ends and another starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.tokens import lowered

# Weakest bond first.
_JOINERS = (
    (";",),
    (",", "but"),
    ("but",),
    (",", "whereas"),
    ("whereas",),
    (",", "while"),
    ("while",),
    (",", "yet"),
    (",", "although"),
    ("although",),
    (",", "though"),
    (",", "and"),
    (",", "or"),
    ("or",),
    ("and",),
    (",",),
)
_OPENS_SUBCLAUSE = grammar.RELATIVES | grammar.SUBORDINATORS


@dataclass(frozen=True)
class Clause:
    """`tokens[:start]` is an opening phrase such as "In adults,"; the subject runs from there to `end`."""

    tokens: list[str]
    words: list[str]
    start: int
    end: int
    verb: int
    complement: int

    @property
    def subject(self) -> list[str]:
        return self.tokens[self.start : self.end]

    @property
    def plural(self) -> bool:
        verb = self.words[self.verb]
        if verb in ("is", "was") or classes.is_third_person(verb):
            return False
        if verb in ("are", "were") or (verb not in grammar.MODALS and classes.is_base_verb(verb)):
            return True
        subject = self.words[self.start : self.end]
        return "and" in subject or verbs.is_plural_phrase(subject)


class Boundary(NamedTuple):
    left: list[str]
    joiner: tuple[str, ...]
    right: list[str]


def opening_length(words: Sequence[str]) -> int:
    """The length of an opening "In adults," or "Topic:", or zero."""
    if ":" in words and verbs.find_verb(words[: words.index(":")]) is None:
        return words.index(":") + 1
    if "," in words and (
        words[0] in grammar.PREPOSITIONS | grammar.SUBORDINATORS | {"compared", "according"}
        or (words[1:2] == [","] and classes.is_adverb(words[0]))
    ):
        comma = words.index(",")
        if words[0] in grammar.SUBORDINATORS or verbs.find_verb(words[:comma], at_least=2.5) is None:
            return comma + 1 if words[:2] != ["as", "many"] else 0
    return 0


def parse(tokens: Sequence[str]) -> Clause | None:
    """None where no verb is found."""
    words = lowered(tokens)
    start = opening_length(words)
    found = verbs.find_verb(words[start:]) or verbs.find_verb(words[start:], at_least=0)
    if found is None:
        return None
    verb = start + found
    end = start + verbs.back_over_adverbs(words[start:], found)
    return Clause(list(tokens), words, start, end, verb, verbs.verb_group_end(words, verb))


def has_subclause(words: Sequence[str]) -> bool:
    return any(word in _OPENS_SUBCLAUSE for word in words)


def find_boundary(tokens: Sequence[str]) -> Boundary | None:
    """The loosest join between two clauses that each have a subject and a verb."""
    words = lowered(tokens)
    for at, joiner in _joins(words):
        after = at + len(joiner)
        left = parse(tokens[:at])
        if left is None or not _has_clear_verb(left, firm=True):
            continue
        # "X works if A and B hold": the second clause may belong to the condition.
        firm = joiner[0] == ";" or (len(joiner) == 2 and joiner[1] != "or") or joiner == ("whereas",)
        if has_subclause(words[left.start : at]) and not firm:
            continue
        if ({"between", "either"}.intersection(words[left.verb : at]) and not firm) or left.words[
            left.start
        ] == "as":
            continue
        if (
            left.complement == at
            and joiner[-1] in ("and", "or", ",")
            and not firm
            and classes.verb_lemma(words[at - 1]) not in grammar.INTRANSITIVE_VERBS
        ):
            continue
        if joiner == ("while",) and not _is_contrast(left, parse(tokens[after:])):
            continue
        if _starts_clause(tokens[after:], firm):
            return Boundary(list(tokens[:at]), joiner, list(tokens[after:]))
    return None


def _joins(words: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    for joiner in _JOINERS:
        for at in range(2, len(words) - len(joiner) - 1):
            if tuple(words[at : at + len(joiner)]) == joiner and words[at - 1] != ",":
                yield at, joiner


def _is_contrast(left: Clause, right: Clause | None) -> bool:
    """A bare "while" sets like against like. Otherwise it says when, and limits the first clause."""
    if right is None or right.words[right.start] in grammar.PERSONAL_PRONOUNS:
        return False
    alike = (left.words[left.verb] in grammar.BE) == (right.words[right.verb] in grammar.BE)
    lasting = right.words[right.verb] in ("remain", "remains", "stay", "stays", "last", "lasts")
    return alike and not lasting and right.complement < len(right.words)


def _starts_clause(tokens: Sequence[str], firm: bool) -> bool:
    tokens = list(tokens)
    while len(tokens) > 2 and (tokens[0] == "," or tokens[0] in grammar.LINKING_ADVERBS):
        tokens = tokens[1:]
    if tokens[0] in ("so", "neither") and tokens[1] in grammar.AUXILIARIES:
        return len(tokens) > 2
    clause = parse(tokens)
    if clause is None or (clause.start and not firm):
        return False
    subject = clause.words[clause.start : clause.end]
    first = clause.words[verbs.skip_adverbs(clause.words[: clause.verb], clause.start)]
    if all(map(classes.is_adverb, subject)) or first in grammar.AUXILIARIES | grammar.PREPOSITIONS:
        return False
    if first in _OPENS_SUBCLAUSE or first in grammar.COORDINATORS or "," in subject or first == "including":
        return False
    if (
        len(subject) > 1
        and verbs.verb_prior(first) > 3
        and not classes.is_gerund(first)
        and (verbs.verb_prior(first) >= verbs.SURE or classes.is_third_person(first))
    ):
        return False
    if classes.is_third_person(first) and verbs.verb_prior(first) > 3:
        return False
    if (
        (first in ("not", "more", "most") and not firm)
        or first == "not"
        or (has_subclause(subject[1:]) and not firm)
    ):
        return False
    if {"before", "after", "than"}.intersection(subject) and not firm:
        return False
    if ({"but", "or", "nor"}.intersection(subject) and subject[0] not in ("either", "neither")) or subject[
        -1
    ] == "and":
        return False
    # In "conditions like gout and diabetes are common", the verb shows that the subject starts earlier.
    present = clause.words[clause.verb] not in grammar.MODALS and not classes.is_past(
        clause.words[clause.verb]
    )
    if present and clause.plural and "and" not in subject and not verbs.is_plural_phrase(subject):
        return False
    if "and" in subject and not (firm and clause.plural):
        return False
    return _has_clear_verb(clause, firm=firm)


def _has_clear_verb(clause: Clause, *, firm: bool) -> bool:
    """False for the nouns in "and mood changes". `firm` is a join such as ", but"."""
    words, verb = clause.words[clause.start :], clause.verb - clause.start
    if all(map(classes.is_adverb, words[:verb])):
        return False
    score = verbs.finite_score(words, verb)
    has_object = verbs.takes_object(words, verb)
    if (
        classes.is_past(words[verb])
        and words[verb] not in grammar.AUXILIARIES
        and not classes.is_base_verb(words[verb])
    ):
        return has_object and score >= 2.5
    intransitive = classes.verb_lemma(words[verb]) in grammar.INTRANSITIVE_VERBS
    return (
        score >= 4.5 or (score >= 1.5 and has_object) or (firm and score >= 3 and (intransitive or verb < 3))
    )
