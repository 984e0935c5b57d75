"""Abbreviations that a paper defines, found as Schwartz and Hearst (2003) describe."""

import re

from medverdict.text.terms import stems

_BRACKETED = re.compile(r"[(\[]([^\W_][\w/+-]{1,9})(?:[)\]]|[;,] )")


def find_abbreviations(text: str) -> dict[str, str]:
    """Short form -> long form, from each "myocardial infarction (MI)"."""
    found: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        short = match.group(1)
        if not any(char.isupper() for char in short):
            continue
        clause = re.split(r"[.;:()\[\]]\s|[(\[\n]", text[max(0, match.start() - 200) : match.start()])[-1]
        candidate = " ".join(clause.split()[-min(len(short) + 5, 2 * len(short)) :])
        if long := _long_form(short, candidate):
            found.setdefault(re.sub(r"(?<=[A-Z]{2})s$", "", short), long)
    return found


def _long_form(short: str, candidate: str) -> str | None:
    """The shortest tail of `candidate` that holds the letters in order, the first starting a word."""
    letters = [char.lower() for char in short if char.isalnum()]
    place = len(candidate)
    for index in range(len(letters) - 1, -1, -1):
        place -= 1
        while place >= 0 and (
            candidate[place].lower() != letters[index]
            or (index == 0 and place > 0 and candidate[place - 1].isalnum())
        ):
            place -= 1
        if place < 0:
            return None
    long = candidate[candidate.rfind(" ", 0, place + 1) + 1 :]
    return long if len(long) > len(short) and short not in long.split() else None


def spell_out(sentence: str, abbreviations: dict[str, str], claim: str) -> str:
    """Put the paper's own definition into a sentence, where it and the claim use different forms."""
    claim_stems = set(stems(claim))
    for short, long in abbreviations.items():
        short_form = re.compile(rf"(?<![\w-]){re.escape(short)}s?(?!\w)")
        long_form = re.compile(re.escape(long), re.IGNORECASE)
        has_short, has_long = short_form.search(sentence), long_form.search(sentence)
        if has_short and not has_long and not short_form.search(claim):
            long_stems = set(stems(long))
            if long_stems and 2 * len(long_stems & claim_stems) >= len(long_stems):
                sentence = f"{sentence[: has_short.start()]}{long} ({short}){sentence[has_short.end() :]}"
        elif has_long and not has_short and short_form.search(claim):
            sentence = f"{sentence[: has_long.end()]} ({short}){sentence[has_long.end() :]}"
    return sentence
