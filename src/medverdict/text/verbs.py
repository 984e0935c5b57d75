"""Finds a clause's verb from word classes and neighbours. All functions take `lowered` tokens."""

from collections.abc import Sequence

from medverdict.text import grammar_words as grammar
from medverdict.text import word_classes as classes

# The score from which a word is taken for a verb, and from which there is little doubt.
LIKELY = 2.0
SURE = 4.0
_NO_VERB_AFTER = grammar.ARTICLES | grammar.POSSESSIVES | grammar.PREPOSITIONS | {"no", "any", "every"}
_OBJECT_OPENERS = grammar.DETERMINERS | {"you", "them", "us", "it", "more", "less", "fewer"}


def skip_adverbs(words: Sequence[str], index: int) -> int:
    while index < len(words) and classes.is_adverb(words[index]):
        index += 1
    return index


def back_over_adverbs(words: Sequence[str], index: int) -> int:
    if index > 2 and list(words[index - 2 : index]) == ["more", "than"]:
        index -= 2 * "".join(words[index : index + 1]).startswith(("halve", "double", "triple"))
    while index > 1 and classes.is_adverb(words[index - 1]) and words[index - 1] != "alone":
        index -= 1
    return index


def head_noun(phrase: Sequence[str]) -> str:
    """The last word before a noun phrase's first preposition, clause or comma."""
    head = ""
    for word in phrase:
        if head and (word in grammar.PREPOSITIONS or word in grammar.RELATIVES or word == ","):
            break
        if not word.startswith(("(", "[")) and not (head and classes.is_adverb(word)):
            head = word
    return head


def is_plural_phrase(phrase: Sequence[str]) -> bool:
    if len(phrase) > 1 and classes.is_gerund(phrase[0]):
        return False
    return classes.is_plural(head_noun(phrase))


def verb_prior(word: str) -> float:
    """How much a word looks like a verb, out of context."""
    verb = classes.verb_lemma(word)
    if verb is None:
        return -10
    if verb in grammar.PLAIN_VERBS or verb in ("be", "have"):
        return 5
    if verb in grammar.NOUN_LIKE_VERBS:
        return 3.5
    if verb in grammar.RARELY_VERBS:
        return 0
    return 4 if set(classes.lemmas(word)) <= {"VERB"} else 1.5


def _in_context(words: Sequence[str], index: int) -> float:
    score = verb_prior(words[index])
    before = words[back_over_adverbs(words, index) - 1]
    after = words[index + 1] if index + 1 < len(words) else ""
    if before in _NO_VERB_AFTER or before.endswith(("'s", "’s")):
        return -10
    if before in grammar.COORDINATORS or before in grammar.RELATIVES:
        score -= 3
    elif classes.is_adjective(before) and before != "alone":
        score -= 2
    if before != words[index - 1]:
        score += 1
    if (after == "of" and not words[index].startswith(("consist", "die"))) or after in grammar.AUXILIARIES:
        score -= 4
    elif after in _OBJECT_OPENERS:
        score += 1.5
    return score


def find_base_verb(words: Sequence[str]) -> int | None:
    """Where the subject ends in "aspirin use lower the risk": a question's words after "does" or "can"."""
    scores = {
        index: _in_context(words, index) - 0.1 * index
        for index in range(1, len(words))
        if classes.is_base_verb(words[index]) or words[index] == "has"
    }
    for index in scores:
        # "help prevent" starts at "help"; in "drug use increase risk" the first of the two is a noun.
        if words[index] in ("help", "make") and index + 1 in scores:
            scores[index] += 2
        elif scores.get(index + 1, 0) >= 3 and verb_prior(words[index]) < SURE:
            scores[index] -= 1.5 if words[index] in ("use", "control", "support", "change") else 0
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] > -2 else None


def finite_score(words: Sequence[str], index: int) -> float:
    """How much a word looks like the verb of the words before it."""
    word = words[index]
    before = words[back_over_adverbs(words, index) - 1]
    if word in grammar.AUXILIARIES:
        return -10 if before in grammar.ARTICLES or before in ("to", "in") else 7
    if classes.verb_lemma(word) is None or classes.is_gerund(word):
        return -10
    if word in ("like", "called", "named", "termed") and before not in grammar.PERSONAL_PRONOUNS:
        return -10
    score = _in_context(words, index)
    after = words[index + 1] if index + 1 < len(words) else ""
    if classes.is_third_person(word):
        is_list = "and" in words[:index]
        return score - (1.5 if is_plural_phrase(words[:index]) and not is_list else 0)
    if classes.is_base_verb(word):
        plural = is_plural_phrase(words[:index]) or classes.is_plural(before)
        listed = any(earlier in grammar.COORDINATORS for earlier in words[:index])
        return score - (0 if plural else 0.5 if listed else 3)
    if classes.is_past(word):
        # "patients treated with X" is a noun phrase.
        return min(score, SURE + 1) - (3 if after in grammar.PREPOSITIONS else 1)
    return -10


def find_verb(words: Sequence[str], at_least: float = LIKELY) -> int | None:
    """The main clause's first finite verb."""
    best, best_score = None, at_least - 0.01
    in_relative = False
    index = 1
    while index < len(words):
        word = words[index]
        if best is not None and (word in grammar.RELATIVES or word in grammar.SUBORDINATORS):
            break
        if best is not None and word in grammar.COORDINATORS and best_score >= 3:
            break
        if (
            best is not None
            and word in (",", ";")
            and best_score >= 3
            and takes_object(words, best)
            and (not classes.is_past(words[best]) or verb_prior("".join(words[index + 1 : index + 2])) > 3)
        ):
            break
        score = finite_score(words, index)
        if word in grammar.RELATIVES:
            in_relative = True
        elif in_relative and (score >= LIKELY or (words[index - 1] in grammar.RELATIVES and score > -2)):
            in_relative = False
            index = verb_group_end(words, index) - 1
        elif score > best_score + (0 if best is None else 0.6):
            best, best_score = index, score
            if score >= 5:
                break
        index += 1
    return best


def verb_group_end(words: Sequence[str], verb: int) -> int:
    """The index after "does not reduce", "has been shown" or "helps prevent"."""
    end = verb + 1
    while (following := skip_adverbs(words, end)) < len(words):
        last, word = words[end - 1], words[following]
        if last in grammar.MODALS or last in grammar.DO:
            continues = classes.is_base_verb(word) or not classes.lemmas(word)
        elif last in grammar.BE or last in grammar.HAVE or last in ("be", "been"):
            continues = classes.is_participle(word)
        else:
            continues = last in ("help", "helps") and classes.is_base_verb(word) and verb_prior(word) > 3
        if not continues:
            break
        end = following + 1
    return end


def takes_object(words: Sequence[str], verb: int) -> bool:
    """Whether what follows a word is what would follow a verb."""
    after = words[verb + 1] if verb + 1 < len(words) else ","
    if f"{classes.verb_lemma(words[verb])}:{after}" in grammar.VERB_PARTICLES:
        return True
    ends_phrase = grammar.PREPOSITIONS | grammar.COORDINATORS | grammar.RELATIVES | grammar.SUBORDINATORS
    return after not in ends_phrase and after not in (",", ";", "compared") and not after.startswith("(")
