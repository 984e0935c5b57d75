"""Is the study about the same treatment, species and people as the claim?"""

import re
from collections.abc import Iterator

from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.mentions import Concept, concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.domain.designs import ANIMALS, CELLS, HUMANS
from medverdict.text.word_classes import lemmas

_AGES = {
    "infants": cue(r"infan(?:ts?|cy)|bab(?:y|ies)|newborns?|neonat\w+|preterm|premature"),
    "children": cue(
        r"child(?:ren|hood)?|kids?|toddlers?|pa?ediatric|boys|girls|school\w*|infants?|juvenile|youths?"
    ),
    "adolescents": cue(r"adolescen\w+|teen\w*|youths?|young people"),
    "older people": cue(
        r"elderly|older|old (?:age|people)|seniors?|geriatric|aged(?! \d)|(?:aged?|over|≥|>) ?[6-9]\d"
    ),
    "adults": cue(r"adults?|adulthood|men|women|elderly|middle[- ]aged|postmenopausal"),
}
_SEXES = {
    "women": cue(r"wom[ae]n|females?|girls?|mothers?|maternal|\w*menopausal|pregnan\w+"),
    "men": cue(r"m[ae]n|males?|boys?|fathers?"),
}
_PREGNANCY = cue(
    r"(?<!non-)(?<!not )pregnan\w+|maternal|prenatal|antenatal|gestation\w*|trimester|periconception\w*"
)
# How a claim names each group. Results in people at large carry over to adults, women and men, not to the others.
_CLAIMED = {
    "infants": cue(r"infants?|bab(?:y|ies)|newborns?|neonates?"),
    "children": cue(r"child(?:ren)?|kids?|toddlers?|pa?ediatric"),
    "adolescents": cue(r"adolescents?|teen(?:ager)?s?"),
    "older people": cue(r"elderly|older (?:adults|people|patients|men|women)|seniors"),
    "adults": cue(r"(?<!older )adults"),
    "women": cue(r"women"),
    "men": cue(r"men"),
}
_GENERAL = {"adults", "women", "men"}
_LETTERED = re.compile(r"(\w{4,}) ([a-z]\d{0,2}|\d{1,2}|i+)", re.IGNORECASE)
_SPECIES = {
    "Homo sapiens": cue(r"humans?|people|patients?"),
    "Mus musculus": cue(r"mouse|mice|murine"),
    "Rattus norvegicus": cue(r"rats?"),
}


def check_subject(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A study that never names the drug, or names its sibling ("vitamin C" for "vitamin D"), is about another."""
    mentions = mentions_in(f"{reading.context}\n{reading.premise}")
    subject = concepts_of(wording.subclaim.subject) or concepts_of(wording.text)[:1]
    missing = [concept for concept in subject if not mentions.touches(concept)]
    if names := [concept for concept in missing if _is_proper_name(concept)]:
        if len(missing) == len(subject) or wording.treatment:
            yield Caveat("other_subject", f"The study does not mention {names[0][0]}.", "indirect")
            return
    for concept in concepts_of(wording.text):
        if (lettered := _LETTERED.fullmatch(concept[0])) and not mentions.names(concept):
            pattern = rf"\b{re.escape(lettered[1])} (?-i:[A-Z]\d{{0,2}}|\d{{1,2}}|I+)\b"
            if sibling := re.search(pattern, reading.context, re.IGNORECASE):
                yield Caveat("other_subject", f"It is about {sibling[0]}, not {concept[0]}.", "indirect")
                return


def _is_proper_name(concept: Concept) -> bool:
    """A word that no dictionary has, such as a drug's or a gene's, has no paraphrase."""
    name = concept[0].lower()
    return " " not in name and len(name) > 2 and not all(map(lemmas, name.split("-")))


def check_species(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    if species := reading.document.species:
        claimed = [name for name, pattern in _SPECIES.items() if pattern.search(wording.text)]
        if claimed and not any(name in species for name in claimed):
            yield Caveat("species", f"The entry is for {species}, not {claimed[0]}.", "indirect")
        return
    if not (wording.clinical or _is_about_human_biology(wording, reading)):
        return
    in_quotes = [ANIMALS.search(quote.span.text) or CELLS.search(quote.span.text) for quote in reading.quotes]
    only_lab_quotes = all(in_quotes) and not HUMANS.search(reading.quoted)
    if reading.study.design == "preclinical" or only_lab_quotes:
        animal = ANIMALS.search(reading.quoted) or ANIMALS.search(reading.context)
        studied = animal[0].lower() if animal else "animals or cells"
        yield Caveat("species", f"The finding is from work on {studied}, not people.", "indirect")


def _is_about_human_biology(wording: Wording, reading: Reading) -> bool:
    """Human cells can settle a claim about a human protein; a mouse alone cannot."""
    human = _SPECIES["Homo sapiens"]
    return bool(
        human.search(wording.text) and not ANIMALS.search(wording.text) and not human.search(reading.context)
    )


def check_population(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    described = "\n".join([reading.context, *reading.document.mesh])
    if re.search(r"\b(?:in|during|for|while) (?:early |late )?pregnan", wording.text, re.IGNORECASE):
        if not _PREGNANCY.search(described):
            yield Caveat("population", "The study does not cover pregnancy.", "indirect")
    for groups in (_AGES, _SEXES):
        claimed = [name for name in groups if _CLAIMED[name].search(wording.text)]
        studied = [name for name, pattern in groups.items() if pattern.search(described)]
        if claimed and not set(claimed) & set(studied) and (studied or not _GENERAL.issuperset(claimed)):
            found = f"It studied {' and '.join(studied)}, not" if studied else "It does not report on"
            yield Caveat("population", f"{found} {claimed[0]}.", "indirect")
