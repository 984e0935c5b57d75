"""The wording around a claim: who says it, and whether it is denied."""

import re

from medverdict.agents.decomposition.split_words import PEOPLE
from medverdict.text.clauses import parse
from medverdict.text.tokens import tokenize

_SPEAKERS = (
    r"people|some|many|they|everyone|everybody|someone|somebody|folks|experts?|doctors?|scientists?"
    r"|researchers?"
    r"|stud(?:y|ies)|research|trials?|evidence|data|science|reports?|reviews?|meta-analys[ie]s|papers?"
    r"|articles?"
    r"|posts?|videos?|websites?|blogs?|news|friends?|mother|mom|mum|father|dad|grandm\w+|aunt|uncle"
    r"|neighbou?r"
    r"|sister|brother|wife|husband|nurses?|pharmacists?|physicians?|gp|nutritionists?|influencers?|officials?"
    r"|authors?|results|findings|analysis|sources?|rumou?rs?|internet|media|manufacturer|company|cdc|fda|nhs"
    r"|(?-i:WHO)|I|we"
)
_SAYING = (
    r"says?|said|saying|claim(?:s|ed|ing)?|show(?:s|ed|n)?|suggest(?:s|ed)?|prove[sdn]?|finds?|found"
    r"|believes?"
    r"|thinks?|report(?:s|ed)?|confirm(?:s|ed)?|indicate[sd]?|demonstrate[sd]?|reveal(?:s|ed)?|conclude[sd]?"
    r"|warn(?:s|ed)?|insists?|agree|knows?|heard?|read|swears?|argues?|states?|(?:told|tells?|telling)"
    r" (?:me|us|you)"
    r"|(?:was|were|been) told"
)
# "No study shows that X" and "few doctors believe that X" do not assert X.
_DOUBTING = re.compile(
    r"\b(?:no|not|never|few|little|nobody|none|cannot|fail\w*|false\w*|wrong\w*|if)\b", re.I
)
_REPORTED = re.compile(
    rf"(?P<frame>(?:[\w'’-]+ ){{0,4}}?(?:{_SPEAKERS})(?:['’]ve)? (?:[\w'’-]+ ){{0,4}}?(?:{_SAYING})"
    r"(?: (?:online|somewhere|recently|on \w+))?)(?P<that> that|[,:])? (?P<claim>.+)",
    re.IGNORECASE,
)
_SETTING = re.compile(
    rf"\b(?:in|on) (?P<group>(?:\w+ )?(?:{'|'.join(sorted(PEOPLE))}))\b|\b(?:animal|mouse|rat|rodent) ",
    re.IGNORECASE,
)
_AFFIRMED = re.compile(
    r"(?:it (?:is|has been|was) (?:\w+ly |well[ -]|often |also )?(?:true|known|said|claimed|believed"
    r"|shown|proven"
    r"|proved|reported|thought|established|a fact|clear|the case|correct)(?: that|,)?"
    r"|there is (?:some |good |strong |clear )?(?:evidence|data|proof)(?: to suggest| to show| showing"
    r"| suggesting)? that"
    r"|(?:did )?you kn[eo]w(?: that)?|rumou?r has it(?: that)?|it turns out(?: that)?|the (?:truth"
    r"|fact) is(?: that|,)?"
    r"|(?:can you |please )*(?:check|verify|confirm|tell me) (?:if|whether|that)|I (?:wonder"
    r"|want to know) (?:if|whether)"
    r"|(?:fact|breaking|breaking news|claim|psa|fyi|warning|reminder|true or false|fact[ -]check|question"
    r"|q)\s?:"
    r"|(?:according|contrary) to [^,]{1,60},|(?:shows|showed|found|says|suggests|proves) that|in my"
    r" (?:opinion|view|experience),?|(?:in fact|in addition|of course|overall),"
    r"|(?:apparently|reportedly|allegedly|supposedly|honestly|basically|omg|wow|also|however|moreover"
    r"|furthermore|additionally|indeed|plus|and|but|yet|actually),?|(?:so|yes|well|besides|meanwhile),)"
    r" (?P<claim>.+)",
    re.IGNORECASE,
)
_ATTRIBUTED = re.compile(
    rf"(?P<claim>.+?),(?: according to [^,]+| (?:\w+ ){{0,3}}(?:{_SPEAKERS}) (?:has |have )?(?:{_SAYING})"
    rf"| (?:says|said) [A-Z].+| too)",
    re.IGNORECASE,
)
_FALSE = (
    r"(?:(?:simply|just|completely|totally|absolutely|also) )?(?:false|untrue|not true|incorrect"
    r"|not correct|wrong"
    r"|not the case|nonsense|an? (?:\w+ )?(?:myth|lie|hoax|misconception|falsehood))"
)
_DENIED = re.compile(
    rf"(?:it (?:is|was) {_FALSE}(?: to (?:say|claim|think))?(?: that|,)?|(?:myth|false|debunked"
    rf"|fake news)\s?:) (?P<claim>.+)"
    rf"|(?:the (?:\w+ )?(?:claim|idea|belief|notion|rumou?r|theory) )?that (?P<named>.+) (?:is {_FALSE}"
    rf"|has been debunked)"
    rf"|(?P<before>.+?)(?:,| -| —|;) (?:but )?(?:that|this|which) is {_FALSE}",
    re.IGNORECASE,
)
_MISTAKEN = re.compile(
    r"(?:\w+ ){1,3}(?:wrongly|falsely|mistakenly) (?:believes?|thinks?|claims?|says?)(?: that)? (.+)",
    re.IGNORECASE,
)
_DENIES_PREVIOUS = re.compile(rf"(?:but )?(?:(?:that|this|it) is )?(?:{_FALSE}|myth)", re.IGNORECASE)


def unframe(text: str) -> str:
    """The X of "people say X", "it is true that X" and "X, doctors warn"."""
    while (inner := _inside(text)) is not None:
        text = inner
    return text


def denied_claim(text: str) -> str | None:
    """The X of "it is a myth that X"."""
    match = _DENIED.fullmatch(text)
    claim = match and (match["claim"] or match["named"] or match["before"])
    if mistaken := _MISTAKEN.fullmatch(text):
        claim = mistaken[1]
    return claim if claim and parse(tokenize(claim)) else None


def denies_previous(text: str) -> bool:
    """Whether a sentence is just "That is false"."""
    return _DENIES_PREVIOUS.fullmatch(text) is not None


def _inside(text: str) -> str | None:
    if quoted := re.fullmatch(r'["“‘\']([^"“”]+?)[.]?["”’\']', text):
        return quoted[1]
    if match := _AFFIRMED.fullmatch(text) or _ATTRIBUTED.fullmatch(text):
        claim = match["claim"]
        if _is_clause(claim.strip('"“”')) and not _DOUBTING.search(text[match.end("claim") :]):
            return claim
    match = _REPORTED.fullmatch(text)
    if not match or _DOUBTING.search(match["frame"]):
        return None
    # In "X is safe and doctors say Y", the words before the speaker are a claim of their own.
    lead = re.split(rf"\b(?:{_SPEAKERS})\b", match["frame"], maxsplit=1, flags=re.IGNORECASE)[0]
    if re.search(r"\b(?:and|but|is|are|who|that)\b", lead) or re.search(r"\b(?:who|but)\b", match["frame"]):
        return None
    if not _is_clause(match["claim"].strip('"“”')):
        return None
    # "Studies in mice show that X" claims X for mice only.
    if setting := _SETTING.search(match["frame"]):
        return f"in {setting['group'] or 'animals'}, {match['claim']}"
    return match["claim"]


def _is_clause(text: str) -> bool:
    tokens = tokenize(text)
    return (
        bool(tokens) and tokens[0] not in ("to", "in", "of", "by", "is", "are") and parse(tokens) is not None
    )
