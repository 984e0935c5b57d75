"""Is the study about the same treatment, species and people as the claim?"""

import re
from collections.abc import Iterator, Sequence

from medverdict.agents.veracity.cues import cue
from medverdict.agents.veracity.mentions import Concept, concepts_of, mentions_in
from medverdict.agents.veracity.readings import Caveat, Reading
from medverdict.agents.veracity.wording import Wording
from medverdict.domain.designs import ANIMALS, CELLS, HUMANS
from medverdict.text.topics import is_condition
from medverdict.text.word_classes import lemmas

_AGES = {
    "infants": cue(r"infan(?:ts?|cy)|bab(?:y|ies)|newborns?|neonat\w+|preterm"),
    "children": cue(
        r"child(?:ren|hood)?|kids?|toddlers?|pa?ediatric|boys|girls|school\w*|infants?|juvenile|youths?"
    ),
    "adolescents": cue(r"adolescen\w+|teen\w*|youths?|young people"),
    "older people": cue(
        r"elderly|older|old (?:age|people)|seniors?|geriatric|the aged|(?:aged?|over|≥|>) ?[6-9]\d"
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
_CLAIMS_PREGNANCY = cue(r"(?:in|during|for) (?:early |late )?pregnancy|pregnant")
# A clause on who was left out of the study.
_EXCLUSION = re.compile(
    r"(?<![^.;\n])[^.;\n]*\b(?:(?:were|was|are) (?:excluded|ineligible|not (?:eligible|included|enrolled"
    r"|studied)))|\b(?:we excluded|excluding|exclusion criteria)\b[^.;\n]*",
    re.IGNORECASE,
)
# How a claim names each group. Results in people at large carry over to adults, women and men, not to the
# others.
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
_COMPARATOR = cue(
    r"(?:than|compared (?:with|to)|(?:superior|inferior|equivalent) to|outperforms|as \w+ as|versus) "
    r"(?:with |on )?(?!placebo)([\w-]+(?: [\w-]+)?)"
)
_LETTERED = re.compile(r"(\w{4,}) ([a-z]\d{0,2}|\d{1,2}|i+)", re.IGNORECASE)
# "May help patients" is a hope; "patients had" is a finding.
_IN_PEOPLE = re.compile(
    rf"^(?!.*\b(?:may|might|could|potential\w*|suggest\w*|future|warrant\w*|promis\w+)\b).*{HUMANS.pattern}",
    re.IGNORECASE,
)
_SPECIES = {
    "Homo sapiens": cue(r"humans?|people|patients?"),
    "Mus musculus": cue(r"mouse|mice|murine"),
    "Rattus norvegicus": cue(r"rats?"),
}


def check_subject(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """A study that never names the drug, or names "vitamin C" for "vitamin D", is about another."""
    mentions = mentions_in(f"{reading.context}\n{reading.premise}")
    subject = concepts_of(re.sub(r"\(.*?\)", " ", wording.subclaim.subject))
    missing = [concept for concept in subject if not mentions.touches(concept)]
    abbreviated = any(mentions.names((short,)) for short in re.findall(r"\((\w{2,8})\)", wording.text))
    if missing and _is_another_thing(wording, subject, missing) and not (abbreviated and len(missing) > 1):
        yield Caveat("other_subject", f"The study does not mention {missing[0][0]}.", "indirect")
        return
    quoted = mentions_in(reading.premise)
    for concept in concepts_of(wording.text):
        if (lettered := _LETTERED.fullmatch(concept[0])) and not quoted.names(concept):
            pattern = rf"\b{re.escape(lettered[1])} (?-i:[A-Z]\d{{0,2}}|\d{{1,2}}|I+)\b"
            if sibling := re.search(
                pattern, reading.premise if mentions.names(concept) else reading.context, re.IGNORECASE
            ):
                yield Caveat("other_subject", f"It is about {sibling[0]}, not {concept[0]}.", "indirect")
                return


def check_comparator(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    """Beating a placebo does not show that a drug beats another drug."""
    if comparison := _COMPARATOR.search(wording.text):
        rival = concepts_of(comparison[1])[:1]
        if rival and _is_proper_name(rival[0]) and not mentions_in(reading.context).touches(rival[0]):
            yield Caveat("other_comparator", f"The study makes no comparison with {rival[0][0]}.", "indirect")


def _is_another_thing(wording: Wording, subject: Sequence[Concept], missing: list[Concept]) -> bool:
    """A long subject is a description, which a study can paraphrase: the judge decides those."""
    if len(subject) == 1:
        return wording.treatment or _is_proper_name(missing[0]) or is_condition(missing[0][0])
    named = len(subject) == 2 and _is_proper_name(missing[0])
    return wording.treatment and (named or len(missing) == len(subject))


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
    animal = ANIMALS.search(wording.text)
    if animal and reading.study.participants and not ANIMALS.search(reading.context):
        yield Caveat("species", f"The study is of people, not {animal[0].lower()}.", "indirect")
    if not (wording.clinical or _is_about_human_biology(wording, reading)):
        return
    in_lab = [
        bool(ANIMALS.search(quote.span.text) or CELLS.search(quote.span.text)) for quote in reading.quotes
    ]
    # A laboratory paper may report on people too, and a clinical one on mice.
    if any(
        _IN_PEOPLE.search(quote.span.text) and not lab
        for quote, lab in zip(reading.quotes, in_lab, strict=True)
    ):
        return
    if reading.study.design == "preclinical" or (all(in_lab) and not HUMANS.search(reading.quoted)):
        animal = ANIMALS.search(reading.quoted) or ANIMALS.search(reading.context)
        studied = animal[0].lower() if animal and " " not in animal[0] else "animals or cells"
        yield Caveat(
            "species", f"The finding is from laboratory work ({studied}), not from people.", "indirect"
        )


def _is_about_human_biology(wording: Wording, reading: Reading) -> bool:
    """Human cells can settle a claim about a human protein; a mouse alone cannot."""
    human = _SPECIES["Homo sapiens"]
    return bool(
        human.search(wording.text) and not ANIMALS.search(wording.text) and not human.search(reading.context)
    )


def check_population(wording: Wording, reading: Reading) -> Iterator[Caveat]:
    described = "\n".join([_EXCLUSION.sub(" ", reading.context), *reading.document.mesh])
    if _CLAIMS_PREGNANCY.search(wording.text) and not _PREGNANCY.search(described):
        yield Caveat("population", "The study does not cover pregnancy.", "indirect")
    for groups in (_AGES, _SEXES):
        claimed = [name for name in groups if _CLAIMED[name].search(wording.text)]
        studied = [name for name, pattern in groups.items() if pattern.search(described)]
        if claimed and not set(claimed) & set(studied) and (studied or not _GENERAL.issuperset(claimed)):
            found = f"It studied {' and '.join(studied)}, not" if studied else "It does not report on"
            yield Caveat("population", f"{found} {claimed[0]}.", "indirect")
