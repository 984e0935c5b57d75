"""What kind of article a text is, what type each claim has, and how much harm a false one can do."""

import re

from medverdict.agents.extraction.wording import DOSE, is_about_health, is_drug, pattern
from medverdict.domain.articles import ArticleClass, ClaimType, Severity

# A class needs two different cues of its own. A text with none, such as an answer, is read as a blog.
_CLASS_CUES: dict[ArticleClass, re.Pattern[str]] = {
    "academic": pattern(r"""
        (?m:^\W*(?:abstract|methods?|results|discussion|conclusions?)\W*(?:$|:))|\bet al\b|95% ?CI
        |\bp ?[<=] ?0?\.\d
        |\bwe (?:enrolled|recruited|randomi[sz]ed|randomly|conducted|analy[sz]ed|searched|assessed
        |observed)|\bprimary (?:outcome|end ?point)"""),
    "product": pattern(r"""
        \b(?:buy|order|shop) (?:now|today|yours)|add to cart|money.back|free shipping
        |\bour (?:\w+ )?(?:formula|product|blend|customers)
        |[™®]|\d+% off|\bonly [$€£]\d|limited.time|clinically proven|not intended to diagnose
        |\bper bottle"""),
    "policy": pattern(r"""
        \bshall\b|\bthis (?:policy|guideline|guidance|regulation|directive)|\bmember states\b
        |\bpursuant to\b|\bcomplian(?:ce|t)\b
        |\b(?:providers|employers|facilities|clinicians|staff|authorities) (?:must|should)
        |\brecommendation \d|\beffective date\b"""),
    "news": pattern(r"""
        [,.]["”] (?:\w+ ){0,3}said|\b(?:said|announced|reported) (?:on )?\w+day\b
        |\bspokes(?:person|man|woman)\b|\((?:Reuters|AP|AFP)\)
        |\btold (?:reporters|the \w+)|\bofficials\b|\bin a statement\b|\bnew (?:study|research)\b
        |\bresearchers (?:said|say|reported)
        |\bpublished (?:on )?(?:\w+day|this week|today)|\bwas not involved in"""),
    "opinion": pattern(r"""
        \bI (?:believe|think|argue)\b|\bin my (?:view|opinion)\b|\bop-ed\b|\beditorial\b|\bit is time\b
        |\bit['’]s time\b
        |\b(?:we|governments?|ministers|politicians) (?:must|should|need to|ought to)\b|\bshameful\b
        |\bdisgrace\b"""),
}
_BODY = (
    r"(?-i:\b(?:FDA|CDC|WHO|NHS|NICE|EMA|NIH|USPSTF|ACOG|AHA|AAP|MHRA|EPA)\b|\b(?:Organi[sz]ation"
    r"|Administration|Agency"
    r"|Association|Academy|Ministry|Department|Court|Congress|Parliament|Institutes?|University|Society"
    r"|Commission)\b)"
    r"|\b(?:government|regulators?|guidelines|authorities)\b"
)
# The first that matches is the claim's type.
_TYPE_CUES: dict[ClaimType, re.Pattern[str]] = {
    "attribution": pattern(r"""
        \bet al\b|\b(?:was|were) (?:first )?(?:published|written|authored)\b
        |\b(?:published|wrote|authored) (?:an?|the|\w+) (?:\w+ )?
        (?:study|paper|trial|review|report|book|article|meta-analysis)|^according to\b"""),
    "monetary": pattern(
        r"[$€£¥₹] ?\d|\d ?(?:\w+illion )?(?:dollars|euros|USD|EUR|GBP|cents)\b"
        r"|\b(?:costs?|prices?d?|cheaper|expensive)\b"
    ),
    "institutional": pattern(rf"""
        (?:{_BODY}).*\b(?:approv|recommend|ban|authori[sz]|licen[sc]|classif|requir|advis|recall|declar
        |warn|rul|held|regulat)
        |\b(?:approved|recommended|banned|authori[sz]ed|licensed|classified|recalled
        |regulated) .*\bby .*(?:{_BODY})|\bFDA-approved"""),
    "statistical": pattern(r"""
        \d ?(?:%|per ?cent)|\b(?:\d+|one|two|three|nine) (?:in|out of) (?:\d|three|four|five|ten)
        |\b(?:half|third|quarter)s? of\b|\b(?:m|b)illions?\b
        |\b(?:odds|hazard|risk) ratio|\bon average\b|\d,\d{3} (?:people|deaths|cases|patients)
        |\b(?:doubles|triples|halves)\b|\d[ -]?(?:fold|times)\b"""),
    "comparative": pattern(
        r"\bthan\b(?! \d)|\bcompared (?:with|to)\b|\bas \w+ as\b(?<!well as)|\b(?:superior|inferior) to\b"
        r"|\bthe (?:most|least|best|worst|\w{3,}est)\b|\bversus\b|\bvs\b|\boutperform"
    ),
    "temporal": pattern(
        r"\b(?:in|since|by|until|from|before|after|of) (?:the )?(?:\w+ )?(?:1[5-9]|20)\d\d(?:s\b"
        r"|\b(?! ?(?:[mµμ]?g|IU|m[lL])))|, (?:1[5-9]|20)\d\d\b|\b(?:years|decades) ago\b|\bcentury\b"
    ),
    "technical": pattern(r"""
        \b(?:enzymes?|receptors?|genes?|pathways?|inhibits?|binds?|encodes?|molecul\w+|metaboli[sz]e\w*
        |half-life|kinases?|[mt]?RNA|DNA
        |synthesis|algorithms?|software|wavelengths?|cataly[sz]\w+)\b"""),
}
_SAFETY = pattern(r"""
    \b(?:(?:un)?safe\w*|harm\w*|danger\w*|toxic\w*|poison\w*|side[ -]effects?|adverse|interact\w*
    |contraindicat\w+|pregnan\w+|breast-?fe\w+
    |allerg\w+|fatal|lethal|addict\w+|cures? (?:\w+ )?(?:cancer|diabetes|HIV|AIDS)|recommended|instead of
    |replaces?|stop(?:ping)? taking|emergency
    |(?:vaccin\w+|drugs?|medic\w+|shots?) (?:\w+ ){0,2}(?:causes?|kills?|increases? the risk))\b""")
_OPENING_CHARACTERS = 20_000


def classify_article(text: str) -> ArticleClass:
    opening = text[:_OPENING_CHARACTERS]
    cues = {
        name: len({cue[0].lower() for cue in found.finditer(opening)}) for name, found in _CLASS_CUES.items()
    }
    best = max(cues, key=cues.__getitem__)
    return best if cues[best] >= 2 else "blog"


def claim_type(claim: str) -> ClaimType:
    return next((name for name, cue in _TYPE_CUES.items() if cue.search(claim)), "factual")


def severity(claim: str) -> Severity:
    """Of a false claim: high for a dose or for safety, medium for other health claims."""
    harms = re.match(r"(\w+) (?:\w+ ){0,3}?(?:causes?|increases? the risk)\b", claim)
    if DOSE.search(claim) or _SAFETY.search(claim) or (harms and is_drug(harms[1])):
        return "high"
    return "medium" if is_about_health(claim) else "low"
