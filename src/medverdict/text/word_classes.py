"""What a single word can be, from lemminflect's dictionary and from its shape."""

import re
from functools import lru_cache

from medverdict.text import grammar_words as grammar

_COINED_VERB = re.compile(r"([a-z-]{3,}(?:ylat|ulat|inat|iz))(e|es|ed|ing)")
_COINED_ADJECTIVE = re.compile(r"[a-z-]{3,}(?:ic|ical|ive|ous|able|ible|ful|less|ary|ory|ial|nal|lar|ral)")


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The dictionary forms of a word, by class: NOUN, VERB, ADJ, ADV. Empty for an unknown word."""
    # Slow to import, and most callers of this package never need it.
    import lemminflect  # type: ignore[import-untyped]

    return dict(lemminflect.getAllLemmas(word))


@lru_cache(maxsize=10_000)
def _inflections(verb: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    return dict(lemminflect.getAllInflections(verb, "VERB"))


@lru_cache(maxsize=50_000)
def verb_lemma(word: str) -> str | None:
    """The base form, if the word can be a verb."""
    if not word.islower() or word in grammar.FUNCTION_WORDS - grammar.AUXILIARIES:
        return None
    if known := lemmas(word):
        return known["VERB"][0] if "VERB" in known else None
    for prefix in grammar.VERB_PREFIXES:
        rest = word.removeprefix(prefix).removeprefix("-")
        if word.startswith(prefix) and len(rest) > 4 and "VERB" in lemmas(rest):
            return word.removesuffix(rest) + lemmas(rest)["VERB"][0]
    coined = _COINED_VERB.fullmatch(word)
    return f"{coined[1]}e" if coined else None


def third_person(verb: str) -> str:
    if irregular := {"have": "has", "be": "is"}.get(verb):
        return irregular
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else f"{verb}s"


def past_tense(verb: str) -> str:
    return _inflections(verb).get("VBD", (f"{verb.removesuffix('e')}ed",))[0]


def is_base_verb(word: str) -> bool:
    return verb_lemma(word) == word


def is_third_person(word: str) -> bool:
    verb = verb_lemma(word)
    return verb is not None and word == third_person(verb)


def is_past(word: str) -> bool:
    verb = verb_lemma(word)
    return verb is not None and verb != word and (word.endswith("ed") or word == past_tense(verb))


def is_participle(word: str) -> bool:
    verb = verb_lemma(word)
    if verb is None:
        return not lemmas(word) and bool(re.fullmatch(r"[a-z]{4,}ed", word))
    return (verb != word and word.endswith("ed")) or word in _inflections(verb).get("VBN", ())


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and verb_lemma(word) not in (None, word)


def is_adverb(word: str) -> bool:
    return word in grammar.ADVERBS or (
        (word.endswith("ly") and word not in grammar.NOT_ADVERBS and set(lemmas(word)) <= {"ADV", "ADJ"})
        and not word.endswith(("megaly", "cephaly", "dactyly"))
    )


def can_be_adjective(word: str) -> bool:
    known = lemmas(word)
    return (
        "ADJ" in known
        or word in grammar.PREDICATES
        or (not known and bool(_COINED_ADJECTIVE.fullmatch(word)))
    )


def is_adjective(word: str) -> bool:
    """An adjective and not a noun."""
    return can_be_adjective(word) and "NOUN" not in lemmas(word)


def is_plural(word: str) -> bool:
    if word.lower() in grammar.SINGULARS_WITH_S or word in grammar.AUXILIARIES:
        return False
    if word in grammar.PLURALS_WITHOUT_S:
        return True
    if nouns := lemmas(word).get("NOUN"):
        return nouns[0] != word or (len(nouns) > 1 and word.endswith("s"))
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "'s", "’s", "as"))


def agree(verb: str, *, plural: bool) -> str:
    """A finite verb in the form that its subject needs."""
    for one, many in (("is", "are"), ("was", "were")):
        if verb in (one, many):
            return many if plural else one
    base = verb_lemma(verb)
    if base is None or verb in grammar.MODALS or verb not in (base, third_person(base)):
        return verb
    return base if plural else third_person(base)
