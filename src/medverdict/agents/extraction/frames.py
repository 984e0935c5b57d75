"""The wording around a statement: links to the sentence before, courtesies, and who says it."""

import re
from typing import NamedTuple

from medverdict.agents.extraction.chatter import CLINICIAN
from medverdict.agents.extraction.wording import clause_of, lower_first, pattern

_OPENER = pattern(r"""
    (?:(?:however|therefore|thus|hence|additionally|moreover|furthermore|also|overall|ultimately|instead
    |indeed|actually
    |(?:un)?fortunately|interestingly|importantly|notably|similarly|likewise|conversely|nevertheless
    |nonetheless|still|so|yet|now
    |meanwhile|finally|lastly|first(?:ly)?|second(?:ly)?|third(?:ly)?|next|besides|plus|well|honestly
    |basically|again|specifically
    |consequently|sadly|surprisingly|remarkably|crucially|personally|frankly|clearly|obviously|luckily
    |thankfully|alternatively
    |in (?:fact|addition|short|summary|conclusion|contrast|other words|particular|turn|reality|the meantime
    |my (?:opinion|view|experience)
    |(?:your|this|that) (?:\S+ )?case)|by contrast|on the (?:other hand|contrary)|for (?:example|instance)
    |as (?:a result|such|always|you (?:\w+ )?\w+)
    |that (?:being )?said|to (?:sum up|summari[sz]e|be (?:clear|honest)|answer your question)|of course
    |after all|what is more|best of all
    |yes|no|sure|certainly|absolutely|(?:great|good) question|(?:hi|hello|hey|dear)(?: [\w\[\]]+){0,2}
    |thanks?(?: you)?(?: for \w+(?: \w+)?)?
    |(?:please )?(?:do not worry|no worries|rest assured|remember|note|trust me|believe me)|good news
    |as an ai(?: \w+){0,2}
    |as a language model|as of (?:today|my [^,]{1,50})
    |based on (?:my|what you|the information|your) ?[^,]{0,50}
    |according to (?:them|him|her|(?:your|the) doctor))(?:,|!| [-–—])
    |(?:fact|truth|note|tip|warning|caution|important|answer|a|short answer|(?:the )?bottom line|summary
    |conclusions?|results?
    |findings|background|interpretation|key point|takeaway|tl;dr|update|remember|reality|verdict):
    |(?-i:[A-Z]{3,}[A-Z ,]*(?:[A-Z][a-z]+\.? \d+ )?)\((?:Reuters|AP|AFP)\) [-–—]|and|but|yet|however|thus
    |therefore|so(?! (?:far|much|many|long|do|does|is|are|called))) """)
_LINK_INSIDE = re.compile(
    r", (?:however|on the other hand|in turn|for (?:example|instance)|(?:in|by) contrast"
    r"|too),(?= (?:[a-z]+s|are|can|may|do|have) )"
)
_REGARDING = pattern(
    r"(?:regarding|as for|with regard to|when it comes to) (?P<topic>.{1,120}?), (?=(?:your|the) doctor "
    r"|they |I |it |these )"
    r"|regarding your [^,]{1,90}, "
)
_CLINICIAN = rf"(?:they|he|she|(?:your|the|my) (?:\w+ )?{CLINICIAN})"
_ADVERBS = r"(?: (?:also|did|do|does|just|still|have|has|had|would|further|\w+ly))*"
_TELLING = (
    r"(?:mention|note|explain|emphasi[sz]e|stress|say|said|state|believe|think|thought|feel|felt|suspect"
    r"|add|clarif(?:y|ie)"
    r"|confirm|acknowledge|(?:advise|suggest)(?!\w* (?:that )?you )|warn|point(?:s|ed)? out"
    r"|(?:re)?assure[sd]? you|remind(?:s|ed)? you|(?:tells?|told) (?:you|me)"
    r"|let you know|you to know|know|understand|find|found|show|observe|conclude|demonstrate|report)(?:e?s"
    r"|e?d|n)?"
)
_WANTING = r"(?: (?:wants?|wanted|like)(?: to)?)?"
_ASSERTS = pattern(rf"""
    (?:(?P<doctor>{_CLINICIAN})|I|we){_ADVERBS}{_WANTING} {_TELLING}(?: that,?|,)?
    |(?:I am|we are) (?:\w+ )?(?:sure|certain|confident|convinced|afraid)(?: that)?
    |(?:it is (?:\w+ )?(?:important|worth|worthwhile|essential|crucial|good) (?:to )?
    |please |you should |but )?
    (?:not(?:e|ing)|remember(?:ing)?|keep(?:ing)? in mind|bear in mind|mention(?:ing)?|be aware
    |know(?:ing)?|understand|rest assured) that
    |(?:please )?(?:keep in mind|rest assured)|it should be noted that|did you know(?: that)?
    |(?:this|that|which|it) (?:also |simply )?(?:means(?: that)?|(?:suggests|shows|indicates|implies) that
    |is (?:\w+ly )?(?:because|why|due to the fact that))
    |the (?:good news|bad news|truth|fact|reality|problem|reason|bottom line|short answer
    |answer) is(?: that|,|:)
    |it (?:turns out|is (?:true|clear|well[ -]known|known|well established|a fact))(?: that|,)""")
_REPORTING = (
    r"(?-i:says?|said|states?|stated|reports?|reported|finds?|found|shows?|showed|shown|suggests?|suggested"
    r"|concludes?"
    r"|concluded|confirms?|confirmed|indicates?|indicated|demonstrates?|demonstrated|reveals?|revealed"
    r"|warns?|warned"
    r"|notes?|noted|explains?|explained|estimates?|estimated|announced|wrote|writes|adds|added|agrees?"
    r"|proves?|proved|proven|told \w+)"
)
_STUDY = (
    r"\b(?:stud(?:y|ies)|trials?|research|reviews?|meta-analys[ie]s|papers?|reports?|surveys?|analys[ie]s"
    r"|evidence|data"
    r"|results|findings|guidelines?|experts?|scientists?|researchers?|doctors|authors?|officials?|team)\b"
)
_SOURCE_FIRST = pattern(rf"(?P<source>.{{2,160}}?){_ADVERBS} {_REPORTING}(?P<that> that|:|,)? (?P<said>.+)")
_ACCORDING = pattern(r"according to (?P<source>[^,]{2,120}), (?P<said>.+)")
_SOURCE_LAST = pattern(rf"""
    (?P<said>.+?)(?:,|(?<=,["”])) (?:according to (?P<source>.{{2,120}})|(?:said|says|explained|explains
    |added|wrote) (?P<named>(?-i:[A-Z]|the ).{{2,160}})
    |(?P<speaker>(?:[\w.'’-]+ ){{0,5}}?[\w.'’-]+){_ADVERBS} {_REPORTING}(?: (?:on|in) (?:\w+ ?){{1,3}})?)""")
_DOUBT = pattern(
    r"\b(?:no|not|never|few|little|nobody|none|cannot|fail\w*|false\w*|wrong\w*|if|whether|retracted"
    r"|discredited|flawed)\b"
)
_SETTING = pattern(r"""
    \b(?:in|on|of|among|involving) (?:(?:about|over|nearly
    |more than) )?(?:[\d,]+ )?(?P<group>(?:[a-z-]+ ){0,2}?
    (?:mice|rats|animals|cells|monkeys|patients|adults|children|infants|women|men|people|smokers
    |athletes)(?: (?:with|aged|over|under) [^,]+)?)
    |\b(?P<kind>animal|mouse|rat|rodent|laboratory|lab|cell|test-tube|in vitro) (?:stud|research|experiment
    |model|data|test)""")
_PUBLICATION = re.compile(
    r"\b(?:19|20)\d\d\b|\bet al\b|\bpublished\b|\b[A-Z]{3,}\b"
    r"|\b(?:Journal|Lancet|Nature|Cochrane|University|Institutes?"
    r"|Organi[sz]ation|Association|Agency|Administration|Cent(?:er|re)s?|Department|Academy|College|Society"
    r"|Clinic|Ministry|Harvard)\b"
)
_HEARSAY = pattern(r"""
    (?:(?:some|many|most|a lot of)(?: (?!stud|research|expert|scientist|doctor|trial)\w+){0,2}|people
    |critics|proponents|advocates|sceptics|skeptics)
    (?: \w+ly| still| often)? (?:believe|think|claim|say|argue|insist|assume|fear)(?: that)?
    |you (?:may|might) have (?:heard|read)(?: that)?
    |it is (?:often|sometimes|commonly|widely) (?:said|claimed)(?: that)?""")
_MYTH = pattern(
    r"(?:myth(?: #?\d+)?|misconception|false):|(?:an?|one|another) (?:\w+ )?(?:myth|misconception) is that"
    r"|it is an? (?:\w+ )?(?:myth|misconception) that"
)
_DENIAL = pattern(r"""
    (?:(?:but|however|yet),? )?(?:(?:this|that|it|which)(?: claim| idea| belief)? is )?(?:\w+ly |just )?
    (?:false|untrue|not true|wrong|incorrect|not the case|a myth|a misconception)\W*""")


class Framed(NamedTuple):
    statement: str
    # The reader's own doctor says it.
    by_doctor: bool = False
    # The X of "Regarding X, ...".
    topic: str = ""


class Reported(NamedTuple):
    statement: str
    # The source is a named paper or institution, so that it said this is a claim too.
    is_published: bool
    is_named: bool


def unframe(text: str) -> Framed:
    """The X of "However, X", "I think that X" and "Your doctor wants to remind you that X"."""
    text, by_doctor, topic = _LINK_INSIDE.sub("", text), False, ""
    while True:
        if regarding := _REGARDING.match(text):
            text, topic = text[regarding.end() :], (regarding["topic"] or "").partition(",")[0]
        if (opener := _OPENER.match(text)) and re.search(r"[^\W_]", text[opener.end() :]):
            text = text[opener.end() :]
            continue
        frame = _ASSERTS.match(text)
        inner = text[frame.end() + 1 :] if frame and text[frame.end() : frame.end() + 1] == " " else ""
        is_marked = frame and frame[0].endswith(("that", "that,", "because", "why"))
        if not frame or not inner or not (is_marked or not _opens_an_object(inner)):
            return Framed(text, by_doctor, topic)
        text, by_doctor = inner, by_doctor or bool(frame["doctor"])


def reported(text: str) -> Reported | None:
    """What a study, an institution or a named person is said to have stated."""
    found = _ACCORDING.fullmatch(text) or _SOURCE_LAST.fullmatch(text) or _source_first(text)
    if not found:
        return None
    groups = found.groupdict()
    source = groups["source"] or groups.get("named") or groups["speaker"]
    statement = found["said"]
    # In "X works and doctors say that Y", what looks like the source has a claim of its own.
    if " that " in source or any(
        clause_of(source[: link.start()]) for link in re.finditer(r" and |; ", source)
    ):
        return None
    if quoted := re.fullmatch(r"[\"“]([^\"“”]+?)[,.]?[\"”]", statement):
        statement = quoted[1]
    is_named = bool(re.search(r"(?<=\w )[A-Z]|^[A-Z]\w*[A-Z]", source)) or lower_first(source)[0].isupper()
    is_person = groups.get("named") or re.match(r"Dr\b|Prof\b", source)
    is_published = bool(_PUBLICATION.search(source)) and not is_person
    is_source = (
        is_named
        or is_published
        or re.search(_STUDY, source, re.IGNORECASE)
        or source.lower() in ("he", "she", "they")
    )
    if (
        not is_source
        or _DOUBT.search(text.replace(found["said"], " "))
        or not (quoted or clause_of(statement))
    ):
        return None
    # "A study in mice found that X" claims X for mice only.
    if setting := _SETTING.search(source):
        group = setting["group"] or ("cells" if setting["kind"].lower()[0] in "lcti" else "animals")
        if group.split()[-1] not in statement:
            statement = f"in {group}, {lower_first(statement)}"
    return Reported(statement, is_published, is_named)


def hearsay(text: str) -> str | None:
    """The X of "many people believe that X", which the text does not assert."""
    return _inside(_HEARSAY, text)


def myth(text: str) -> str | None:
    """The X of "Myth: X"."""
    return _inside(_MYTH, text)


def is_denial(text: str) -> bool:
    return bool(_DENIAL.fullmatch(text))


def denied(statement: str) -> str:
    """In the wording that the claim graph reads as NOT."""
    return f"It is not true that {lower_first(statement)}"


def _inside(frame: re.Pattern[str], text: str) -> str | None:
    found = frame.match(text)
    inner = text[found.end() :].strip(' "“”') if found else ""
    return inner if clause_of(inner) else None


def _source_first(text: str) -> re.Match[str] | None:
    found = _SOURCE_FIRST.fullmatch(text)
    if not found or re.search(
        r"\b(?:is|are|was|were|but|because|although|while|which|that)\b", found["source"]
    ):
        return None
    return found if found["that"] or not _opens_an_object(found["said"]) else None


def _opens_an_object(text: str) -> bool:
    """In "they understand your fears about what is going on", no statement is reported."""
    clause = clause_of(text, sure=True)
    if clause is None or re.match(r"(?:to|how|what|why|if|whether|against|about|more|in|of|by)\b", text):
        return True
    return len(clause.subject) > 5 or bool({"to", "not", "about"}.intersection(clause.subject))
