"""Says which statements the literature can check. When unsure, a statement is checked."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from medverdict.domain.claims import Kind
from medverdict.text import topic_words as lists
from medverdict.text.citations import mark_citations, take_citations
from medverdict.text.clauses import parse
from medverdict.text.cleaning import clean
from medverdict.text.grammar_words import FUNCTION_WORDS
from medverdict.text.questions import is_open_question
from medverdict.text.terms import STOPWORDS
from medverdict.text.tokens import tokenize
from medverdict.text.topics import forms, is_condition, is_medical
from medverdict.text.verbs import finite_score
from medverdict.text.word_classes import lemmas

_WORD = re.compile(r"[^\W_]+")
_CHATTER = re.compile(
    r"(?:please )?(?:wake up|share|retweet|spread the word|do your (?:own )?research|read (?:this|more)|click"
    r"|follow|thanks?|hello|hi|wow|omg|lol|think about it|look it up|trust me|believe me|just saying"
    r"|any thoughts"
    r"|(?:is )?(?:that|this|it) (?:is )?(?:true|right|correct)|true|really|sources?"
    r"|they do not want you to know)"
    r"(?: (?:this|it|me|us|you|now|here|people|everyone|sheeple|please|in advance|with \w+))*\W*",
    re.IGNORECASE,
)
_POLICY = re.compile(
    r"\b(?:should|ought to|must)(?: not)? be (?:free|cheaper|banned|illegal|legal|mandatory|compulsory"
    r"|ashamed"
    r"|paid more|fired|jailed|abolished)\W*$|\b(?:deserves?|is a human right|too expensive|a rip-?off)\b"
)
_PERSONAL = re.compile(
    r"(?:I|My (?:mother|mom|mum|father|dad|wife|husband|son|daughter|friend|sister|brother|grand\w+))"
    r" (?:am|is|was|have|has|had|take|takes|took|use|uses|started|tried|suffers?)\b"
)


class Classification(NamedTuple):
    kind: Kind
    note: str | None = None


OPINION = Classification(
    "non_verifiable", "This is an opinion or a matter of taste, which no study can settle."
)
OFF_TOPIC = Classification("out_of_domain", "This is not about health or biology, so it was not checked.")


class Classifier(Protocol):
    async def classify(self, statements: Sequence[str]) -> list[Classification]:
        """One for each statement: "X has the prettiest box" is `non_verifiable`, with the reason."""


class LocalClassifier:
    async def classify(self, statements: Sequence[str]) -> list[Classification]:
        return [_classify(statement) for statement in statements]


def _classify(text: str) -> Classification:
    if is_open_question(text):
        return Classification(
            "non_verifiable", "An open question states nothing to check. Ask it as yes or no."
        )
    if (
        not _WORD.search(take_citations(*mark_citations(clean(text)))[0])
        or _CHATTER.fullmatch(text)
        or _is_label(text)
    ):
        return Classification("non_verifiable", "This states nothing to check.")
    if _is_opinion(text):
        return OPINION
    if _PERSONAL.match(text) and not re.search(r"\b(?:because|after|from|since|that|and|but)\b", text):
        return Classification("non_verifiable", "This is about one person, whom no study describes.")
    if _is_off_topic(text):
        return OFF_TOPIC
    return Classification("verifiable")


def _is_label(text: str) -> bool:
    """A heading, or an aside in brackets that is no clause."""
    aside = re.fullmatch(r"\(([^()]*)\)\.?", text)
    clause = parse(tokenize(aside[1] if aside else text.rstrip(":")))
    is_clause = clause is not None and finite_score(clause.words, clause.verb) >= 3
    return (bool(aside) or text.endswith(":")) and not (
        is_clause and any(map(is_medical, _WORD.findall(text)))
    )


def _is_opinion(text: str) -> bool:
    if _POLICY.search(text):
        return True
    clause = parse(tokenize(text.rstrip(".")))
    words = [word.lower() for word in _WORD.findall(text)]
    if words[0] in ("i", "we") and lists.FEELINGS.intersection(words[1:3]) and len(words) < 8:
        return True
    predicate = _WORD.findall(" ".join(clause.words[clause.verb :])) if clause else words
    verb = forms(clause.words[clause.complement - 1]) if clause else set()
    if verb & lists.EFFECT_VERBS or "for" in predicate or "against" in predicate:
        return False
    if any(is_medical(word) and not forms(word) & lists.MEDICAL_THINGS for word in predicate):
        return False
    if any(
        word in lists.TASTE and after not in lists.PRAISE | {"much", "common"}
        for word, after in zip(predicate, [*predicate[1:], ""], strict=True)
    ):
        return (
            "pretty" not in predicate[:-2] and "cool" not in predicate[:-1] and "gross" not in predicate[:-1]
        ) or bool(lists.STYLE.intersection(predicate))
    if not lists.PRAISE.intersection(predicate):
        return False
    if verb & lists.SENSES or lists.STYLE.intersection(words):
        return True
    superlative = {"best", "worst", "greatest"}.intersection(predicate)
    bare = predicate[-1] in ("best", "worst", "greatest", "great", "ever", "world")
    about_health = any(map(is_condition, words)) or len(words) > 9
    return not about_health and (bare or bool(superlative and _other_topics(words)))


def _other_topics(words: Sequence[str]) -> int:
    return sum(bool(forms(word) & lists.OTHER_TOPICS) or word.lower() in lists.PLACES for word in words)


def _is_off_topic(text: str) -> bool:
    words = _WORD.findall(text)
    if any(map(is_medical, words)):
        return False
    cues = _other_topics(words) + bool(re.search(r"\b(?:in|of) 1\d{3}\b|\bborn in\b", text))
    unknown = [word for word in words if _is_unknown(word)]
    has_effect = any(forms(word) & lists.EFFECT_VERBS for word in words if word != "made")
    # An unknown word may be a drug or a gene, unless it is written as a plain name.
    technical = any(not word.istitle() for word in unknown) or len(words) > 12
    return cues >= 1 + technical + has_effect + (has_effect and bool(unknown))


def _is_unknown(word: str) -> bool:
    lower = word.lower()
    listed = (
        lower in STOPWORDS or lower in FUNCTION_WORDS or lower in lists.PLACES or lower in lists.OTHER_TOPICS
    )
    return not (listed or lemmas(lower) or word[0].isdigit())
