"""Reads "A, B and C" as items that each stand alone, or declines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from medverdict.agents.decomposition import split_words as lists
from medverdict.text import grammar_words as grammar
from medverdict.text import word_classes as classes
from medverdict.text.tokens import article_for, lowered
from medverdict.text.topics import is_condition

SEPARATORS = frozenset({",", "and", "or", "nor", "but", "and/or", "&"})
_MAX_ITEMS = 12
_MAX_ITEM_WORDS = 6
_NUMBER = re.compile(r"[<>~≥≤]?\d[\d.,]*%?|one|two|three|four|five|six|seven|eight|nine|ten")


@dataclass
class NounList:
    items: list[list[str]]
    # "and" or "or".
    joiner: str
    # An explicit "either" or "and/or".
    choice: bool
    denied: frozenset[int]


def read_list(tokens: Sequence[str]) -> NounList | None:
    """The items of a phrase that is one list from end to end."""
    items: list[list[str]] = [[]]
    joiners: list[str] = []
    for token, word in zip(tokens, lowered(tokens), strict=True):
        if word not in SEPARATORS:
            items[-1].append(token)
            continue
        if word != ",":
            joiners.append("and" if word == "&" else word)
        if items[-1]:
            items.append([])
    items = [item for item in items if item]
    if not 2 <= len(items) <= _MAX_ITEMS:
        return None
    opener, denied = _take_markers(items)
    last_separator = next(word for word in reversed(lowered(tokens[:-1])) if word in SEPARATORS)
    if last_separator == "," and not (denied and len(items) == 2):
        return None
    if len(set(joiners)) > 1 or (len(joiners) > 1 and len(joiners) < len(items) - 1):
        return None
    if opener == "neither":
        denied = frozenset(range(len(items)))
    elif denied and (len(items) > 2 or (0 in denied and joiners != ["but"]) or "or" in joiners):
        return None
    if not all(items) or any(len(item) > _MAX_ITEM_WORDS for item in items):
        return None
    joiner = "or" if {"or", "and/or"} & set(joiners) or (joiners == ["nor"] and not denied) else "and"
    return NounList(items, joiner, opener == "either" or "and/or" in joiners, denied)


def _take_markers(items: list[list[str]]) -> tuple[str, frozenset[int]]:
    """Strips "both", "not only", "also" and "not" from the items, and says which are denied."""
    opener = ""
    denied = set()
    for place, item in enumerate(items):
        first = item[0].lower()
        if first == "not" and item[1:2] in (["only"], ["just"]):
            del item[:2]
        elif first == "not":
            denied.add(place)
            del item[0]
        elif first in ("both", "either", "neither", "also", "even"):
            opener = opener or first
            del item[0]
    return opener, frozenset(denied)


def stand_alone(items: Sequence[list[str]]) -> list[list[str]] | None:
    """The items with a shared head restored. None where it is unclear what they share."""
    bare = [[word for word in lowered(["", *item])[1:] if not word.startswith("(")] for item in items]
    if not all(bare) or any(_is_fragment(item) for item in bare):
        return None
    *earlier, last = bare
    paired = len(last) > 1 and (classes.can_be_adjective(last[0]) or "-" in last[0])
    if paired and any(_may_be_modifier(item, last) for item in earlier):
        return _restore_head(items, bare)
    if any(_is_modifier(item) for item in earlier):
        return _restore_head(items, bare)
    if _is_label(last[0]) and len(last[0]) < 3 and _is_label(bare[0][-1]):
        return _restore_name(items, bare)
    first = [word for word in bare[0] if word not in grammar.ARTICLES]
    if last[-1] in lists.DEPENDENT_NOUNS and any(_may_borrow_head(item, last) for item in earlier):
        return None
    if len(first) > 1 and any(_may_borrow_modifier(item, first) for item in bare[1:]):
        return None
    return list(items)


def _is_fragment(item: Sequence[str]) -> bool:
    return (
        item[-1].endswith("-")
        or item[0]
        in ("other", "others", "its", "their", "related", "similar", "thus", "therefore", "then", "so")
        or item[-1] in grammar.FUNCTION_WORDS | {"more", "less", "above", "older", "etc", "versa", "ones"}
        or bool(_NUMBER.fullmatch(item[0]) and len(item) == 1)
    )


def _is_label(word: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]\d{0,2}|\d{1,2}|[IV]+", word))


def _is_modifier(item: Sequence[str]) -> bool:
    word = item[-1]
    if is_condition(word):
        return False
    if len(item) == 2 and item[0] in ("type", "stage", "phase", "grade"):
        return True
    describes = (
        classes.is_adjective(word)
        or word in grammar.PREDICATES
        or word.endswith(("olic", "emic", "atric", "otic", "istic"))
    )
    describes = describes and word not in ("antibiotic", "probiotic", "prebiotic")
    describes = describes or (word.endswith("ed") and classes.is_participle(word.split("-")[-1]))
    alone = len(item) == 1 or item[0] in grammar.ARTICLES
    return (
        describes
        or word.endswith("-term")
        or (alone and (word in lists.BODY_PARTS or word in lists.CONTRASTS))
    )


def _may_be_modifier(item: Sequence[str], last: Sequence[str]) -> bool:
    """A word that is a noun too, as in "rural or urban residence"."""
    word = item[-1].lower()
    if is_condition(word) or len([word for word in item if word not in grammar.ARTICLES]) > 1:
        return False
    return classes.can_be_adjective(word) or word.endswith("ed") or word in last[0].split("-")


def _restore_head(items: Sequence[list[str]], bare: Sequence[list[str]]) -> list[list[str]] | None:
    """ "lung and bladder cancer", "a safe and effective drug", "type 1 and type 2 diabetes"."""
    if all(item[-1] in lists.BODY_PARTS and len(item) <= 2 for item in bare):
        return [item if bare[0][0] != "the" or item[0] == "the" else ["the", *item] for item in items]
    article = bare[0][0] if bare[0][0] in grammar.ARTICLES else ""
    modifiers = [items[0][bool(article) :], *items[1:-1]]
    width = len(modifiers[0])
    last = bare[-1]
    if len(last) <= width or not _is_modifier(last[:width]) or any(len(item) != width for item in modifiers):
        return None
    if not all(_is_modifier(item) or _may_be_modifier(item, last) for item in bare[:-1]):
        return None
    if article == "the" or (width > 1 and bare[0][-2] != last[0]):
        return None
    restored = [[*modifier, *items[-1][width:]] for modifier in modifiers] + [items[-1]]
    return [[article_for(item[0]), *item] for item in restored] if article else restored


def _restore_name(items: Sequence[list[str]], bare: Sequence[list[str]]) -> list[list[str]] | None:
    """ "hepatitis B and C", "vitamins C and E"."""
    if len(bare[0]) != 2 or any(len(item) != 1 for item in bare[1:]):
        return None
    name = items[0][0].removesuffix("s") if classes.is_plural(bare[0][0].lower()) else items[0][0]
    return [[name, item[-1]] for item in items]


def _may_borrow_head(item: Sequence[str], last: Sequence[str]) -> bool:
    """ "insulin and glucagon secretion"."""
    head = item[-1].lower()
    if len(last) < 2 or head in lists.DEPENDENT_NOUNS or classes.is_plural(head) or head in lists.ACTIVITIES:
        return False
    if last[0] in grammar.ARTICLES or head == "pressure":
        return False
    if is_condition(head):
        return last[-1] in ("risk", "rates", "incidence", "mortality", "patients", "vaccines", "symptoms")
    return True


def _may_borrow_modifier(item: Sequence[str], first: Sequence[str]) -> bool:
    """ "tumour growth and invasion", "severe nausea and headache"."""
    if first[0].lower() in lists.SPREADING_MODIFIERS or first[0] in grammar.POSSESSIVES - {"your"}:
        own = item[0] in lists.SPREADING_MODIFIERS | grammar.DETERMINERS or classes.can_be_adjective(item[0])
        return not (own and len(item) > 1)
    if len(item) > 1:
        return False
    if item[0] in lists.FREE_NOUNS:
        return first[-1] in lists.DEPENDENT_NOUNS or first[-1] in ("events", "admissions")
    if classes.can_be_adjective(first[0]) and not is_condition(item[0]) and not is_condition(first[-1]):
        return item[0] not in lists.MEASURES | lists.ACTIVITIES | {"coffee", "alcohol"}
    process = item[0].endswith(("tion", "sion", "ment")) and not is_condition(item[0])
    return item[0] in lists.DEPENDENT_NOUNS or (process and not is_condition(first[-1]))
