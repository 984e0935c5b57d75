"""How many people a study had. A wrong small count would set a good trial aside, so doubt gives None."""

import re

PEOPLE = (
    r"patients?|participants?|volunteers?|subjects|people|persons?|individuals|adults|children|infants|"
    r"women|men|adolescents|humans|inpatients|outpatients|residents|workers|smokers|survivors|students"
)
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_WORD = rf"(?:{'|'.join(_VALUES)}|hundred|thousand)\b"
_DIGITS = r"(?<![\d.·/–-])(?:\d{1,3}(?:[,\s]\d{3})+|\d{1,9}(?:\.\d)?)(?: million)?"
_NUMBER = rf"\b(?P<number>{_DIGITS}|{_WORD}(?:[ -](?:and )?{_WORD})*)(?: \(\d[\d.]* ?%\))?"
# After one of these the number counted something else: "6 months in children", "coli 83972 in patients".
_NOT_AN_ADJECTIVE = (
    r"in|of|for|to|from|among|with|by|on|at|per|and|or|than|the|after|when|while|were|was"
    r"|(?:hour|day|week|month|year|time|trial|group|arm|dose|cent(?:er|re)|hospital|site)s?|studies|mg"
)
_COUNT = re.compile(
    rf"{_NUMBER}\s+(?:(?!(?:{_NOT_AN_ADJECTIVE})\s)[a-z][\w-]*,?\s+){{0,4}}?"
    rf"(?:(?:{PEOPLE}|neonates|newborns|babies|recipients|mothers)\b(?!-)"
    r"|(?:were|underwent) (?:random|enrolled|recruited))",
    re.IGNORECASE,
)
_ARM = re.compile(r"\bn ?= ?(\d{1,3}(?:,\d{3})+|\d{1,9})\b", re.IGNORECASE)
# A count of those to whom something happened, of one arm, or a rate's base is not the study's size.
_PART_BEFORE = re.compile(
    r"(?:\bper|\b(?:type|phase|stage|grade)|\bgroups? (?:\w+ ){0,3}of) $", re.IGNORECASE
)
_PART_AFTER = re.compile(
    r" (?:\(\d[\d.]* ?%\)|in (?:the|each) (?:[\w-]+ ){0,3}(?:group|arm)|died|developed|withdrew|dropped"
    r"|experienced|reported|discontinued|had\b(?! undergone)|(?:was|were) (?:excluded|lost|withdrawn))",
    re.IGNORECASE,
)
_FEWEST_SPELLED = 10


def count_participants(text: str) -> int | None:
    counts = [
        count
        for found in _COUNT.finditer(text)
        if (count := _value(found["number"])) >= _FEWEST_SPELLED or found["number"][0].isdigit()
        if not _PART_BEFORE.search(text[max(0, found.start() - 40) : found.start()])
        if not _PART_AFTER.match(text, found.end())
    ]
    arms = [int(size.replace(",", "")) for size in _ARM.findall(text)[:2]]
    if counts and len(arms) == 2 and max(counts) < max(arms):
        return sum(arms)
    return max(counts, default=None)


def _value(number: str) -> int:
    if number[0].isdigit():
        digits = number.lower().removesuffix(" million")
        return int(float(re.sub(r"[,\s]", "", digits)) * (1 if digits == number else 1e6))
    total = 0
    for word in re.split(r"[ -]", number.lower()):
        if word == "thousand":
            total = (total or 1) * 1000
        elif word == "hundred":
            total += (total % 1000 or 1) * 100 - total % 1000
        else:
            total += _VALUES.get(word, 0)
    return total
