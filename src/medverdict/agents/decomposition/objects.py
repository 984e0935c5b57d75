"""Splits coordinated objects and adjectives: "X lowers the risk of A and B in adults"."""

from collections.abc import Sequence

from medverdict.agents.decomposition import split_words as lists
from medverdict.agents.decomposition.modifiers import is_setting
from medverdict.agents.decomposition.noun_lists import SEPARATORS, NounList, read_list, stand_alone
from medverdict.agents.decomposition.predicates import find_cuts
from medverdict.agents.decomposition.tree import Operator, Split
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause, has_subclause
from medverdict.text.tokens import lowered
from medverdict.text.topics import is_condition

_ENDS_LIST = grammar.PREPOSITIONS | grammar.RELATIVES | grammar.SUBORDINATORS | {"compared", "following"}
_OPENERS = ("both", "either", "neither", "not")


def split_objects(clause: Clause, *, alternatives: bool) -> Split | None:
    words, tokens = clause.words, clause.tokens
    complement = _complement_start(clause)
    first = next((index for index in range(complement + 1, len(words)) if words[index] in SEPARATORS), None)
    if first is None or _must_stay_whole(clause, first):
        return None
    second = verbs.skip_adverbs(
        words, first + 1 + (words[first + 1 : first + 2] in (["and"], ["or"], ["but"]))
    )
    start = _list_start(words, complement, first, second)
    if start is None:
        return None
    end = _list_end(words, start, first)
    found = read_list(tokens[start:end])
    if found is None:
        return None
    adjectives = _are_adjectives(clause, start, found)
    items = found.items if adjectives or words[second] in grammar.PREPOSITIONS else stand_alone(found.items)
    operator = _operator(clause, start, found, alternatives)
    if items is None or operator is None or any(_holds_verb(item) for item in items if not adjectives):
        return None
    shared = _tail_is_shared(words[end:], items, adjectives)
    if shared is None:
        return None
    opening = tokens[:start]
    if words[end : end + 1] == ["of"] and shared and words[start] == "the":
        items = [item if item[0] == "the" else ["the", *item] for item in items]
    if found.denied == {1} and lists.NEGATIVE.intersection(words[:start]):
        return None
    parts = [[*opening, *item, *(tokens[end:] if shared or item is items[-1] else [])] for item in items]
    doubtful = end < len(words) and not (adjectives or is_setting(words[end:]) or words[end] in ("of", "for"))
    return Split(operator, parts, found.denied, doubtful and not found.denied)


def _complement_start(clause: Clause) -> int:
    """After the verb, and after the "to treat" of "is used to treat"."""
    words, start = clause.words, clause.complement
    if words[start : start + 1] == [":"]:
        return start + 1
    if (
        words[start : start + 1] == ["to"]
        and start + 2 < len(words)
        and classes.is_base_verb(words[start + 1])
        and verbs.verb_prior(words[start + 1]) > 3
    ):
        return start + 2
    return start


def _must_stay_whole(clause: Clause, first: int) -> bool:
    words = clause.words
    verb = classes.verb_lemma(words[clause.complement - 1])
    predicate = words[clause.verb :]
    return (
        words[clause.start] in lists.QUANTIFIERS | {"there"}
        or words[clause.start][0].isdigit()
        or bool(find_cuts(clause))
        or verb in lists.WHOLE_LIST_VERBS
        or bool({"different", "same", "similar", "equal"}.intersection(predicate))
        or (verb in lists.CLAUSE_VERBS and not classes.is_participle(words[clause.complement - 1]))
        or predicate[1:3] in (["made", "of"], ["made", "from"], ["made", "up"])
        or bool(lists.JOINT.intersection(predicate))
        or bool({"than", "as", "only", "except", "including", "like"} & set(predicate) - _not_only(predicate))
        or bool(lists.COMPARING.intersection(words[clause.verb : first]))
        or has_subclause(words[clause.verb : first])
        # "The main causes are A and B" names the whole set.
        or (
            words[clause.verb] in ("are", "were")
            and words[clause.start] == "the"
            and len(words) > clause.complement
            and clause.complement == clause.verb + 1
            and not classes.can_be_adjective(words[clause.complement])
        )
    )


def _not_only(words: Sequence[str]) -> set[str]:
    return {"only"} if "not only" in " ".join(words) else set()


def _list_start(words: Sequence[str], complement: int, first: int, second: int) -> int | None:
    """Where the first item starts, or None if that is unclear."""
    if second >= len(words):
        return None
    for index in range(complement, first):
        if words[index] in _OPENERS[:3] or (words[index] == "not" and "but" in words[first : first + 2]):
            return index
    prepositions = [index for index in range(complement, first) if words[index] in grammar.PREPOSITIONS]
    if words[second] in grammar.PREPOSITIONS:
        return next((index for index in reversed(prepositions) if words[index] == words[second]), None)
    start = complement + (words[complement] == "not")
    if not prepositions:
        return start
    last = prepositions[-1]
    later = verbs.head_noun([word for word in words[second:] if word not in ("and", "or")][:3])
    if words[last] in ("in", "among", "for") and words[first - 1] in lists.PEOPLE:
        return last + 1 if lists.PEOPLE.intersection(words[second : second + 3]) else None
    for index in prepositions:
        before = words[index - 1]
        governs = index == complement or before in grammar.PREDICATES or before in ("rich", "high", "low")
        if not (governs or before in lists.CARRIERS) or words[index] in (
            "after",
            "before",
            "during",
            "without",
        ):
            return None
    if words[last - 1] in lists.CARRIERS and last > complement:
        # "the risk of stroke and the rate of falls", "the risk of stroke and blood pressure"
        parallel = later in lists.CARRIERS or (
            words[second] in grammar.ARTICLES and words[last] in words[second:]
        )
        if parallel or (later in lists.MEASURES and words[last - 1] == "risk" and words[second] != "high"):
            return (
                None
                if len(prepositions) > 1 and prepositions[0] != complement
                else start + (prepositions[0] == complement)
            )
    after = last + 1
    treats = classes.is_gerund(words[after]) and verbs.verb_prior(words[after]) > 3 and after + 1 < first
    return after + (treats and not classes.is_gerund(words[second]))


def _list_end(words: Sequence[str], start: int, first: int) -> int:
    """Where the last item ends and what modifies it starts."""
    inner = grammar.PREPOSITIONS.intersection(words[start:first])
    for index in range(first + 2, len(words)):
        word = words[index]
        after = words[index + 1] if index + 1 < len(words) else ""
        if words[verbs.back_over_adverbs(words, index) - 1] in SEPARATORS or word in inner:
            continue
        describes = classes.is_participle(word) and word.endswith("ed") and after in grammar.PREPOSITIONS
        closed = word == "," and not {"and", "or", "nor", "but"}.isdisjoint(words[first:index])
        if (
            word in _ENDS_LIST
            or describes
            or closed
            or word == "later"
            or (not after and classes.is_adverb(word))
        ):
            return index
    return len(words)


def _are_adjectives(clause: Clause, start: int, found: NounList) -> bool:
    after_be = clause.words[verbs.back_over_adverbs(clause.words, start) - 1] in grammar.BE | {"be"}
    return after_be and all(
        (classes.can_be_adjective(item[-1]) or classes.is_participle(item[-1].split("-")[-1]))
        and all(classes.is_adverb(word) or word == "well" for word in item[:-1])
        for item in found.items
    )


def _holds_verb(item: Sequence[str]) -> bool:
    return (len(item) > 1 and classes.is_past(item[-1]) and not classes.is_base_verb(item[-1])) or any(
        word in grammar.AUXILIARIES
        or (verbs.verb_prior(word) >= verbs.SURE and not word.endswith(("ed", "ing")))
        for word in lowered(["", *item])
    )


def _operator(clause: Clause, start: int, found: NounList, alternatives: bool) -> Operator | None:
    negative = bool(lists.NEGATIVE.intersection(clause.words[clause.end : start]))
    if found.joiner == "and":
        # "does not cause A and B" may deny each, or only the pair.
        return None if negative else "and"
    if negative:
        return "and"
    # "Is X good or bad?" asks which; as an OR, it would be supported either way.
    described = {item[-1] for item in found.items}
    if described & lists.FAVOURABLE and described & lists.UNFAVOURABLE:
        return None
    if found.choice or alternatives:
        return "or"
    # "prevents A or B" asserts both; "is caused by A or B" may mean either.
    return (
        None
        if (clause.words[clause.verb] in grammar.BE and "by" in clause.words[:start])
        or (clause.words[start - 1] in grammar.BE | {"requires", "require", "needs", "need"})
        else "and"
    )


def _tail_is_shared(tail: Sequence[str], items: Sequence[list[str]], adjectives: bool) -> bool | None:
    """Whether the words after the list belong to every item or to the last; None if that is unclear."""
    if not tail or is_setting(tail):
        return True
    if tail[0] == "," or has_subclause(tail[:1]) or any(word[0].isdigit() for word in tail[1:3]):
        return None
    if adjectives:
        return tail[0] in ("for", "in") or (None if tail[0] not in ("against", "at", "to") else False)
    heads = [item[-1].lower() for item in items]
    if tail[0] in ("of", "for"):
        if len(set(heads)) == 1 or all(head in lists.DEPENDENT_NOUNS for head in heads):
            return True
        own = items[-1][0] in grammar.ARTICLES and items[0][0] not in grammar.ARTICLES
        return (
            False
            if (own or all(map(is_condition, heads[:-1]))) and heads[-1] in lists.DEPENDENT_NOUNS
            else None
        )
    if (tail[0] == "in" and tail[1:2] != ["the"]) or tail[0] in ("caused", "associated"):
        return True
    return None
