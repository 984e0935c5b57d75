"""A sentence in the plain English that the rules read."""

import re

from medverdict.agents.extraction.wording import (
    health_words,
)
from medverdict.domain.errors import BadInputError
from medverdict.text.cleaning import calm_case, clean
from medverdict.text.language import require_english
from medverdict.text.tokens import expand_contractions

_CONTRACTED = {"'ve": " have", "'ll": " will", "'d like": " would like", "'m": " am"}


def tidy(text: str) -> str:
    """Contractions spelled out and emoji dropped. A link to a paper becomes its PMID or DOI."""
    text = re.sub(r"https?://(?:dx\.)?doi\.org/", "doi:", text)
    text = re.sub(r"https?://pubmed\.ncbi\.nlm\.nih\.gov/(\d+)/?", r"PMID: \1", text)
    text = expand_contractions(calm_case(clean(text)) if _is_styled(text) else clean(text))
    return re.sub(
        r"\b(I|you|we|they|he|she|it)['’](ve|ll|d like|m)\b",
        lambda short: short[1] + _CONTRACTED[f"'{short[2].lower()}"],
        re.sub(r"\b([Hh]ere|[Ww]hat|[Hh]e|[Ss]he)['’]s\b", r"\1 is", text),
        flags=re.IGNORECASE,
    )


def _is_styled(text: str) -> bool:
    """In capitals or in title case, as headlines are."""
    long_words = re.findall(r"\b[^\W\d_]{4,}", text)
    return len(long_words) > 1 and all(word[0].isupper() for word in long_words) and bool(health_words(text))


def is_english(text: str) -> bool:
    try:
        require_english(text)
    except BadInputError:
        return False
    return True
