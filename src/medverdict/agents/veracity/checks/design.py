"""Can a study of this design and size show what the claim says?"""

import math
import re
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.checks.figures import relative_changes
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.text.quantities import RATIO_NAME
from medverdict.text.sentences import split_sentences

_WEAK_DESIGNS = {"case_report": "A case report", "opinion": "An opinion piece", "web": "A web page"}
_UNCONTROLLED = cue(
    r"(?:without a|no) control group|uncontrolled (?:\w+ )?(?:study|trial|series)|single[- ]arm"
)
_CONTROLLED = cue(r"placebo|(?:in|this) (?:a |the |our )?trial")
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
_FEWEST_FOR_A_NULL = 30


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


def check_causation(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if not (wording.causal and wording.clinical and wording.affirmed_by(reading.direction)):
        return
    study, disclaimed = reading.study, _DISCLAIMS_CAUSE.search(reading.context)
    only_linked = all(cues.ASSOCIATION.search(quote.span.text) for quote in reading.quotes)
    if not (study.observational or (study.design in ("unknown", "narrative_review") and only_linked)):
        return
    if study.design == "systematic_review" and not disclaimed:
        # Its opening may call the disease a cause of death: only its findings and last words count.
        concluded = cues.DENIED.sub("", f"{reading.quoted} {split_sentences(reading.context)[-1].text}")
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
