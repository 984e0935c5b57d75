"""What kind of thing a sub-claim asserts, which decides what evidence can settle it."""

import re
from dataclasses import dataclass

from medverdict.agents.veracity.cues import ASSOCIATION, cue
from medverdict.domain.claims import SubClaim
from medverdict.domain.designs import ANIMALS, CELLS, HUMANS
from medverdict.domain.results import Stance

_NEGATION = cue(r"not|no|never|cannot|\w+n['’]t|fails? to|ineffective|useless|unrelated")
_MOLECULAR = cue(
    r"(?<!blood )(?<!sickle )cells?|cellular|genes?|genom\w+|proteins?|receptors?|enzymes?|express\w+|pathways?"
    r"|signal\w*|transcri\w+|translat\w+|phosphoryl\w+|methyl\w+|binds?|binding|kinases?|[a-z]*[dr]nas?|chromatin"
    r"|mutations?|mutants?|alleles?|knock\w+|ablation|deletion|deficient|apoptosis|autophag\w+|mitochondri\w+"
    r"|neurons?|neuronal|\w+cytes?|\w+blasts?|macrophages?|neutrophils?|differentiation|proliferation|activat\w+"
    r"|secret\w+|synthes\w+|membranes?|molecul\w+|embryo\w*|metabol(?:ism|ites?)|models?|evol\w+|species|domains?"
    r"|(?-i:(?!COVID|SARS|LDL|HDL|HbA|B12|D3)[A-Za-z]{1,5}-?\d+[A-Za-z]?)"
)
_TREATS = cue(
    r"cur(?:e|es|ed|ing)|treat(?:s|ed|ing|ments?)?|therap\w+|heals?|reliev\w+|remedy|effective|efficacy|works?"
    r"|safe|unsafe|clinical\w*|recommended|should|first-line|approved"
)
_HAS_EFFECT = cue(
    r"caus\w+|prevent\w*|protects?|leads? to|results? in|triggers?|induces?|gives? you|makes? (?:you|people)"
    r"|(?:reduc|increas|rais|improv|decreas|reliev|cur|eas|damag|revers|halv|doubl|tripl|enhanc|alleviat)es?"
    r"|(?:lower|boost|cut|worsen|shorten|prolong|extend|slow|delay|stop|shrink|help|harm|heal|kill|treat|impair)s?"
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
    if ANIMALS.search(text) or _says_in_cells(text):
        clinical = False
    elif HUMANS.search(text) or re.search(r"\b(?:your?|in (?:the )?human)\b", text, re.IGNORECASE):
        clinical = True
    else:
        molecular = bool(_MOLECULAR.search(subclaim.object or text))
        clinical = (treats and not molecular) or (has_effect and not _MOLECULAR.search(text))
    return Wording(
        subclaim=subclaim,
        negated=bool(_NEGATION.search(text)),
        clinical=clinical,
        treatment=clinical and (treats or has_effect),
        causal=has_effect and not ASSOCIATION.search(text) and not _COMPARES.search(text),
        recommendation=bool(_RECOMMENDS.search(text)),
        safety=bool(_SAFETY.search(text)),
    )


def _says_in_cells(text: str) -> bool:
    return bool(CELLS.search(text)) and not HUMANS.search(text)
