"""Advice as a statement: "Take 500 mg a day" says that taking 500 mg a day is recommended."""

import re

from medverdict.agents.extraction.chatter import CLINICIAN, is_reassurance, is_referral
from medverdict.agents.extraction.wording import DOSE, health_words, lower_first, pattern
from medverdict.domain.articles import SkipReason
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.terms import word_set
from medverdict.text.tokens import lowered, tokenize
from medverdict.text.topics import forms

_ADVISER = (
    rf"(?:I|we|they|he|she|(?:your|the) (?:\w+ )?{CLINICIAN})(?: (?:would|do|does|did|also|still|\w+ly))*"
)
_CONDITION = pattern(r"""
    (?:if|when|whenever|unless|before|after|while|for|to|in|as long as|once|should you|during|at)\b""")
_ADVISES = pattern(rf"""
    (?:{_ADVISER} (?P<not>not )?(?:recommend|advise|suggest|encourage|urge)(?:s|e?d)?(?! that (?!you\b))
    (?P<against> against)?(?: (?:that )?you(?: should| to)?| to)?
    |(?:their|my|our|his|her) (?:recommendations?|advice)(?: for you)? (?:is|are) to
    |it (?:is|would be|may be|might be) (?:\w+ )??(?:best|important|essential|crucial|advisable|wise|vital|a good idea|worth)
    (?: for you)?(?: (?P<neg>not) to| to| that you|(?= \w+ing\b))
    |you (?:\w+ly |also )?(?:should|must|need to|ought to|(?:may|might) (?:want|wish) to|will need to|have to)(?! be\b| have\b)
    ) (?P<action>.+)""")
_SOFTENERS = pattern(
    r"^(?:(?:please|always|just|also|simply|first|then|instead|next|finally|and),? |(?:make|be) sure (?:to|you) |remember to |try to )+"
)
_PROHIBITION = pattern(r"^(?:do not|not to|not|never) (?:to )?")
_COMMANDS = word_set("""
    take avoid stop start drink eat use apply try give keep get ask see consult call contact talk speak seek tell
    visit check consider continue follow wash rest stay limit reduce increase double skip mix swallow inject chew
    store schedule make go be wear put place add choose aim discuss remember read let do cut quit switch replace
    monitor watch drive exercise wait combine rinse gargle rub induce inform manage maintain practice ensure
""")
# Advice that has only such words names nothing that a study could have tested.
_VAGUE = word_set(
    "symptom treatment treat test risk safe safety effective healthy medication medicine anxiety prescription"
)
_TREATING = pattern(
    r"^(?:\w+ )?(?:tak|stop|drink|eat|appl|giv|doubl|skip|mix|swallow|inject|chew|quit|induc|avoid)\w*\b(?! (?:care|action|a look|note|time|steps))"
)


def read_advice(text: str) -> tuple[str, SkipReason | None] | None:
    """The claim that advice makes, and why it is none, if so. None if the text is not advice."""
    for condition, main in _readings(text):
        if (found := _action(main)) is not None:
            return _as_statement(condition, *found)
    return None


def is_command(text: str) -> bool:
    words = lowered(tokenize(_PROHIBITION.sub("", _SOFTENERS.sub("", text))))
    if not words or words[0] not in _COMMANDS:
        return bool(_PROHIBITION.match(text)) and bool(words) and classes.is_base_verb(words[0])
    # "Use of aspirin is common" and "Exercise lowers blood pressure" open with nouns.
    main = next(
        (
            at
            for at, word in enumerate(words)
            if word
            in grammar.SUBORDINATORS | grammar.COORDINATORS | {"to", ",", "you", "as", "before", "after"}
        ),
        len(words),
    )
    has_verb = any(
        verbs.finite_score(words, at) >= (3 if at == 1 and classes.is_third_person(words[at]) else 5)
        for at in range(1, main)
        if not grammar.RELATIVES.intersection(words[:at])
    )
    return words[1:2] != ["of"] and not has_verb


def _readings(text: str) -> list[tuple[str, str]]:
    """The text as a main clause, and then as a condition and a main clause, at each of its first commas."""
    commas = [comma.start() for comma in re.finditer(", ", text)][:4] if _CONDITION.match(text) else []
    return [("", text), *((text[:comma], text[comma + 2 :]) for comma in commas)]


def _action(text: str) -> tuple[str, bool] | None:
    """What is advised, and whether it is advised against."""
    against = False
    if found := _ADVISES.fullmatch(text):
        text, against = found["action"], bool(found["not"] or found["against"] or found["neg"])
    elif not is_command(text):
        return None
    text = _SOFTENERS.sub("", text)
    if forbidden := _PROHIBITION.match(text):
        return text[forbidden.end() :], not against
    return text, against


def _as_statement(condition: str, action: str, against: bool) -> tuple[str, SkipReason | None]:
    action = action[0].lower() + action[1:] if action.split()[0].lower() in _COMMANDS else lower_first(action)
    first = action.split()[0]
    if first == "need":
        statement = f"you {'do not ' * against}{action}"
    elif first in _COMMANDS or (classes.is_base_verb(first) and verbs.verb_prior(first) > 3):
        statement = f"it is recommended {'not ' * against}to {action}"
    else:
        main, comma, rest = action.partition(", especially ")
        statement = f"{main} is {'not ' * against}recommended{comma}{rest}"
    if condition:
        statement = f"{condition}, {statement}"
    treats = bool(_TREATING.match(action)) and bool(
        health_words(re.split(r"\b(?:and|or)\b", action)[0]) or health_words(condition)
    )
    if re.match(r"hesitat", action):
        return statement, "greeting"
    if is_reassurance(action) and not treats:
        return statement, "reassurance"
    if (
        is_referral(f"not {action}" if against and not re.match("delay|wait|forget", action) else action)
        and not treats
    ):
        return statement, "referral"
    specific = [word for word in health_words(action) if not forms(word) & _VAGUE]
    is_about_care = against and health_words(condition)
    return statement, None if specific or treats or is_about_care or DOSE.search(action) else "advice"
