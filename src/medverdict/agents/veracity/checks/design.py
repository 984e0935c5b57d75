"""Can a study of this design show what the claim says?"""

import math
from collections.abc import Iterator

from medverdict.agents.veracity import cues
from medverdict.agents.veracity.checks.figures import relative_changes
from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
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
