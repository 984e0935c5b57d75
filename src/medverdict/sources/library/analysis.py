"""How text becomes index terms. A change here needs a new `FORMAT_VERSION`."""

import re
from functools import lru_cache
from itertools import filterfalse

import tantivy

from medverdict.domain.documents import Document
from medverdict.sources.base import Query
from medverdict.text.terms import STOPWORDS, words

TITLE_WEIGHT = 2
# Shared among the words of a synonym, so that a long one weighs no more than a short one.
SYNONYM_WEIGHT = 0.4

# T cells, type I diabetes, Down syndrome, ALL, NO, the WHO and the US are topics.
_STOPWORDS = sorted(STOPWORDS - {"t", "i", "down", "all", "no", "who", "us"})
_NUMBERED_NAME = re.compile(r"\b([a-z]++)(\d++)\b")
_LETTER_A = re.compile(r"\b(vitamin|hepatitis|influenza) a\b")


def build_analyzer() -> tantivy.TextAnalyzer:
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.remove_long(60))
        .filter(tantivy.Filter.custom_stopword(_STOPWORDS))
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )


def searchable_text(document: Document) -> str:
    """One field for the whole paper: repeating the title weighs it as BM25F would."""
    body = " ".join([document.text, *(section.text for section in document.sections)])
    return f"{_normalise(document.title or '')} " * TITLE_WEIGHT + _normalise(body)


def weighted_terms(query: Query) -> dict[str, float]:
    """The index terms to look for. No query parser sees the user's text."""
    analyzer = build_analyzer()
    weights = dict.fromkeys(analyzer.analyze(_normalise(query.text)), 1.0)
    for concept in query.concepts:
        for synonym in concept:
            terms = analyzer.analyze(_normalise(synonym))
            for term in terms:
                weights[term] = max(weights.get(term, 0.0), SYNONYM_WEIGHT / len(terms))
    return weights


def _normalise(text: str) -> str:
    """Lower case without accents, and Greek spelled out. "IL6" also gives "il 6", to match "IL-6"."""
    if not text.isascii():
        text = " ".join([word if word.isascii() else _plain(word) for word in text.split()])
    text = text.lower()
    # Most words are only letters. Keeping them from the pattern makes adding a library much faster.
    mixed = " ".join(filterfalse(str.isalpha, text.split()))
    extra = [f"{letters} {number}" for letters, number in _NUMBERED_NAME.findall(mixed)]
    # Elsewhere "a" is a stop word, which would leave vitamin A no different from vitamin C.
    if "vitamin a" in text or "hepatitis a" in text or "influenza a" in text:
        extra += [f"{name}0a" for name in _LETTER_A.findall(text)]
    return " ".join([text, *extra])


@lru_cache(maxsize=10_000)
def _plain(word: str) -> str:
    return " ".join(words(word))
