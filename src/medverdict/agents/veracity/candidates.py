"""The words and spans that are worth masking."""

import importlib.util
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from medverdict.agents.veracity import cues
from medverdict.text.grammar_words import NEGATIONS
from medverdict.text.quantities import find_quantities
from medverdict.text.synonyms import concepts
from medverdict.text.terms import STOPWORDS

_WORD = re.compile(r"[^\W_]+(?:[-'’.·][^\W_]+)*")
_CUES = {
    "negation": cues.cue(
        r"no (?:longer|(?:significant )?(?:evidence|effect|difference))|not|no|never|neither|nor|none|without"
        r"|cannot|\w+n['’]t|fail(?:s|ed)? to|lack\w*|absen\w+|unchanged|unaffected|ineffective"
        r"|non-?significant"
    ),
    "direction": re.compile(
        "|".join(
            cue.pattern
            for cue in (
                cues.DOWNWARD,
                cues.UPWARD,
                cues.cue(r"improv\w+|worse\w*|better|rose|longer|similar"),
            )
        ),
        re.IGNORECASE,
    ),
    "time": cues.cue(
        r"before|after|during|until|earl(?:y|ier)|later?|(?:long|short)[- ]term|daily|weekly|monthly|annually"
        r"|acute|chronic|follow-up|baseline"
    ),
    "scope": cues.cue(
        r"all|only|some|most|any|every|few|may|might|always|rarely|significant(?:ly)?|slight(?:ly)?"
        r"|in (?:vitro|mice|rats|humans|adults|children|infants|women|men|patients)"
    ),
    "relation": cues.cue(
        r"(?:associated|correlated|compared) (?:with|to)|(?:linked|related|due|leads?|led) to"
        r"|result(?:s|ed)? in|than|versus|predict\w*|inhibit\w*|induc\w+|activat\w+"
        r"|affect\w*|treat(?:s|ed)|cure[sd]?"
    ),
}
_BARE_NUMBER = re.compile(r"(?<![\w.-])\d+(?:[.,·]\d+)*(?!\w)")
_SPACY_MODELS = ("en_core_sci_sm", "en_core_web_sm", "en_core_web_md", "en_core_web_lg")
_CONTENT_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM")


class Candidate(NamedTuple):
    text: str
    start: int
    end: int
    kind: str


def cue_spans(text: str) -> list[Candidate]:
    """Negation, direction, time, number, scope and relation."""
    found = [candidate for kind, pattern in _CUES.items() for candidate in _matches(pattern, text, kind)]
    sizes = find_quantities(text)
    found += [Candidate(q.text, q.start, q.end, "time" if q.dimension == "time" else "number") for q in sizes]
    bare = _matches(_BARE_NUMBER, text, "number")
    return found + [number for number in bare if not any(q.start <= number.start < q.end for q in sizes)]


def words_and_entities(text: str) -> list[Candidate]:
    if tagger := _spacy_pipeline():
        return _tagged(tagger(text))
    entities = [Candidate(size.text, size.start, size.end, "entity") for size in find_quantities(text)]
    for name in (names[0] for names in concepts(text) if " " in names[0]):
        entities += _matches(cues.cue(re.escape(name)), text, "entity")
    return entities + [
        word
        for word in _matches(_WORD, text, "word")
        if word.text.lower() not in STOPWORDS - NEGATIONS
        and not any(entity.start <= word.start < entity.end for entity in entities)
    ]


def _matches(pattern: re.Pattern[str], text: str, kind: str) -> Iterator[Candidate]:
    return (Candidate(match[0], *match.span(), kind) for match in pattern.finditer(text))


def _tagged(document: Any) -> list[Candidate]:
    return [
        Candidate(entity.text, entity.start_char, entity.end_char, "entity") for entity in document.ents
    ] + [
        Candidate(token.text, token.idx, token.idx + len(token.text), "word")
        for token in document
        if not token.ent_type_ and (token.pos_ in _CONTENT_CLASSES or token.lower_ in NEGATIONS)
    ]


@cache
def _spacy_pipeline() -> Any:
    name = next((name for name in _SPACY_MODELS if importlib.util.find_spec(name)), None)
    try:
        return name and importlib.import_module(name).load(disable=["parser", "lemmatizer"])
    except (ImportError, OSError, ValueError):  # a model without spaCy, or for another version of it
        return None
