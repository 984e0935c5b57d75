"""What kind of sub-claim a text is, so far as that decides where to search."""

import re

_LABORATORY = re.compile(
    r"\b(?:mouse|mice|murine|rats?|rodents?|zebrafish|drosophila|yeast cells?|elegans|in vitro(?! fert)"
    r"|knock-?(?:out|down)|cell lines?|cells|signal+ing|pathways?|transcription\w*|phosphorylat\w+"
    r"|ubiquitin\w*|methylat\w+|acetylat\w+|express(?:ion|ed|es)|overexpress\w+|encod\w+|binds?|binding"
    r"|cataly[sz]\w+|locali[sz]\w+|promoters?|kinases?|differentiation|apoptosis|autophagy|histones?)\b",
    re.IGNORECASE,
)
_PEOPLE = re.compile(
    r"\b(?:patients?|people|adults?|children|infants?|women|men|trials?|mortality|survival)\b", re.IGNORECASE
)
_TREATING = re.compile(
    r"\b(?:treat\w*|therap\w+|prevent\w*|cur(?:e[sd]?|ing)|reduc\w+|decreas\w+"
    r"|lower(?:s|ed|ing)?|improv\w+|reliev\w+"
    r"|(?:in)?effective|efficac\w+|protects?|shortens?|prolongs?|extends?|slows|helps?|eases?|works"
    r"|placebo|trials?|work (?:for|against)|superior)\b",
    re.IGNORECASE,
)


def is_clinical(text: str) -> bool:
    """Whether it is about people's health, which reviews and guidelines cover, not about the laboratory."""
    return bool(_PEOPLE.search(text)) or not _LABORATORY.search(text)


def is_about_treatment(text: str) -> bool:
    return is_clinical(text) and bool(_TREATING.search(text))
