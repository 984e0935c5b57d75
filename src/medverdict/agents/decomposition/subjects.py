"""Splits coordinated subjects: "A and B lower X"."""

from medverdict.agents.decomposition import split_words as lists
from medverdict.agents.decomposition.noun_lists import SEPARATORS, read_list, stand_alone
from medverdict.agents.decomposition.tree import Split
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause, has_subclause
from medverdict.text.tokens import article_for, lowered, mid_sentence

_OPENS_MODIFIER = grammar.PREPOSITIONS | {"like", "including", "containing", "using", "following"}


def split_subjects(clause: Clause, *, alternatives: bool) -> Split | None:
    subject = clause.words[clause.start : clause.end]
    predicate = clause.words[clause.end :]
    if has_subclause(subject) or _OPENS_MODIFIER.intersection(subject):
        return None
    if subject[-1] == "," and "not" not in subject:
        return None
    found = read_list(mid_sentence(clause.subject))
    if found is None or (items := stand_alone(found.items)) is None:
        return None
    marked = subject[0] in ("both", "not") or found.denied or predicate[0] in ("both", "each")
    if lists.JOINT.intersection(clause.words) or (
        found.joiner == "and" and not marked and _acts_as_one(clause)
    ):
        return None
    # "Drinking tea and coffee", "Eating eggs and smoking": the first verb may govern each item.
    gerunds = [len(item) > 1 and classes.is_gerund(item[0].lower()) for item in items]
    if gerunds[0] and not all(classes.is_gerund(item[0].lower()) for item in items):
        return None
    # "Is A or B better?" asks which; "household and food shopping environments" may share a head.
    if (
        found.joiner == "or"
        and "than" not in predicate
        and {"better", "best", "more", "safer", "worse"} & set(predicate)
    ):
        return None
    if (
        not marked
        and len(items) == 2
        and len(items[0]) == 1
        and len(items[1]) > 2
        and (
            classes.is_plural(items[1][-1])
            and not classes.is_plural(items[0][0])
            and classes.lemmas(items[0][0])
        )
    ):
        return None
    parts = []
    for item in items:
        rest = _predicate_for(clause, plural=verbs.is_plural_phrase(lowered(mid_sentence(item))))
        if rest is None:
            return None
        parts.append([*clause.tokens[: clause.start], *item, *rest])
    free_choice = clause.words[clause.verb] in grammar.MODALS or lists.NEGATIVE.intersection(predicate)
    choice = found.joiner == "or" and (found.choice or alternatives or not free_choice)
    doubtful = not marked and not choice and max(map(len, items)) > 3
    return Split("or" if choice else "and", parts, found.denied, doubtful)


def _acts_as_one(clause: Clause) -> bool:
    predicate = clause.words[clause.end :]
    if not clause.plural:
        return True
    for index, word in enumerate(predicate):
        after = predicate[index + 1 :]
        if word == "make" and after[:1] != ["up"]:
            continue
        if word in lists.RECIPROCAL or (word in lists.RELATING and after[:1] not in (["to"], ["with"])):
            return True
    return False


def _predicate_for(clause: Clause, *, plural: bool) -> list[str] | None:
    """The predicate, made to agree with one item of the subject."""
    tokens, words = list(clause.tokens), clause.words
    for index in range(clause.verb, len(words)):
        joined = words[verbs.back_over_adverbs(words, index) - 1] in SEPARATORS
        helped = words[clause.verb] in grammar.MODALS | grammar.DO and words[index] not in grammar.AUXILIARIES
        is_verb = verbs.verb_prior(words[index]) > 3 and verbs.takes_object(words, index)
        if index == clause.verb or (joined and is_verb and not helped):
            tokens[index] = classes.agree(words[index], plural=plural)
    if words[clause.verb] in ("are", "were") and not plural and clause.complement == clause.verb + 1:
        start = verbs.skip_adverbs(words, clause.complement)
        head = verbs.head_noun(words[start:])
        if classes.is_plural(head):
            if words[start] in grammar.DETERMINERS | grammar.PREPOSITIONS | {"two"} or "and" in words[start:]:
                return None
            tokens[words.index(head, start)] = classes.lemmas(head).get("NOUN", (head.removesuffix("s"),))[0]
            tokens[start] = f"{article_for(tokens[start])} {tokens[start]}"
    floating = {
        index
        for index in range(clause.end, clause.verb + 2)
        if words[index : index + 1] in (["both"], ["each"])
    }
    if words[clause.verb] not in grammar.AUXILIARIES or "and" in words[clause.verb :]:
        floating.discard(clause.verb + 1)
    kept = [token for index, token in enumerate(tokens) if index >= clause.end and index not in floating]
    return [
        word
        for token in kept
        for word in (token.split(" ", 1) if token.startswith(("a ", "an ")) else [token])
    ]
