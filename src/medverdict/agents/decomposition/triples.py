"""A statement's subject, relation, object and search query."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from medverdict.agents.decomposition.modifiers import setting_start
from medverdict.agents.decomposition.split_words import CARRIERS, PEOPLE
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause, parse
from medverdict.text.synonyms import concepts
from medverdict.text.tokens import join, mid_sentence, tokenize

_LINK = re.compile(
    r"there (?:is|are) (?P<relation>(?:\w+ ){0,3}?(?:association|link|relationship|relation|correlation"
    r"|connection)s?)"
    r" between (?P<subject>.+?) and (?P<object>.+)",
    re.IGNORECASE,
)
# "The rate of Y is higher with X than with placebo" is about what X does to Y.
_ARMS = re.compile(
    r"(?P<object>.+?) (?P<relation>(?:is|are|was|were) (?:not )?(?:\w+ly )?(?:(?:more|less) \w+|\w+er"
    r"|the same|similar)"
    r" (?:with|on|after)) (?P<subject>.+?) (?:than|as|compared) (?:(?:with|on|after|to) )?(?P<other>.+)"
)
_CONTROL = re.compile(r"(?:a |the )?(?:placebo|control|no |usual care|sham)")
_OUTCOME_OF = re.compile(
    r"^(?:(?:the|a|an|your) )?(?:\w+ )?(?:risk|rate|chance|odds|likelihood|incidence|number)s? (?:of|for) ",
    re.IGNORECASE,
)
_AMOUNT_OF = re.compile(r"^(?:the|a|an|my|your|less|fewer|more) (?!than)", re.IGNORECASE)
_TAKING = re.compile(
    rf"^(?:(?:{'|'.join(sorted(PEOPLE))}) (?:who (?:take|took|use|eat|drink|receive)|on|given|treated with) "
    r"|(?:\w+ (?=taking))?(?:taking|drinking(?! water)|eating|consuming) (?=\w))",
    re.IGNORECASE,
)
_DOSE = re.compile(r"(?<=\w) (?:at )?\d[\d.,]* ?(?:[mµμ]?g|mcg|IU|ml)\b.*")
_REPORTER = re.compile(r"(?:\w+ ){0,2}(?:stud(?:y|ies)|trials?|research|evidence)", re.IGNORECASE)
_VAGUE = frozenset({"it", "they", "there", "this", "that", "these", "we", "you", "i", "he", "she"})
_ENDS_OBJECT = grammar.RELATIVES | grammar.SUBORDINATORS | {",", "than", "but", "via", "through", "without"}


class Triple(NamedTuple):
    """Each field is empty where it could not be found."""

    subject: str = ""
    relation: str = ""
    object: str = ""


def find_triple(statement: str) -> Triple:
    text = statement.rstrip(".")
    if text.endswith("?"):
        return Triple()
    if link := _LINK.fullmatch(text):
        return Triple(link["subject"], f"has {link['relation']} with", _outcome(tokenize(link["object"])))
    if arms := _ARMS.fullmatch(text):
        subject = arms["other"] if _CONTROL.match(arms["subject"]) else arms["subject"]
        return Triple(subject, arms["relation"], _outcome(mid_sentence(tokenize(arms["object"]))))
    clause = parse(tokenize(text))
    if clause is None or verbs.finite_score(clause.words[clause.start :], clause.verb - clause.start) < 1:
        return Triple()
    start = _object_start(clause)
    relation, rest = clause.words[clause.end : start], clause.tokens[start:]
    if clause.words[clause.start] == "there" or _REPORTER.fullmatch(join(clause.subject)):
        return Triple()
    if (
        len(relation) == 3
        and relation[0] in ("is", "are")
        and relation[2] == "by"
        and (verb := classes.verb_lemma(relation[1]))
    ):
        return Triple(_outcome(rest), classes.third_person(verb), _outcome(mid_sentence(clause.subject)))
    # "is safe" has no object.
    if (
        relation[-1] in grammar.BE | {"be", "not"}
        and len(rest) <= 2
        and rest
        and rest[-1] in grammar.PREDICATES
    ):
        start = len(clause.tokens)
    return Triple(
        _agent(join(clause.subject)), join(clause.tokens[clause.end : start]), _outcome(clause.tokens[start:])
    )


def search_query(statement: str) -> str:
    """The statement's topics, without words of direction or negation, which would bias the search."""
    return " ".join(concept[0] for concept in concepts(statement)) or statement.rstrip(".?")


def _object_start(clause: Clause) -> int:
    """After the verb and what completes it: "is effective for", "is used to treat", "has no effect on"."""
    words, start = clause.words, clause.complement
    if words[start - 1] in grammar.BE | grammar.HAVE | {"be", "plays", "play"}:
        for index in range(start, min(start + 6, len(words) - 1)):
            if words[index] in grammar.PREPOSITIONS:
                before = words[index - 1]
                if (
                    words[index] != "than"
                    and (before in CARRIERS or classes.can_be_adjective(before) or index == start)
                    and not (words[index] == "in" and words[index + 1] in PEOPLE - {"pregnancy"})
                ):
                    start = index
                break
    if start + 1 < len(words) and words[start] in grammar.PREPOSITIONS:
        start += 1
        leads_on = (words[start - 1] == "to" and classes.is_base_verb(words[start])) or classes.is_gerund(
            words[start]
        )
        if leads_on and verbs.verb_prior(words[start]) > 3 and start + 1 < len(words):
            start += 1
    return start


def _outcome(tokens: Sequence[str]) -> str:
    """The thing affected, without "the risk of", amounts, populations and conditions."""
    words = [token.lower() for token in tokens]
    end = 0 if words[:1] == ["that"] else setting_start(words)
    listed = not {"and", "or"}.isdisjoint(words)
    for index in range(1, end):
        if words[index] == "," and listed:
            continue
        amount = words[index] in ("by", "within", "for", "at") and re.search(
            r"\d|half|third", " ".join(words[index + 1 : index + 4])
        )
        if (
            words[index] in _ENDS_OBJECT
            or amount
            or words[index : index + 2] in (["more", "than"], ["better", "than"], ["as", "well"])
        ):
            end = index
            break
    outcome = _AMOUNT_OF.sub("", _OUTCOME_OF.sub("", join(tokens[:end])))
    return "" if outcome.lower() in _VAGUE | grammar.PREDICATES else outcome


def _agent(subject: str) -> str:
    """The drug or exposure in "people who take X", "drinking X" and "X 500 mg daily"."""
    agent = _DOSE.sub("", _TAKING.sub("", subject))
    return "" if agent.lower() in _VAGUE else agent
