"""Which outcomes did the study look at?"""

import itertools
import re
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.mentions import concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording

_HARMS = cue(
    r"(?:serious |severe )?(?:adverse (?:events?|effects?|reactions?)|side[- ]effects?)|deaths?|mortality"
    r"|bleeding|ha?emorrhage|stillbirths?|miscarriages?|(?:birth|congenital) (?:defects?|anomal\w+)"
    r"|malformations?|(?:preterm|premature) (?:births?|delivery)|birth ?weight|hospitali[sz]ations?"
    r"|\w*toxicity|infections?|cancers?|(?:liver|kidney|renal|hepatic|heart) (?:\w+ )?(?:injury|failure"
    r"|damage|function|enzymes)|strokes?|seizures?|arrhythmias?|thrombosis|allerg\w+|anaphylaxis|nausea"
    r"|vomiting|diarrho?ea|headaches?|dizziness|rash|hypoglyca?emia|complications|autism|suicid\w+"
)
_FEWEST_FOR_SAFETY = 100
# Within a group, a finding on one site says nothing of another.
_JOINTS = (
    r"knees?|gonarthro\w+|patell\w+|tibiofemoral", r"hips?|coxarthro\w+|femoral", r"shoulders?|rotator cuff",
    r"ankles?", r"wrists?|carpal", r"elbows?|epicondyl\w+",
)  # fmt: skip
_CANCER_SITES = (
    r"breasts?|mammary", r"lungs?|pulmonary|bronch\w+|n?sclc", r"prostat\w+", r"ovar(?:y|ies|ian)",
    r"colorect\w+|colon(?:ic)?|rect(?:al|um)|bowel|intestin\w+", r"pancrea\w+", r"cervi(?:x|cal)", r"bladder",
    r"stomach|gastric", r"liver|hepat\w+",
)  # fmt: skip
_CANCER = cue(r"cancers?|carcinomas?|tumou?rs?")


def check_outcome(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A trial says what it measured. The selector must doubt it too, as it may know a paraphrase."""
    outcome = concepts_of(wording.subclaim.object)
    doubted = reading.study.design == "randomized_trial" and reading.best_quote.relevance < 0
    if outcome and doubted and not wording.safety and not mentions_in(reading.context).share(outcome):
        yield Caveat("other_outcome", f"It does not report on {wording.subclaim.object}.", "indirect")


def check_site(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A study of the hip says nothing of the knee, nor one of lung cancer of breast cancer."""
    if not wording.clinical:
        return
    for group in (_JOINTS, _CANCER_SITES) if _CANCER.search(wording.text) else (_JOINTS,):
        claimed = [site for site in map(cue, group) if site.search(wording.text)]
        other = cue("|".join(group)).search(reading.premise)
        if claimed and other and not any(site.search(reading.context) for site in claimed):
            yield Caveat(
                "other_outcome", f"It is about another part of the body ({other[0].lower()}).", "indirect"
            )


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
