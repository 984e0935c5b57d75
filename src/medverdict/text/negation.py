"""The opposite of a statement."""

import re

from medverdict.text import grammar_words as grammar
from medverdict.text.clauses import parse
from medverdict.text.terms import word_set
from medverdict.text.tokens import as_sentence, expand_contractions, join, mid_sentence, tokenize
from medverdict.text.word_classes import (
    is_base_verb,
    is_participle,
    is_past,
    is_third_person,
    past_tense,
    third_person,
    verb_lemma,
)

# "Some drugs do not work" is not the opposite of "some drugs work".
_WIDE_SCOPE = word_set("""
    some all every each most many few only any no none neither nor either both always sometimes often never
    may might must and or but
""")


def negate(statement: str) -> str:
    """ "X lowers A" gives "X does not lower A", and the reverse."""
    tokens = tokenize(expand_contractions(statement).rstrip(". "))
    clause = parse(tokens)
    if clause and _WIDE_SCOPE.isdisjoint(clause.words):
        verb, after = clause.words[clause.verb], tokens[clause.verb + 1 :]
        if predicate := _negated_predicate(verb, after):
            return as_sentence(join([*tokens[: clause.verb], *predicate]))
    return as_sentence(f"It is not true that {join(mid_sentence(tokens))}")


def _negated_predicate(verb: str, after: list[str]) -> list[str] | None:
    if verb == "cannot":
        return ["can", *after]
    if after[:1] == ["not"]:
        if verb not in grammar.DO or not after[1:] or not is_base_verb(after[1]):
            return [verb, *after[1:]]
        inflect = {"does": third_person, "did": past_tense}.get(verb, str)
        return [inflect(after[1]), *after[2:]]
    if verb == "can":
        return ["cannot", *after]
    is_perfect = verb in grammar.HAVE and any(word == "been" or is_participle(word) for word in after[:1])
    if verb in grammar.BE | grammar.MODALS or is_perfect:
        return [verb, "not", *after]
    if (base := verb_lemma(verb)) is None or re.search(r"ing$", verb.removeprefix(base)):
        return None
    return ["does" if is_third_person(verb) else "did" if is_past(verb) else "do", "not", base, *after]
