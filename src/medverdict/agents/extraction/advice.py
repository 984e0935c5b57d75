"""Advice as a statement: "Take 500 mg a day" says that taking 500 mg a day is recommended."""

import re

from medverdict.agents.extraction.chatter import CLINICIAN, is_reassurance, is_referral
from medverdict.agents.extraction.wording import (
    DOSE,
    health_words,
    is_about_health,
    lower_first,
    pattern,
    specific_health_words,
)
from medverdict.domain.articles import SkipReason
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.terms import word_set
from medverdict.text.tokens import lowered, tokenize

_ADVISER = (
    rf"(?:I|we|they|he|she|(?:your|the) (?:\w+ )?{CLINICIAN})(?: (?:would|do|does|did|also|still|\w+ly))*"
)
_CONDITION = pattern(r"""
    (?:if|when|whenever|unless|before|after|while|for|to|in|as long as|once|should you|during|at)\b""")
_ADVISES = pattern(rf"""
    (?:{_ADVISER} (?P<not>not )?(?:recommend|advise|suggest|encourage|urge)(?:s|e?d)?(?! that (?!you\b))
    (?P<against> against)?(?: (?:that )?you(?: should| to)?| to)?
    |(?:their|my|our|his|her) (?:recommendations?|advice)(?: for you)? (?:is|are) to
    |it (?:is|would be|may be|might be) (?:\w+ )??(?:best|important|essential|crucial|advisable|wise|vital
    |a good idea|worth)
    (?: for you)?(?: (?P<neg>not) to| to| that you|(?= \w+ing\b))
    |you (?:\w+ly |also )?(?:should|must|need to|ought to|(?:may|might) (?:want|wish) to|will need to
    |have to)(?! be\b| have\b)
    ) (?P<action>.+)""")
_SOFTENERS = pattern(
    r"^(?:(?:please|always|just|also|simply|first|then|instead|next|finally|and),? |(?:make|be) sure (?:to"
    r"|you) |remember to |feel free to |do not (?:hesitate|forget) to |try to )+"
)
_PROHIBITION = pattern(r"^(?:do not|not to|not|never) (?:to )?")
_COMMANDS = word_set("""
    take avoid stop start drink eat use apply try give keep get ask see consult call contact talk speak seek
    tell visit check consider continue follow wash rest stay limit reduce increase double skip mix swallow
    inject chew store schedule make go be wear put place add choose aim discuss remember read let do cut
    quit switch replace monitor watch drive exercise wait combine rinse gargle rub induce inform manage
    maintain practice ensure buy order reach share provide review purchase adjust
""")
_SECOND_GERUND = re.compile(r"(?:(?<= and )|(?<= or ))[a-z]+ing(?= (?:it|them|an?|the|your)\b)")
_TREATING = pattern(
    r"^(?:\w+ )?(?:tak|stop|drink|eat|appl|giv|doubl|skip|mix|swallow|inject|chew|quit|induc"
    r"|avoid)\w*\b(?! (?:care|action|a look|note|time|steps))"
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
        verbs.finite_score(words, at)
        >= (3 if at == verbs.skip_adverbs(words, 1) and classes.is_third_person(words[at]) else 5)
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
    first, _, rest = action.partition(" ")
    first = first.lower()
    is_verb = (
        first.strip(",") in _COMMANDS or classes.is_gerund(first) or (against and classes.is_base_verb(first))
    )
    if classes.is_gerund(first):
        # "taking A and avoiding B" becomes "take A and avoid B".
        first = classes.verb_lemma(first) or first
        rest = _SECOND_GERUND.sub(lambda verb: classes.verb_lemma(verb[0]) or verb[0], rest)
    if first == "need":
        statement = f"you {'do not ' * against}need {rest}"
    elif is_verb or (classes.is_base_verb(first) and action[0].islower() and not health_words(first)):
        statement = f"it is recommended {'not ' * against}to {first} {rest}".rstrip()
    else:
        statement = f"{lower_first(action)} is {'not ' * against}recommended"
    reason = _why_no_claim(condition, f"{first} {rest}".partition(" because ")[0], against)
    return f"{condition}, {statement}" if condition else statement, reason


def _why_no_claim(condition: str, action: str, against: bool) -> SkipReason | None:
    first_step = re.split(r"\b(?:and|or)\b", action)[0]
    if _TREATING.match(action) and (is_about_health(first_step) or health_words(condition)):
        return None
    if is_reassurance(action):
        return "reassurance"
    if is_referral(f"not {action}" if against and not re.match("delay|wait|forget", action) else action):
        return "referral"
    has_purpose = (against or condition.lower().startswith(("to ", "for "))) and specific_health_words(
        condition
    )
    return None if specific_health_words(action) or has_purpose or DOSE.search(action) else "advice"
