"""What a relative clause, an apposition or a participle adds to a sentence, as a statement of its own."""

import re

from medverdict.agents.extraction.atoms import CONDITIONAL, UNASSERTED, top_level
from medverdict.agents.extraction.wording import (
    clause_of,
    last_noun_phrase,
    lower_first,
    pattern,
    subject_text,
)
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause
from medverdict.text.terms import word_set
from medverdict.text.tokens import join, lowered, tokenize
from medverdict.text.topic_words import EFFECT_VERBS

_RELATIVE = pattern(r",? (?=who\b)(?<=, )|, (?=which\b)")
_NAMING = pattern(
    r"(?:also |commonly |formerly |better |sometimes |often )?(?:known as|called|sold as|referred to as)\b"
)
_HOLDING_VERBS = word_set("be contain include have produce release call name know use make find involve")
_RESULT_VERBS = EFFECT_VERBS | word_set(
    "lead allow prevent result account contribute help leave put enable kill cure"
)


def split_asides(text: str, *, eagerly: bool = False) -> list[str]:
    """The main statement, and then what its relative clauses, appositions and participles add.

    Where it is unclear what "which" stands for, the text stays whole. `eagerly` takes the nearest noun
    instead, for a text that would otherwise be skipped with its aside.
    """
    if CONDITIONAL.match(text) or UNASSERTED.search(text):
        return [text]
    pieces = (
        _aside_on_subject(text)
        or _closing_relative(text, eagerly)
        or _closing_participle(text)
        or _description(text)
    )
    return [atom for piece in pieces for atom in split_asides(piece)] if pieces else [text]


def _aside_on_subject(text: str) -> list[str] | None:
    """ "X, which is A, does B", "X, a Y, does B" and "X, also known as Y, does B"."""
    commas = [comma.start() for comma in top_level(re.compile(", "), text)]
    if len(commas) < 2:
        return None
    subject = text[: commas[0]]
    first = subject.split()[0].lower() if subject.strip() else "in"
    if clause_of(subject) or first in grammar.PREPOSITIONS | grammar.SUBORDINATORS | {"no", "according"}:
        return None
    for end in commas[1:]:
        aside, rest = text[commas[0] + 2 : end], text[end + 2 :]
        main = clause_of(f"{subject} {rest}")
        if not main or main.end != len(tokenize(subject)):
            continue
        be = "are" if main.plural else "is"
        if relative := re.match(r"(?:which|who) ", aside):
            added = _as_predicate(subject, aside[relative.end() :])
        else:
            is_apposition = _NAMING.match(aside) or re.match(r"(?:an?|one of|the) ", aside)
            added = f"{subject} {be} {aside}" if is_apposition and " and " not in aside[-25:] else None
        return [f"{subject} {rest}", added] if added else None
    return None


def _closing_relative(text: str, eagerly: bool) -> list[str] | None:
    if not (found := next(top_level(_RELATIVE, text), None)):
        return None
    head = text[: found.start()]
    main = clause_of(head)
    pronoun, _, predicate = text[found.end() :].partition(" ")
    rest = ""
    # "A, who did B, and C, who did D": the list goes on after the first relative clause.
    if again := re.search(r", and (?=(?:\S+ ){0,4}\S+, (?:who|which) )", predicate):
        predicate, rest = predicate[: again.start()], f" and {predicate[again.end() :]}"
    words = lowered(tokenize(predicate))
    noun = last_noun_phrase(main.tokens[main.complement :] if main else tokenize(head))
    verb = verbs.skip_adverbs(words, 0)
    if not noun or classes.is_adjective(noun[-1]) or verb >= len(words):
        return None
    if words[verb] in grammar.BE | grammar.HAVE and (
        words[verb] in ("are", "were", "have")
    ) != verbs.is_plural_phrase(lowered(noun)):
        return None
    lemma = classes.verb_lemma(words[verbs.verb_group_end(words, verb) - 1])
    is_result = lemma in _RESULT_VERBS and not {"is", "are", "was", "were", "be", "been"}.intersection(
        words[verb : verb + 3]
    )
    added = None
    if eagerly or pronoun == "who":
        added = _as_predicate(_definite(join(noun)), predicate)
    elif main and not re.search(r"such as|including", head):
        if is_result and not _presents_its_object(main):
            added = _as_result(main, words[verb], join(tokenize(predicate)[verb + 1 :]))
        elif _is_the_only_candidate(noun, main, predicate):
            added = _as_predicate(_definite(join(noun)), predicate)
    return [head + rest, added] if added else None


def _is_the_only_candidate(noun: list[str], main: Clause, predicate: str) -> bool:
    before = main.words[main.complement : len(main.words) - len(noun)]
    if noun[-1] == "al." or "of" in noun[2:] or "and" in before:
        return False
    is_direct = (
        len(before) < 2
        or before[-1] in ("called", "named", "as")
        or before in (["rich", "in"], ["high", "in"])
    )
    return is_direct or noun[-1][0].isupper() or bool(re.match(r"(?:is|are) (?:an?|one of) ", predicate))


def _description(text: str) -> list[str] | None:
    """ "X is a drug that lowers A" says that X is a drug, and that X lowers A."""
    found = re.fullmatch(r"(.{1,60}? (?:is|was) an? (?:[\w-]+ ){0,5}?[\w-]+) (?:that|who|which) (.+)", text)
    main = clause_of(found[1]) if found else None
    if not found or not main or main.words[main.start] in ("there", "it", "this"):
        return None
    if (grammar.PREPOSITIONS | grammar.NEGATIONS).intersection(main.words[main.verb :]):
        return None
    added = _as_predicate(join(main.tokens[: main.end]), found[2])
    # "X is a condition" would be a claim that says nothing.
    is_bare = len(main.words) - main.complement < 3
    return [added] if added and is_bare else [found[1], added] if added else None


def _closing_participle(text: str) -> list[str] | None:
    """ "X lowers A, reducing B" says that X reduces B."""
    for found in top_level(re.compile(r", (?:thereby |thus )?([a-z]+ing) "), text):
        head, rest = text[: found.start()], text[found.end() :]
        main, lemma = clause_of(head), classes.verb_lemma(found[1])
        is_listed = re.search(r"ing\b[^,]*$", head[-25:]) or re.search(r",? (?:and|or) \w+ing\b", rest)
        if main and lemma and lemma in _RESULT_VERBS and not is_listed:
            added = _as_result(main, lemma, rest)
            if lemma == "make" and re.match(r"(?:it|them) (?:an?|the|one) ", rest):
                added = f"{subject_text(main)} {'are' if main.plural else 'is'} {rest.partition(' ')[2]}"
            return [head, added] if added else None
    return None


def _as_result(main: Clause, verb: str, rest: str) -> str | None:
    """The main clause's subject as the cause of a result, with that clause's setting and hedge."""
    group = main.words[main.end : main.complement]
    if grammar.NEGATIONS.intersection(main.words) or main.words[main.start] in ("there", "it", "you"):
        return None
    if main.words[main.verb] in grammar.BE and main.complement > main.verb + 1:
        return None
    lemma = classes.verb_lemma(verb) or verb
    if re.match(r"(?:\w+ )?(?:it|them)\b", rest):
        return None
    if verb in grammar.MODALS:
        finite = verb
    elif group and main.words[main.verb] in grammar.MODALS:
        finite = f"{main.words[main.verb]} {lemma}"
    elif classes.is_past(main.words[main.verb]) and not classes.is_base_verb(main.words[main.verb]):
        finite = classes.past_tense(lemma)
    else:
        finite = classes.agree(verb, plural=main.plural)
    return f"{join(main.tokens[: main.end])} {finite} {rest}"


def _as_predicate(subject: str, predicate: str) -> str | None:
    """None for "which doctors prescribe", where the pronoun is not the subject."""
    words = lowered(tokenize(predicate))
    verb = "".join(words[verbs.skip_adverbs(words, 0) :][:1])
    is_verb = verb in grammar.AUXILIARIES or (
        classes.verb_lemma(verb) is not None and verbs.verb_prior(verb) > 0 and not classes.is_gerund(verb)
    )
    has_own_subject = verb not in grammar.AUXILIARIES and len(words) > 1 and words[1] in grammar.AUXILIARIES
    return f"{subject} {predicate}" if is_verb and not has_own_subject else None


def _presents_its_object(main: Clause) -> bool:
    """After "garlic contains allicin", "which" is allicin. After "statins lower LDL", it is the lowering."""
    is_passive = main.words[main.verb] in grammar.BE or "by" in main.words[main.complement :]
    return is_passive or classes.verb_lemma(main.words[main.complement - 1]) in _HOLDING_VERBS


def _definite(noun: str) -> str:
    return lower_first(re.sub(r"^(?:the (?:company|drug|city) (?=[A-Z])|(?:currently|now) )", "", noun))
