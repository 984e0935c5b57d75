"""Small readings of a piece of text that the extraction rules share."""

import re
from collections.abc import Sequence

from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause, opening_length, parse
from medverdict.text.synonyms import is_known
from medverdict.text.terms import STOPWORDS, word_set
from medverdict.text.tokens import join, lowered, mid_sentence, tokenize
from medverdict.text.topics import forms, is_medical

# Words of the clinic that name no condition, treatment or part of the body.
_CLINIC_WORDS = word_set("""
    doctor nurse physician surgeon hospital clinic pharmacy care medical health healthcare patient case result
    effect success rate life live analysis benefit diagnosis diagnose approve wellbeing emergency clinical
    delivery intelligence sequence environment environmental virtual
""")
_DRUG_ENDING = re.compile(
    r"[a-z]{3,}(?:ol|ole|ine|(?<![ae])in|pam|lam|ide|one|mab|nib|pril|tan|fen|vir|ium|ate|xen|ram|pem|oid"
    r"|ant)s?",
    re.I,
)
_SURE_DRUG_ENDING = re.compile(
    r"(?:profen|ophen|amol|azole|\wpril|sartan|olol|azepam|cillin|mycin|cycline|statin|[aiu]mab|formin"
    r"|farin|pirin|isone|odone|caine|codeine|morphine)s?$",
    re.IGNORECASE,
)
_VAGUE = word_set(
    "symptom treatment treat test risk safe safety effective healthy medication medicine anxiety prescription"
)
DOSE = re.compile(
    r"(?:\d|\b(?:one|two|three|four|five|six|eight|ten|twenty|half a))[ -]?"
    r"(?:[mµμnk]?g|mcg|m[lL]|IU|units?|(?:milli|micro)?grams?|mmol|mEq|tablets?|pills?|capsules?|doses?|drops"
    r"|puffs?|teaspoons?|tablespoons?)\b|\b(?:doses?|dosages?|dosing|overdos\w+)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_ENDS_A_NOUN_PHRASE = grammar.FUNCTION_WORDS - grammar.DETERMINERS | word_set(
    ", ; : called named termed including like using"
)


def pattern(alternatives: str) -> re.Pattern[str]:
    """A pattern that ignores case, and may be written over several indented lines."""
    return re.compile(re.sub(r"\n\s*", "", alternatives), re.IGNORECASE)


def health_words(text: str) -> list[str]:
    """The words that name something in medicine. A word in no dictionary may be a drug."""
    return [word for word in _WORD.findall(text) if _is_health_word(word)]


def is_about_health(text: str) -> bool:
    return bool(DOSE.search(text) or health_words(text))


def _is_health_word(word: str) -> bool:
    lower = word.lower()
    if lower in STOPWORDS or forms(word) & _CLINIC_WORDS:
        return False
    return is_medical(word) or is_drug(word) or is_known(word)


def specific_health_words(text: str) -> list[str]:
    """Without words such as "symptoms" and "treatment", which name nothing that a study could test."""
    return [word for word in health_words(text) if not forms(word) & _VAGUE]


def is_drug(word: str) -> bool:
    """By its ending. A common ending counts only in a word that is in no dictionary."""
    if _SURE_DRUG_ENDING.search(word):
        return True
    return not classes.lemmas(word.lower()) and bool(_DRUG_ENDING.fullmatch(word))


def clause_of(text: str, *, sure: bool = False) -> Clause | None:
    """The text's clause, if it has a subject and a verb. With `sure`, the verb can hardly be a noun."""
    tokens = tokenize(text)
    if found := _after_pronoun(tokens):
        return found
    clause = parse(tokens) if len(tokens) > 1 else None
    if clause is None or all(map(classes.is_adverb, clause.words[clause.start : clause.end])):
        return None
    words, verb = clause.words[clause.start :], clause.verb - clause.start
    if words[0] in grammar.AUXILIARIES | grammar.COORDINATORS | {"to", "which", "who"}:
        return None
    score, has_object = verbs.finite_score(words, verb), verbs.takes_object(words, verb)
    if sure:
        # In "any concerns you may have", the verb is that of a relative clause.
        is_relative = verb > 1 and words[verb - 1] in grammar.PERSONAL_PRONOUNS
        return clause if score >= (3.5 if has_object else 4.5) and not is_relative else None
    is_inflected = classes.is_past(words[verb]) or (classes.is_third_person(words[verb]) and verb > 1)
    is_clear = (
        score >= 4 or (score >= 1.5 and has_object) or (score >= 1 and is_inflected and len(words) > verb + 2)
    )
    return clause if is_clear else None


def _after_pronoun(tokens: list[str]) -> Clause | None:
    """The word after "I" or "they" is the verb, whatever else it can be."""
    words = lowered(tokens)
    start = opening_length(words) if words else 0
    verb = verbs.skip_adverbs(words, start + 1)
    if verb >= len(words) or words[start] not in grammar.PERSONAL_PRONOUNS:
        return None
    if words[verb] not in grammar.AUXILIARIES and not classes.verb_lemma(words[verb]):
        return None
    return Clause(tokens, words, start, start + 1, verb, verbs.verb_group_end(words, verb))


def lower_first(text: str) -> str:
    first, space, rest = text.partition(" ")
    if first in ("Vitamin", "Type"):
        return first.lower() + space + rest
    is_name = rest[:1].isupper() and first.lower() not in grammar.FUNCTION_WORDS
    if first == "I" or is_name:
        return text
    return (
        (first.lower() if first == "A" or _SURE_DRUG_ENDING.search(first) else mid_sentence([first])[0])
        + space
        + rest
    )


def last_noun_phrase(tokens: Sequence[str]) -> list[str]:
    """The phrase that ends these words, with its "of" phrases: "the risk of stroke"."""
    words = lowered(tokens)
    start = len(words)
    while start:
        word = words[start - 1]
        has_determiner = start < len(words) and words[start] in grammar.DETERMINERS
        if word == "of" and start > 1 and start < len(words):
            start -= 1
            continue
        is_verb = verbs.verb_prior(word) > 3 and start < len(words) and words[start] != "of"
        is_modifier = classes.is_participle(word) or (start > 1 and words[start - 2] in grammar.ARTICLES)
        if word in _ENDS_A_NOUN_PHRASE or has_determiner or (is_verb and not is_modifier):
            break
        start -= 1
    return list(tokens[start + (words[start : start + 1] == ["of"]) :])


def subject_text(clause: Clause) -> str:
    return lower_first(join(clause.subject))
