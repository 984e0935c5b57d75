"""Does what the study did, and found, carry as far as the claim goes?"""

import itertools
import math
import re
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.checks.figures import relative_changes
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.text.quantities import RATIO_NAME
from medverdict.text.sentences import split_sentences

_WEAK_DESIGNS = {"case_report": "A case report", "opinion": "An opinion piece", "web": "A web page"}
_UNCONTROLLED = cue(
    r"(?:without a|no) control group|uncontrolled (?:\w+ )?(?:study|trial|series)|single[- ]arm"
)
_CONTROLLED = cue(r"placebo|(?:in|this) (?:a |the |our )?trial")
# Strong wording in a claim, and what a finding must say to match it.
_STRONG_WORDING = (
    (cue(r"cur(?:e|es|ed|ative)"), cue(r"cur(?:e|es|ed|ative)|eradicat\w+|sustained virologic\w* response")),
    (
        cue(r"eliminat(?:es?|ed)|eradicat(?:es?|ed)|abolish(?:es)?|gets? rid of|wipes? out"),
        cue(
            r"eliminat\w+|eradicat\w+|abolish\w+|abrogat\w+|cur(?:e|es|ed)|clear(?:s|ed|ance)|complete(?:ly)?"
        ),
    ),
    (
        cue(r"revers(?:es|e(?! transcri))"),
        cue(r"revers\w+|restor\w+|regress(?:ed|ion of)|remission|rescu\w+|normali[sz]\w+"),
    ),
    (
        cue(
            r"always|guarantee\w*|completely|entirely|totally|(?:in|for) (?:all(?!-)|every)|every(?:one|body)"
            r"|(?:prevents?|stops?|cures?|kills?) (?:all(?![- ]cause)|every)"
        ),
        cue(
            r"always|all(?![- ]cause)|every(?! \d)\w*|complete(?:ly)?|entirely|totally|100 ?%|invariably"
            r"|universally|fully"
        ),
    ),
    (cue(r"permanent(?:ly)?|forever|for life"), cue(r"permanent\w*|life-?long|irreversibl\w+|for life")),
    (
        cue(r"instantly|immediately|overnight"),
        cue(r"instant\w*|immediate\w*|overnight|within (?:\w+ )?minutes"),
    ),
)
_DENIED = re.compile(r"\b(?:not|no|never|without|towards?|than)\b(?: \w+){1,4}", re.IGNORECASE)
_CONCLUDES_CAUSE = cue(
    r"caus(?:es|ed|al|ally|ative)|is an? (?:\w+ )?cause of(?! death)|carcinogen\w*|mendelian"
)
_DISCLAIMS_CAUSE = cue(
    r"(?:not|cannot|no|preclud\w+) (?:\w+ ){0,3}caus\w+|caus\w+ (?:\w+ ){0,2}(?:cannot|not|unclear"
    r"|uncertain|unproven)|(?:residual|unmeasured) confounding|reverse caus\w+"
)
_CONSISTENT = cue(r"dose[-– ](?:response|dependent)|consistent(?:ly|(?! with))")
_SNAPSHOT = cue(r"cross[-– ]sectional|ecological")
_INTERVAL = re.compile(
    rf"{RATIO_NAME}.{{0,30}}?(?:CI|interval)\D{{1,12}}(\d*\.\d+) ?(?:to|[-–—,]) ?(\d+\.?\d*)", re.I
)
_UNDERPOWERED = cue(r"under-?powered|not (?:adequately |sufficiently )?powered|too small to|imprecise")
# GRADE's rule of thumb for an appreciable benefit and harm, as ratios.
_BENEFIT, _HARM = 0.75, 1.25
_FEWEST_FOR_A_NULL, _FEWEST_FOR_SAFETY = 30, 100
_HARMS = cue(
    r"(?:serious |severe )?(?:adverse (?:events?|effects?|reactions?)|side[- ]effects?)|deaths?|mortality"
    r"|bleeding|ha?emorrhage|stillbirths?|miscarriages?|(?:birth|congenital) (?:defects?|anomal\w+)"
    r"|malformations?|(?:preterm|premature) (?:births?|delivery)|birth ?weight|hospitali[sz]ations?"
    r"|\w*toxicity|infections?|cancers?|(?:liver|kidney|renal|hepatic|heart) (?:\w+ )?(?:injury|failure"
    r"|damage|function|enzymes)|strokes?|seizures?|arrhythmias?|thrombosis|allerg\w+|anaphylaxis|nausea"
    r"|vomiting|diarrho?ea|headaches?|dizziness|rash|hypoglyca?emia|complications|autism|suicid\w+"
)


def check_role(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    roles = {quote.role for quote in reading.quotes}
    if reading.study.design == "protocol":
        yield Caveat("plan", "This describes a planned study, not its results.", "inconclusive")
    elif "finding" in roles:
        speculative = all(cues.SPECULATION.search(quote.span.text) for quote in reading.quotes)
        if speculative and wording.treatment and not cues.SPECULATION.search(wording.text):
            yield Caveat("speculation", "It says only that this might be so.", "not_alone", company=2)
    elif "background" in roles:
        message = "This is a background statement, not the paper's own finding."
        yield Caveat("background", message, "not_alone", company=2)
    elif "hearsay" in roles:
        yield Caveat("hearsay", "The paper reports a belief, not a finding.", "inconclusive")
    else:
        yield Caveat("aim", "This is an aim, a hypothesis or a method, not a finding.", "inconclusive")


def check_custom(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """That a remedy is used for something does not show that it works."""
    if wording.treatment and not re.search(r"\bused?\b", wording.text) and not wording.recommendation:
        sentences = [quote.span.text for quote in reading.quotes]
        if all(cues.CUSTOM.search(text) and not cues.OUTCOME.search(text) for text in sentences):
            yield Caveat("custom", "It says that this is used, not that it works.", "inconclusive")


def check_design(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    weak = "A preprint" if "preprint" in reading.document.flags else _WEAK_DESIGNS.get(reading.study.design)
    if wording.treatment and reading.study.design == "unknown" and _UNCONTROLLED.search(reading.context):
        weak = "A study with no control group" if wording.affirmed_by(reading.direction) else weak
    # Nor may it refute alone: under "it is a myth that", that would be a Supported.
    if weak and wording.clinical:
        yield Caveat("weak_design", f"{weak} cannot settle this alone.", "not_alone", company=math.inf)


def check_fragment(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A search finds some hopeful sentence on nearly any remedy. Alone, it is worth little."""
    document = reading.document
    bare = reading.brief and not (reading.given or document.title or document.publication_types)
    undescribed = reading.study.design in ("unknown", "narrative_review") and not reading.study.participants
    affirms = wording.treatment and wording.affirmed_by(reading.direction)
    if affirms and bare and undescribed and not _CONTROLLED.search(document.text):
        yield Caveat("fragment", "This excerpt does not say how it was studied.", "not_alone", company=3)


def check_strength(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if wording.affirmed_by(reading.direction):
        for claimed, needed in _STRONG_WORDING:
            if (word := claimed.search(wording.text)) and not needed.search(_DENIED.sub("", reading.quoted)):
                yield Caveat("weaker_finding", f'The finding is weaker than "{word[0]}".', "indirect")
                return


def check_causation(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if not (wording.causal and wording.clinical and wording.affirmed_by(reading.direction)):
        return
    study, disclaimed = reading.study, _DISCLAIMS_CAUSE.search(reading.context)
    only_linked = all(cues.ASSOCIATION.search(quote.span.text) for quote in reading.quotes)
    if not (study.observational or (study.design in ("unknown", "narrative_review") and only_linked)):
        return
    if study.design == "systematic_review" and not disclaimed:
        # Its opening may call the disease a cause of death: only its findings and last words count.
        concluded = _DENIED.sub("", f"{reading.quoted} {split_sentences(reading.context)[-1].text}")
        large = any(
            change.high <= 0.5 or change.low >= 2 for change in relative_changes(reading.quoted, None)
        )
        if large or _CONCLUDES_CAUSE.search(concluded) or _CONSISTENT.search(concluded):
            return
    company = math.inf if disclaimed or _SNAPSHOT.search(reading.context) else 3
    yield Caveat("association", "One association does not show a cause.", "not_alone", company)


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
    if intervals and all(_leaves_open(wording, low, high) for low, high in intervals):
        why = f"its interval, {intervals[0][0]} to {intervals[0][1]}, leaves room for one"
    elif _UNDERPOWERED.search(reading.context):
        why = "by its own account it was too small"
    elif participants and participants < _FEWEST_FOR_A_NULL and reading.study.design == "randomized_trial":
        why = f"it had only {participants} participants"
    else:
        return
    yield Caveat("imprecise", f"It found no effect, but {why}.", "not_alone", company=2)


def _leaves_open(wording: Wording, low: float, high: float) -> bool:
    """Whether an interval holds an appreciable effect of the kind that the claim is about."""
    if cues.DOWNWARD.search(wording.text):
        return low < _BENEFIT
    return high > _HARM if cues.UPWARD.search(wording.text) else low < _BENEFIT and high > _HARM


def check_every_outcome(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """Where a claim names two outcomes and was not split, a gain in one must not stand for both."""
    if wording.negated or not wording.treatment or reading.direction != "supports":
        return
    outcomes = [concepts_of(outcome) for outcome in re.split(r",? and |, ", wording.subclaim.object)]
    if len(outcomes) < 2 or cues.NULL_RESULT.search(wording.text):
        return
    clauses = [clause for quote in reading.quotes for clause in re.split(r"; |,? but ", quote.span.text)]
    null = mentions_in(" ".join(filter(cues.NULL_RESULT.search, clauses)))
    rest = mentions_in(" ".join(itertools.filterfalse(cues.NULL_RESULT.search, clauses)))
    for outcome in filter(None, outcomes):
        name = " ".join(names[0] for names in outcome)
        if null.share(outcome) > rest.share(outcome):
            yield Caveat("other_outcome", f"It found no effect on {name}.", "inconclusive")
        elif not mentions_in(reading.context).share(outcome):
            yield Caveat("other_outcome", f"It does not report on {name}.", "indirect")


def check_sufficiency(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if cues.INSUFFICIENT.search(wording.text):
        return
    # A review may be sure of one outcome and unsure of another: the doubt must be about this one.
    wanted = concepts_of(wording.subclaim.object or wording.text)
    needed = mentions_in(reading.best_quote.span.text).share(wanted)
    doubts = [quote.span.text for quote in reading.quotes if cues.INSUFFICIENT.search(quote.span.text)]
    # An abstract opens by saying what was unknown before the study.
    doubts = [text for text in doubts if text in (reading.best_quote.span.text, reading.quotes[-1].span.text)]
    if any(mentions_in(text).share(wanted) >= needed for text in doubts):
        yield Caveat(
            "insufficient_evidence", "It reports that the evidence is lacking or unclear.", "inconclusive"
        )


def check_safety(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if wording.safety:
        named = _HARMS.findall(reading.quoted) + _HARMS.findall(reading.context)
        outcomes = [harm for harm in dict.fromkeys(map(str.lower, named)) if harm not in wording.text.lower()]
        listed = ", ".join(outcomes[:6]) or "only those in the quote"
        yield Caveat("safety_outcomes", f"Safety outcomes examined: {listed}.")
        people = reading.study.participants
        if people and people < _FEWEST_FOR_SAFETY and wording.affirmed_by(reading.direction):
            yield Caveat(
                "imprecise", f"A study of {people} people would miss a rare harm.", "not_alone", company=2
            )
