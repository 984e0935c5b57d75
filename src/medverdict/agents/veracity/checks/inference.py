"""Does what the study did, and found, carry as far as the claim goes?"""

import math
import re
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.checks.figures import relative_changes
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.text.quantities import RATIO_NAME

_WEAK_DESIGNS = {"case_report": "A case report", "opinion": "An opinion piece", "web": "A web page"}
# Strong wording in a claim, and what a finding must say to match it.
_STRONG_WORDING = (
    (cue(r"cur(?:e|es|ed|ative)"), cue(r"cur(?:e|es|ed|ative)|eradicat\w+|sustained virologic\w* response")),
    (
        cue(r"eliminat(?:es?|ed)|eradicat(?:es?|ed)|abolish(?:es)?|gets? rid of|wipes? out"),
        cue(
            r"eliminat\w+|eradicat\w+|abolish\w+|abrogat\w+|cur(?:e|es|ed)|clear(?:s|ed|ance)|complete\w*|none"
        ),
    ),
    (
        cue(r"revers(?:es|e(?! transcri))"),
        cue(r"revers\w+|restor\w+|regress\w+|remission|rescu\w+|normali[sz]\w+"),
    ),
    (
        cue(
            r"always|guarantee\w*|completely|entirely|totally|(?:in|for) (?:all|every)|every(?:one|body)"
            r"|(?:prevents?|stops?|cures?|kills?) (?:all|every)"
        ),
        cue(
            r"always|all|every\w*|complete\w*|entire\w*|total\w*|100 ?%|invariabl\w+|universal\w*|none|fully"
        ),
    ),
    (cue(r"permanent(?:ly)?|forever|for life"), cue(r"permanent\w*|life-?long|irreversibl\w+|for life")),
    (
        cue(r"instantly|immediately|overnight"),
        cue(r"instant\w*|immediate\w*|overnight|within (?:\w+ )?minutes"),
    ),
)
_CONCLUDES_CAUSE = cue(r"caus(?:e|es|ed|al|ally|ative)|carcinogen\w*|attributable|mendelian")
_DISCLAIMS_CAUSE = cue(
    r"(?:not|cannot|no|preclud\w+) (?:\w+ ){0,3}caus\w+|caus\w+ (?:\w+ ){0,2}(?:cannot|not|unclear|uncertain|unproven)"
    r"|(?:residual|unmeasured) confounding|reverse caus\w+"
)
_CONSISTENT = cue(r"dose[-– ](?:response|dependent)|consistent(?:ly)?")
_INTERVAL = re.compile(
    rf"{RATIO_NAME}.{{0,30}}?(?:CI|interval)\D{{1,12}}(\d*\.\d+) ?(?:to|[-–—,]) ?(\d+\.?\d*)", re.I
)
_UNDERPOWERED = cue(r"under-?powered|not (?:adequately |sufficiently )?powered|too small to|imprecise")
# A null result whose interval holds both of these ratios rules out neither a benefit nor a harm (GRADE).
_BENEFIT, _HARM = 0.75, 1.25
_FEWEST_FOR_A_NULL = 30
_HARMS = cue(
    r"(?:serious |severe )?(?:adverse (?:events?|effects?|reactions?)|side[- ]effects?)|deaths?|mortality|bleeding"
    r"|ha?emorrhage|stillbirths?|miscarriages?|(?:birth|congenital) (?:defects?|anomal\w+)|malformations?"
    r"|(?:preterm|premature) (?:births?|delivery)|birth ?weight|hospitali[sz]ations?|\w*toxicity|infections?|cancers?"
    r"|(?:liver|kidney|renal|hepatic|heart) (?:\w+ )?(?:injury|failure|damage|function|enzymes)|strokes?|seizures?"
    r"|arrhythmias?|thrombosis|allerg\w+|anaphylaxis|nausea|vomiting|diarrho?ea|headaches?|dizziness|rash"
    r"|hypoglyca?emia|complications|autism|suicid\w+"
)


def check_role(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    roles = {quote.role for quote in reading.quotes}
    if reading.study.design == "protocol":
        yield Caveat("plan", "This describes a planned study, not its results.", "inconclusive")
    elif "finding" in roles:
        return
    elif "background" in roles:
        message = "This is a background statement, not the paper's own finding."
        yield Caveat("background", message, "not_alone", company=2)
    elif "hearsay" in roles:
        yield Caveat("hearsay", "The paper reports a belief, not a finding.", "inconclusive")
    else:
        yield Caveat("aim", "This is an aim or a hypothesis, not a finding.", "inconclusive")


def check_design(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    weak = "A preprint" if "preprint" in reading.document.flags else _WEAK_DESIGNS.get(reading.study.design)
    # Nor may it refute alone: under "it is a myth that", that would be a Supported.
    if weak and wording.treatment:
        yield Caveat("weak_design", f"{weak} cannot settle this alone.", "not_alone", company=math.inf)


def check_strength(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if wording.affirmed_by(reading.direction):
        for claimed, needed in _STRONG_WORDING:
            if (word := claimed.search(wording.text)) and not needed.search(reading.premise):
                yield Caveat("weaker_finding", f'The finding is weaker than "{word[0]}".', "indirect")
                return


def check_causation(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if not (wording.causal and wording.clinical and wording.affirmed_by(reading.direction)):
        return
    study, disclaimed = reading.study, _DISCLAIMS_CAUSE.search(reading.context)
    only_linked = all(cues.ASSOCIATION.search(quote.span.text) for quote in reading.quotes)
    if not (study.observational or (study.design == "unknown" and only_linked)):
        return
    if study.design == "systematic_review" and not disclaimed:
        large = any(
            change.high <= 0.5 or change.low >= 2 for change in relative_changes(reading.quoted, None)
        )
        if large or _CONCLUDES_CAUSE.search(reading.context) or _CONSISTENT.search(reading.context):
            return
    yield Caveat("association", "One association does not show a cause.", "not_alone", company=3)


def check_precision(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """Failing to find an effect shows that there is none only if the study could have found one."""
    sentence = reading.best_quote.span.text
    if (
        wording.affirmed_by(reading.direction)
        or not wording.clinical
        or not cues.NULL_RESULT.search(sentence)
    ):
        return
    intervals = [(float(low), float(high)) for low, high in _INTERVAL.findall(sentence.replace("·", "."))]
    participants = reading.study.participants
    if intervals and all(low < _BENEFIT and high > _HARM for low, high in intervals):
        why = f"its interval, {intervals[0][0]} to {intervals[0][1]}, allows both benefit and harm"
    elif _UNDERPOWERED.search(reading.context):
        why = "by its own account it was too small"
    elif participants and participants < _FEWEST_FOR_A_NULL and reading.study.design == "randomized_trial":
        why = f"it had only {participants} participants"
    else:
        return
    yield Caveat("imprecise", f"It found no effect, but {why}.", "not_alone", company=2)


def check_sufficiency(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    about_evidence = cues.INSUFFICIENT.search(wording.text)
    if not about_evidence and cues.INSUFFICIENT.search(reading.best_quote.span.text):
        yield Caveat(
            "insufficient_evidence", "It reports that the evidence is lacking or unclear.", "inconclusive"
        )


def check_safety(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if wording.safety:
        named = _HARMS.findall(reading.quoted) + _HARMS.findall(reading.context)
        outcomes = [harm for harm in dict.fromkeys(map(str.lower, named)) if harm not in wording.text.lower()]
        listed = ", ".join(outcomes[:6]) or "only those in the quote"
        yield Caveat("safety_outcomes", f"Safety outcomes examined: {listed}.")
