"""Replaces "it", "they" and "the drug" with what the clause before was about."""

import re
from collections.abc import Sequence

from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause, parse
from medverdict.text.terms import word_set
from medverdict.text.tokens import lowered, mid_sentence

_STAND_INS = word_set("""
    drug medicine medication pill tablet treatment therapy vaccine shot jab supplement herb remedy compound
    agent substance product extract hormone protein gene enzyme virus procedure
""")
_PEOPLE = word_set("i we you he she people patients adults children women men doctors")
_EMPTY_IT = re.compile(r"it (?:\w+ )?(?:is|was|seems|appears|be|takes) (?:\w+ ){0,3}?(?:that|whether|if)\b")
_EMPTY_IT_TO = re.compile(r"it (?:is|was) (?:not )?(?:\w+ )(?:for \w+ )?to\b")


def resolve(tokens: Sequence[str], previous: Clause | None) -> list[str]:
    """A clause with its pronouns replaced, where `previous` has something that they can stand for."""
    tokens = list(tokens)
    if previous is None or not tokens:
        return tokens
    words = lowered(tokens)
    first = verbs.skip_adverbs(words, 0)
    opens_with_verb = first < len(words) - 1 and classes.is_third_person(words[first])
    if (
        opens_with_verb
        and verbs.verb_prior(words[first]) > 3
        and verbs.find_verb(words[first:], 4) is None
        and (verbs.takes_object(words, first) or words[first] in grammar.AUXILIARIES)
    ):
        return [*previous.subject, words[0], *tokens[1:]]
    clause = parse(tokens)
    if clause is None:
        return tokens
    subject = words[clause.start : clause.end]
    if subject[0] in ("its", "their") and previous.plural == (subject[0] == "their"):
        owner = previous.subject
        owned = [*owner[:-1], owner[-1] + ("'" if owner[-1].endswith("s") else "'s")]
        return [*tokens[: clause.start], *owned, *tokens[clause.start + 1 :]]
    if _refers_back(clause):
        antecedent = _antecedent(previous, subject)
        # The setting of "In mice, X works. It also ..." holds for both.
        inherits = antecedent and not clause.start and previous.words[0] in ("in", "among")
        opening = previous.tokens[: previous.start] if inherits else tokens[: clause.start]
        return [*opening, *(antecedent or clause.subject), *tokens[clause.end :]]
    if words[clause.complement :] in (["it"], ["them"]) and (thing := plain_object(previous)):
        return [*tokens[:-1], *thing]
    return tokens


def plain_object(clause: Clause) -> list[str]:
    """The noun phrase after the verb, without what modifies it."""
    start = clause.complement
    if clause.words[start : start + 1] and clause.words[start] in grammar.PREPOSITIONS:
        start += 1
    end = start
    stops = (grammar.PREPOSITIONS - {"of"}) | grammar.COORDINATORS | grammar.RELATIVES | {","}
    while end < len(clause.words) and clause.words[end] not in stops:
        end += 1
    return clause.tokens[start:end]


def _refers_back(clause: Clause) -> bool:
    subject = clause.words[clause.start : clause.end]
    if subject == ["it"]:
        text = " ".join(clause.words[clause.start :])
        passive = clause.complement > clause.verb + 1 or "likely" in clause.words
        return not (_EMPTY_IT.match(text) or (_EMPTY_IT_TO.match(text) and not passive))
    if subject in (["they"], ["both"]):
        return True
    pointer = len(subject) == 2 and subject[0] in ("the", "this", "these", "that", "both")
    return pointer and subject[1].removesuffix("s") in _STAND_INS


def _antecedent(previous: Clause, pronoun: Sequence[str]) -> list[str] | None:
    plural = pronoun[0] in ("they", "both") or classes.is_plural(pronoun[-1])
    subject = previous.words[previous.start : previous.end]
    if subject[0] in ("it", "they", "there", "this", "no"):
        return None
    is_person = verbs.head_noun(subject) in _PEOPLE or subject[0] == "my"
    if subject[0] == "neither" and plural and "nor" in subject:
        return ["and" if token == "nor" else token for token in previous.subject[1:]]
    if previous.plural == plural and (not is_person or list(pronoun) == ["they"]):
        return mid_sentence(previous.subject)
    thing = plain_object(previous)
    if is_person and thing and verbs.is_plural_phrase(lowered(thing)) == plural:
        return thing
    return None
