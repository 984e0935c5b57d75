"""The topic concepts of a statement, and the other names that each goes by."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import pairwise

from medverdict.text.terms import STOPWORDS, stem, word_set, words

# A word with its inner hyphens and points, such as "SARS-CoV-2", "Crohn's" or "p.E1317Q".
_TOKEN = re.compile(r"[^\W_]+(?:(?:[-‐‑–'’]|(?<=\d)[.,](?=\d)|(?<=\b[pc])\.(?=\w))[^\W_]+)*")
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_CONTRACTION = re.compile(r"\w+(?:n['’]t|['’](?:re|ve|ll|d|m))$", re.IGNORECASE)
_QUANTITY = re.compile(
    r"[\d.,]+(?:[-–][\d.,]+)?(?:st|nd|rd|th|s|x|[mµμnk]?g|mcg|ml|iu|mmhg|-(?:fold|year|month|week|day|hour).*)?$",
    re.IGNORECASE,
)
_LONGEST_NAME = 7
# Abbreviations that are also words. These, and those of two letters, count only in capitals.
_CAPITALS_ONLY = word_set("aids cad pad gad mace pet tens art sad ace arb doac tia als mers sars")
# Not the plural of the word that they seem to be.
_NO_PLURALS = word_set("colds piles cavities aids hives shingles mers sars tens")
# A letter or number after one of these is part of the name: "vitamin A", "type 2", "interleukin 6".
_NUMBERED = word_set("""
    vitamin hepatitis influenza type group factor class phase stage grade complex protein interleukin
    chromosome trisomy omega cyclin caspase cytochrome apolipoprotein immunoglobulin receptor kinase
""")

# Direction, negation and effect. A search with them would find only the studies that agree.
_EFFECT_WORDS = word_set("""
    increase decrease reduce reduction raise rise lower elevate boost enhance improve improvement worsen
    diminish lessen cut drop decline double triple halve shorten lengthen prolong extend slow speed
    accelerate delay strengthen weaken impair promote inhibit suppress stimulate induce trigger cause
    lead led result contribute prevent prevention preventive protect protection cure heal treat relieve
    relief alleviate ease ameliorate attenuate mitigate aggravate exacerbate reverse eliminate abolish
    stop avoid help benefit beneficial harm harmful hurt affect effect effective effectiveness efficacy
    efficacious ineffective influence impact alter change associate association link relate unrelated
    correlate correlation connect depend independent predict predictive predispose upregulate
    downregulate facilitate enable allow require necessary essential involve mediate modulate regulate
    high higher highest low lowest greater great larger smaller less least fewer better best worse worst
    good bad poor poorer superior inferior positive negative significant likely unlikely likelihood
    risk chance odds safe safer safety unsafe dangerous useful useless fail unable able lack
    none nothing faster slower longer shorter stronger weaker similar equal differ different difference
    make made give gave given get got take took taken taking use work show shown prove proven find found
    play role keep become became occur happen provide produce exhibit display undergo fight combat
    outperform compare comparison substantial marked dramatic slight strong major important
""")
_EFFECT_STEMS = frozenset(map(stem, _EFFECT_WORDS))
# Nouns that stem like those above, and are topics all the same: "stimulants", "relatives", "dependence".
_TOPIC_NOUN = re.compile(r".*(?:ants?|ators?|ives|ivity)|dependenc[ey]|product(?:ion|s)?|position|lessons?")
_FILLER = word_set("""
    people person persons someone anyone everyone others percent percentage cent times fold half twice third
    quarter one two three four five six seven eight nine ten hundred thousand million billion approximately
    roughly nearly mg mcg μg g kg ml iu mmhg generally usually commonly typically mostly mainly primarily
    actually certain several various like known called due despite able way ways thing things lot lots
    little few enough study studies research evidence true false still instead regardless respectively
""")


def concepts(text: str) -> list[tuple[str, ...]]:
    """A statement's topics in order, each as its surface form followed by its synonyms.

    >>> concepts("Aspirin does not prevent heart attacks.")[1][:2]
    ('heart attacks', 'myocardial infarction')
    """
    tokens = _tokens(text)
    found: dict[tuple[str, ...], tuple[str, ...]] = {}
    index = 0
    while index < len(tokens):
        length, names = _known_name(tokens, index) or _new_name(tokens, index)
        if names is not None:
            surface = " ".join(token.group() for token in tokens[index : index + length])
            found.setdefault(_key(names[0] if names else surface), _forms(surface, names))
        index += length
    return list(found.values())


def is_known(name: str) -> bool:
    """Whether the table of synonyms has this name."""
    return _key(name) in _table()


def _tokens(text: str) -> list[re.Match[str]]:
    text = unicodedata.normalize("NFKC", text)
    return list(_TOKEN.finditer(_TOKEN.sub(_open_compound, text)))


def _open_compound(token: re.Match[str]) -> str:
    """Splits "aspirin-induced" and "low-dose", but not "IL-6", "anti-inflammatory" or "beta-blocker"."""
    parts = re.split("[-‐‑–]", token.group())
    if len(parts) == 1 or is_known(token.group()):
        return token.group()
    while len(parts) > 1 and _is_suffix(parts[-1]):
        parts.pop()
    plain = all(part.isalpha() and len(part) > 2 and part[1:].islower() for part in parts)
    loose = all(len(part) > 4 for part in parts) or not all(map(_is_topic, parts))
    return (" " if plain and loose else "-").join(parts)


def _is_suffix(part: str) -> bool:
    suffixes = ("based", "specific", "derived", "containing", "rich", "driven", "expressing", "deficient")
    return part in suffixes or (part.endswith(("ed", "ing", "ent")) and stem(part) in _EFFECT_STEMS)


def _adjoin(tokens: list[re.Match[str]]) -> bool:
    return all(a.string[a.end() : b.start()].isspace() for a, b in pairwise(tokens))


def _known_name(tokens: list[re.Match[str]], start: int) -> tuple[int, tuple[str, ...]] | None:
    for length in range(min(_LONGEST_NAME, len(tokens) - start), 0, -1):
        span = tokens[start : start + length]
        surface = " ".join(token.group() for token in span)
        names = _table().get(_key(surface))
        if names and _adjoin(span) and not _is_ordinary_word(surface):
            return length, names
    return None


def _is_ordinary_word(surface: str) -> bool:
    lower = surface.lower()
    ambiguous = len(lower) <= 2 or lower in _CAPITALS_ONLY or singular(lower) in _CAPITALS_ONLY
    return ambiguous and not surface.removesuffix("s").isupper()


def _new_name(tokens: list[re.Match[str]], start: int) -> tuple[int, tuple[str, ...] | None]:
    """How many tokens the name at `start` takes, with no synonyms; or None where it is no topic."""
    pair = tokens[start : start + 2]
    word = pair[0].group()
    if word.lower() == "lead" and "to" not in (token.group().lower() for token in tokens[start : start + 3]):
        return 1, ()  # the metal
    if len(pair) == 2 and _adjoin(pair):
        following = pair[1].group()
        if word.lower() in _NUMBERED and re.fullmatch(r"[A-Z]\d{0,2}|[IVX]+|\d{1,2}|[α-ω]", following):
            return 2, ()
        if re.fullmatch("[B-HJ-Zα-ω]", word) and _is_topic(following):
            return 2, ()
    return 1, () if _is_topic(word) else None


def _is_topic(token: str) -> bool:
    word = _POSSESSIVE.sub("", token).lower()
    if len(word) < 2 or word in STOPWORDS or word in _FILLER:
        return False
    if _QUANTITY.match(word) or _CONTRACTION.match(word):
        return False
    if stem(word) in _EFFECT_STEMS:
        return word not in _EFFECT_WORDS and bool(_TOPIC_NOUN.fullmatch(word))
    return True


def _forms(surface: str, names: tuple[str, ...]) -> tuple[str, ...]:
    # An abbreviation of two letters is understood, but means too many things to stand for its name.
    forms = [surface, *(name for name in names if len(name) > 2)]
    american, british = _spellings()
    forms += [_respell(form, spelling) for form in forms for spelling in (american, british)]
    unique: dict[tuple[str, ...], str] = {}
    for form in forms:
        unique.setdefault(tuple(map(singular, words(form))), form)
    return tuple(unique.values())


def _respell(name: str, spelling: dict[str, str]) -> str:
    def respell(found: re.Match[str]) -> str:
        word = found.group().lower()
        if word not in spelling and word.endswith("s") and word[:-1] in spelling:
            return spelling[word[:-1]] + "s"
        return spelling.get(word, found.group())

    return re.sub("[A-Za-z]+", respell, name)


def singular(word: str) -> str:
    """A lower-case word without a regular plural ending. It is a guess: "diabetes" loses its "s"."""
    if len(word) < 4 or word in _NO_PLURALS or not word.endswith("s") or word.endswith(("ss", "us", "sis")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else re.sub(r"(?<=sh|ss)es$|s$", "", word)


def _key(name: str) -> tuple[str, ...]:
    """What all ways of writing one name share. Stems would join too much: "stroke" and "stroking"."""
    american = _spellings()[0]
    return tuple(american.get(word, word) for word in map(singular, words(_POSSESSIVE.sub("", name))))


def _rows(file: str) -> list[tuple[str, ...]]:
    lines = files("medverdict.text").joinpath("data", file).read_text(encoding="utf-8").splitlines()
    return [tuple(map(str.strip, line.split("|"))) for line in lines if line and not line.startswith("#")]


@cache
def _spellings() -> tuple[dict[str, str], dict[str, str]]:
    """British to American, and American to British."""
    pairs = _rows("spellings.txt")
    return {pair[1]: pair[0] for pair in pairs}, {pair[0]: pair[1] for pair in pairs}


@cache
def _table() -> dict[tuple[str, ...], tuple[str, ...]]:
    return {_key(name): names for names in _rows("synonyms.txt") for name in names}
