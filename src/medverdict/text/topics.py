"""What a word says about a statement's topic."""

from medverdict.text import topic_words as lists
from medverdict.text.word_classes import lemmas


def forms(word: str) -> set[str]:
    """A word in lower case, with its dictionary forms."""
    word = word.lower().replace("’", "'")
    known = lemmas(word)
    return (
        {word, *(form for found in known.values() for form in found)}
        if known
        else {word, word.removesuffix("s")}
    )


def is_condition(word: str) -> bool:
    return any(form in lists.CONDITIONS or form.endswith(lists.CONDITION_ENDINGS) for form in forms(word))


def is_medical(word: str) -> bool:
    return (
        is_condition(word)
        or not lists.MEDICAL.isdisjoint(forms(word))
        or any(piece in word.lower() for piece in lists.MEDICAL_PIECES)
    )
