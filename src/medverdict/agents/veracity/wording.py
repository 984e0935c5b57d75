"""What kind of thing a sub-claim asserts, which decides what evidence can settle it."""

import re
from dataclasses import dataclass

from medverdict.agents.veracity.cues import ASSOCIATION, cue
from medverdict.domain.claims import SubClaim
from medverdict.domain.designs import ANIMALS, CELLS, HUMANS
from medverdict.domain.results import Stance
from medverdict.text.terms import words
from medverdict.text.topics import is_condition

# The main verb's negation, not that in "people who do not smoke" or "never smokers".
_NEGATION = cue(
    r"(?<!who )(?<!that )(?<!which )(?:(?:do|does|did|is|are|was|were|has|have|can|could|will|would|should"
    r"|may) ?(?:not|n['’]t|never|(?-i:no))|can['’]t|won['’]t|makes no|fails? to)|^(?-i:No)"
    r"|never (?!smok)\w+(?:s|ed)|ineffective|useless|unrelated"
)
_SYMBOL = r"(?<!vitamin )(?-i:(?!COVID|SARS|LDL|HDL|HbA|[Oo]mega)[A-Za-z]{1,5}[-.]?\d+[A-Za-z]?)"
_MOLECULAR = cue(
    r"(?<!blood )(?<!sickle )cells?|cellular|genes?|genom\w+|proteins?|receptors?|enzymes?|express\w+"
    r"|pathways?|signal\w*|transcri\w+|translat\w+|phosphoryl\w+|methyl\w+|binds?|binding|kinases?"
    r"|[a-z]*[dr]nas?|chromatin|mutations?|mutants?|alleles?|knock\w+|ablation|deletion|deficient"
    r"|apoptosis|autophag\w+|mitochondri\w+|neurons?|neuronal|\w+cytes?|\w+blasts?|macrophages?"
    r"|neutrophils?|differentiation|proliferation|activat\w+|secret\w+|synthes\w+|membranes?|molecul\w+"
    rf"|embryo\w*|metabol(?:ism|ites?)|models?|evol\w+|species|domains?|\w+ptosis|targets?|{_SYMBOL}"
)
# Something that is done to a gene or a cell, not given to a person.
_LABORATORY_SUBJECT = cue(
    r"knock\w+|ablation|deletion|depletion|silencing|deficient|(?:over)?express\w+|signal\w+|pathways?"
    r"|mutants?|(?:loss|lack|absence|activation|inhibition|\w+regulation) of|genes?"
    rf"|(?:{_SYMBOL}|(?-i:[A-Z]{{4,}}))$|^(?:inhibiting|blocking|targeting)"
    r"|(?:cells|\w+cytes|macrophages|neurons|activation|phosphorylation|receptors?|kinases?|(?:autophagy"
    r"|\w+ase) deficiency|\d protein)$"
)
_HEALTH = cue(
    r"(?:good|bad) for|carcinogen\w*|toxic|harmful|dangerous|(?:un)?healthy|mortality|survival|lifespan"
    r"|memory|vaccin\w+|drugs?|supplements?|side[- ]effects?"
)
_TREATS = cue(
    r"cur(?:e|es|ed|ing)|treat(?:s|ed|ing|ments?)?|therap\w+|heals?|reliev\w+|remedy|effective|efficacy"
    r"|works?|safe|unsafe|clinical\w*|recommended|should|first-line|approved"
)
_HAS_EFFECT = cue(
    r"caus\w+|prevent\w*|(?:leads?|led) to|result(?:s|ed)? in|gives? you|makes? (?:you|people)"
    r"|(?:good|bad) for|(?:reduc|increas|rais|improv|decreas|reliev|cur|eas|damag|revers|halv|doubl|tripl"
    r"|enhanc|alleviat|induc)e[sd]?|(?:lower|boost|cut|worsen|shorten|prolong|extend|slow|delay|stop"
    r"|shrink|help|harm|heal|kill|treat|impair|protect|trigger|fight|combat|beat|strengthen|weaken|destroy"
    r"|burn|clear)(?:s|ed)?"
)
_COMPARES = cue(
    r"(?:is|are|was|were|have|has|had) (?:an? )?(?:\w+ )?(?:higher|lower|more|less|greater)|risk factors?"
)
_RECOMMENDS = cue(
    r"recommend\w*|should|guidelines?|(?:first|second)[- ]line|standard of care|treatment of choice"
)
_SAFETY = cue(r"safe|safely|harmless|no side[- ]effects|well[- ]tolerated")


@dataclass(frozen=True)
class Wording:
    subclaim: SubClaim
    negated: bool
    # It is about people's health, so that animal and cell work cannot settle it.
    clinical: bool
    # It says that something helps or harms.
    treatment: bool
    causal: bool
    recommendation: bool
    safety: bool

    @property
    def text(self) -> str:
        return self.subclaim.text

    def affirmed_by(self, stance: Stance) -> bool:
        """Whether a study with this stance says that the effect is there."""
        return stance == ("refutes" if self.negated else "supports")


def read_wording(subclaim: SubClaim) -> Wording:
    text = subclaim.text
    treats, has_effect = bool(_TREATS.search(text)), bool(_HAS_EFFECT.search(text))
    subject, outcome = subclaim.subject, subclaim.object or text
    if ANIMALS.search(text) or (CELLS.search(text) and not HUMANS.search(text)):
        clinical = False
    elif HUMANS.search(text) or re.search(r"\byour?\b", text, re.IGNORECASE):
        clinical = True
    elif _MOLECULAR.search(outcome):
        clinical = False
    else:
        on_health = has_effect or _HEALTH.search(text) or any(map(is_condition, words(text)))
        clinical = treats or bool(on_health and not _LABORATORY_SUBJECT.search(subject))
    return Wording(
        subclaim=subclaim,
        negated=bool(_NEGATION.search(text)),
        clinical=clinical,
        treatment=clinical and (treats or has_effect),
        causal=has_effect and not ASSOCIATION.search(text) and not _COMPARES.search(text),
        recommendation=bool(_RECOMMENDS.search(text)),
        safety=bool(_SAFETY.search(text)),
    )
