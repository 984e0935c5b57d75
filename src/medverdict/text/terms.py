"""Words, stems and the terms that carry a sentence's topic."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

_WORD = re.compile(r"[^\W_]+")
_GREEK = str.maketrans(
    {"α": " alpha ", "β": " beta ", "γ": " gamma ", "δ": " delta ", "ε": " epsilon ", "κ": " kappa "}
)


def word_set(text: str) -> frozenset[str]:
    """A word list, written as running text."""
    return frozenset(text.split())


STOPWORDS = word_set("""
    a about above after again against all almost along already also although always am among amongst an
    and another any are around as at be because been before being below between both but by can cannot
    could did do does doing done down due during each either else even ever every for from further had
    has have having he her here him his how however i if in into is it its itself just many may me might
    more most much must my neither never no nor not of off often on once only onto or other our out over
    own per rather really s same shall she should since so some such t than that the their them then
    there therefore these they this those though through thus to too toward towards under until up upon
    us versus very via vs was we well were what when where whereas whether which while who whom whose why
    will with within without would yet you your
""")


def words(text: str) -> list[str]:
    """Lower-case words without accents. Hyphens split, and Greek letters are spelled out."""
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_GREEK)
    if not plain.isascii():
        plain = "".join(char for char in plain if not unicodedata.combining(char))
    return _WORD.findall(plain)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer object is not safe to share between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def stems(text: str) -> list[str]:
    """The stems of a text's content words, in order."""
    return [stem(word) for word in words(text) if word not in STOPWORDS]
