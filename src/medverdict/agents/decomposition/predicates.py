"""Splits coordinated verbs and verb phrases: "X lowers A and prevents B"."""

from collections.abc import Sequence
from itertools import pairwise

from medverdict.agents.decomposition import split_words as lists
from medverdict.agents.decomposition.modifiers import setting_start
from medverdict.agents.decomposition.tree import Operator, Split
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause, has_subclause
from medverdict.text.tokens import lowered

_JOINERS = frozenset({",", ";", "and", "or", "nor", "but", "yet", "and/or"})
_PAIRING = frozenset({"both", "either", "neither", "also"})
_CONSEQUENCE = frozenset({"thus", "thereby", "therefore", "then", "hence", "consequently", "subsequently"})


def split_predicates(clause: Clause, *, alternatives: bool) -> Split | None:
    """`alternatives` is set where "or" is sure to offer a choice, as in a question."""
    words, tokens = clause.words, clause.tokens
    cuts = find_cuts(clause)
    if not all(_is_plain_cut(clause, cuts, place) for place in range(len(cuts))):
        return None
    if not cuts or words[clause.start] in lists.QUANTIFIERS or words[clause.start][0].isdigit():
        return None
    joiners = {word for start, end in cuts for word in words[start:end]} - {",", ";"}
    if not joiners and not all(_is_finite(clause, end) for _, end in cuts):
        return None
    subject = words[clause.start : clause.end]
    if has_subclause(subject) and (subject[-1] in _JOINERS or "," in subject):
        return None
    if "respectively" in words or (joiners & {"or", "and/or"} and joiners & {"and", "but"}):
        return None
    edges = [(0, clause.end), *cuts, (len(words), 0)]
    spans = [(start, end) for (_, start), (end, _) in pairwise(edges)]
    opening = words[clause.end : clause.complement]
    phrases = [_without_pairing(tokens[start:end]) for start, end in spans]
    shared = [_shared_auxiliary(clause, start) for start, _ in spans[1:]]
    negative = bool({"not", "never", "cannot"} & set(lowered(phrases[0][: clause.complement - clause.end])))
    if negative and "but" in joiners:
        shared = [
            [word for word in group if word not in ("not", "never", "do", "cannot")] for group in shared
        ]
    elif negative and "and" in joiners and any(shared):
        return None
    phrases[1:] = [[*group, *phrase] for group, phrase in zip(shared, phrases[1:], strict=True)]
    if not _share_ending(phrases, contrast="but" in joiners):
        return None
    parts = [[*tokens[: clause.end], *phrase] for phrase in phrases]
    if "neither" in opening:
        return Split("and", parts, denied=frozenset(range(len(parts))))
    if "nor" in joiners and not (negative and all(shared)):
        return None
    choice = alternatives or "either" in opening or words[clause.verb] not in ("can", "may", "could", "might")
    operator: Operator = "or" if joiners & {"or", "and/or"} and choice and not negative else "and"
    return Split(operator, parts)


def find_cuts(clause: Clause) -> list[tuple[int, int]]:
    """The (start, end) of each run of joining words that a further verb phrase follows."""
    words = clause.words
    cuts: list[tuple[int, int]] = []
    index = last = clause.verb + 1
    while index < len(words):
        end = index
        while end < len(words) and words[end] in _JOINERS:
            end += 1
        verb = verbs.skip_adverbs(words, end)
        if end > index and verb < len(words) and _continues(clause, last, verb):
            cuts.append((index, end))
            last = verb + 1
        index = max(end, index + 1)
    return cuts


def _is_plain_cut(clause: Clause, cuts: Sequence[tuple[int, int]], place: int) -> bool:
    """False where the later verb may belong to a subclause or a purpose, or follows from the earlier one."""
    words, (start, end) = clause.words, cuts[place]
    before = words[cuts[place - 1][1] if place else clause.verb : start]
    if has_subclause(before) or _CONSEQUENCE.intersection(words[end : verbs.skip_adverbs(words, end)]):
        return False
    purpose = any(
        word == "to" and classes.is_base_verb(after) and verbs.verb_prior(after) > 3
        for word, after in pairwise(before)
    )
    return _is_finite(clause, end) or not purpose


def _is_finite(clause: Clause, start: int) -> bool:
    word = clause.words[verbs.skip_adverbs(clause.words, start)]
    return word in grammar.AUXILIARIES or classes.is_third_person(word)


def _continues(clause: Clause, previous: int, index: int) -> bool:
    """Whether the word at `index` is a further verb of the clause's subject."""
    words = clause.words
    word, first = words[index], words[clause.verb]
    if word in grammar.AUXILIARIES:
        return True
    prior, has_object = verbs.verb_prior(word), verbs.takes_object(words, index)
    after = words[index + 1] if index + 1 < len(words) else ""
    describes = first in grammar.BE | grammar.HAVE or bool({"to", "in", "with"} & set(words[previous:index]))
    if classes.is_third_person(word):
        fits = not clause.plural
    elif classes.is_base_verb(word):
        fits = (
            clause.plural
            or first in grammar.MODALS | grammar.DO
            or (first == "helps" and clause.complement > clause.verb + 1)
        )
        fits = (fits or classes.is_past(word)) and not (describes and classes.can_be_adjective(word))
    elif first in grammar.BE and clause.complement > clause.verb + 1:
        return classes.is_participle(word) and after in grammar.PREPOSITIONS
    else:
        perfect = first in grammar.HAVE and clause.complement > clause.verb + 1
        fits = classes.is_past(word) and (perfect or (classes.is_past(first) and not describes))
        fits = fits or (classes.is_past(word) and after in grammar.ARTICLES)
    if not fits or after == "of":
        return False
    if prior >= verbs.SURE or (prior >= 0 and after in grammar.DETERMINERS):
        return True
    if prior > 3:
        bare = previous == index - 1 or (after in _JOINERS and previous + 1 == index)
        return has_object or bare or (not after and classes.verb_lemma(word) in ("work", "help"))
    return prior >= 0 and has_object and classes.is_third_person(word) and not classes.is_participle(after)


def _without_pairing(phrase: Sequence[str]) -> list[str]:
    """Without the "both", "not only" or "also" before a phrase's main verb."""
    words = lowered(phrase)
    first = min(verbs.skip_adverbs(words, 0), len(words) - 1)
    stop = verbs.verb_group_end(words, first)
    if words[first] in grammar.BE:
        stop = verbs.skip_adverbs(words, stop)
    dropped = {index for index in range(stop) if words[index] in _PAIRING}
    for index in range(stop - 1):
        if words[index] == "not" and words[index + 1] in ("only", "just"):
            dropped |= {index, index + 1}
    if words[first] in grammar.BE:
        dropped = {index for index in dropped if index < first or words[index] == "also"}
    return [token for index, token in enumerate(phrase) if index not in dropped] or list(phrase)


def _shared_auxiliary(clause: Clause, start: int) -> list[str]:
    """The "can", "does not" or "helps" of the first verb, where a later one hangs on it too."""
    if _is_finite(clause, start):
        return []
    group = _without_pairing(clause.tokens[clause.end : clause.complement])
    if clause.complement == clause.verb + 1:
        return ["never"] if "never" in group else []
    later = clause.words[verbs.skip_adverbs(clause.words, start)]
    if clause.words[clause.verb] in grammar.BE | grammar.HAVE and not classes.is_participle(later):
        return []
    if "be" in group and not classes.is_participle(later):
        return group[: group.index("be")]
    kept = [word for word in group[:-1] if not word.endswith("ly")]
    return kept[:-1] if later == "help" and "help" in kept[-1:] else kept


def _ends_in_place(words: Sequence[str]) -> bool:
    """Whether there is an "in the liver", which may or may not belong to earlier phrases."""
    return "in" in words[:-1] and words[words.index("in") - 1] not in lists.CARRIERS | grammar.PREDICATES


def _share_ending(phrases: list[list[str]], *, contrast: bool) -> bool:
    """Gives earlier phrases the last one's object or setting. False where that can't be settled."""
    last = phrases[-1]
    words = lowered(last)
    verb = min(verbs.skip_adverbs(words, 0), len(words) - 1)
    complement = verbs.verb_group_end(words, verb)
    if lists.JOINT.intersection(words) or ("than" in words and not contrast and "than" not in phrases[0]):
        return False
    setting = last[setting_start(words) :]
    for phrase in phrases[:-1]:
        own = lowered(phrase)
        own_end = verbs.verb_group_end(own, min(verbs.skip_adverbs(own, 0), len(own) - 1))
        if own[-1] in grammar.PREPOSITIONS:
            phrase += last[complement + (words[complement : complement + 1] == [own[-1]]) :]
        elif own_end == len(own) and classes.verb_lemma(own[-1]) not in grammar.INTRANSITIVE_VERBS:
            if complement == len(words) or (words[verb] in grammar.BE and complement == verb + 1):
                return False
            phrase += last[complement:]
        elif not contrast and setting_start(own) == len(own):
            if setting and has_subclause(words[: -len(setting)]):
                return False
            if (
                not setting
                and _ends_in_place(words[complement + 1 :])
                and not grammar.PREPOSITIONS & set(own)
            ):
                return False
            phrase += setting
    if len(phrases) == 2 and words[complement:] in (["it"], ["them"]):
        first = lowered(phrases[0])
        last[complement:] = phrases[0][
            verbs.verb_group_end(first, min(verbs.skip_adverbs(first, 0), len(first) - 1)) :
        ]
    return True
