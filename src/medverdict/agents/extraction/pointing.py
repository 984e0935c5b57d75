"""The words that point back at something, and those that can be pointed at."""

import re

from medverdict.agents.extraction.wording import (
    is_drug,
    pattern,
)
from medverdict.text import grammar_words as grammar
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause
from medverdict.text.terms import word_set
from medverdict.text.topic_words import EFFECT_VERBS

POINTERS = word_set("it they he she this that these those there its their his her i we you your my our such")
TREATMENTS = word_set("""
    drug medicine medication pill tablet treatment therapy vaccine shot jab supplement herb remedy compound
    substance product formula blend extract hormone procedure test device spice vitamin mineral nutrient
""")
ILLNESSES = word_set("condition disease illness disorder infection syndrome virus")
NAMED_THINGS = word_set("company restaurant city state country book film paper organization university")
_OF_A_TREATMENT = (
    r"side[ -]effects|adverse (?:effects|events|reactions)|benefits|doses?|dosage"
    r"|contraindications|(?<=term )use"
)
_OF_AN_ILLNESS = r"symptoms|signs|complications|causes|risk factors|treatments?|treatment options"
RELATIONAL = pattern(
    rf"(?:(?!your|my|these|this|their|its|no )[\w-]+ ){{0,4}}?(?:(?P<treatment>{_OF_A_TREATMENT})"
    rf"|{_OF_AN_ILLNESS})"
)
_EMPTY_IT = pattern(r"""
    it (?:\w+ ){0,2}?(?:is|was|be|been|seems?|appears?|takes?|makes) (?:[\w-]+ ){0,4}?(?:that(?! (?:may|can
    |is|has|does|helps|causes|treats|contains)\b)|whether|if|how)\b
    |it (?:\w+ )?(?:is|was|be) (?:not |never )?(?:\w+ly |very |also |still |too )?(?!likely|unlikely|able
    |\w+ed\b|known|thought|shown|due|similar|said)
    \w+ (?:for (?:\w+ ){1,4})?(?:not )?to\b|it (?:\w+ )?takes?\b
    |it (?:is|was) (?:not )?recommended (?:not )?to\b""")
NAME = re.compile(
    r"(?:(?:Dr|Prof|Mrs?|Ms)\.? )?[A-Z][\w'’-]+(?: (?:[A-Z]\.|(?:van|von|de|der) )?(?: ?[A-Z][\w'’-]+)){1,3}"
)
SUPERLATIVE = pattern(r"the (?:\w+est|most|least|best|first|only|answer|main)\b")
CAUSING_VERBS = EFFECT_VERBS | word_set("lead allow result prevent cure")
# Where the name of a treatment is left out: "take it", "too much causes", and "need 600 IU a day".
TAKE_IT = re.compile(r"(?:(?<=\b[Tt]aking )|(?<=\b[Tt]ake ))it\b(?! easy)|(?<=^Without )it(?=,)")
TOO_MUCH = re.compile(r"^Too (?:much|little)(?= (?:can|may|is|causes|leads)\b)")
BARE_AMOUNT = re.compile(
    r"\b(?:[Tt]ak(?:e|ing)|needs?|exceed|give)(?: [a-z]+){0,2} [\d.,–-]+ ?(?:[mµμ]?g|mcg|IU)(?=$| (?:a|per"
    r"|daily|every|twice|once|in|at)\b)"
)
_VERBS_ON_A_THING = word_set(
    "contain use need produce absorb treat prevent cause cure avoid prescribe tolerate spread"
)

TRIED = re.compile(
    r"\b(?:heard|read) (?:about|of) ((?:\S+ ){0,11}\S+)$"
    r"|^I (?:\w+ )?(?:take|taking|took|use|using|tried|drink) (?!it\b|them\b)((?:[\w-]+ ){0,2}?[\w-]+)"
    r"(?=$| (?:every|daily|for|last|each|and)\b)"
)


# A word, with what qualifies it: expired aspirin is not any aspirin.
QUALIFIED = re.compile(
    r"(?<=\w )((?:expired|crushed|injected|inhaled|topical|oral) )?(?:\d+ ?mg )?([^\W\d_]+)"
)
NAMED_TEST = re.compile(r"(?<=\w )([A-Z][A-Z\d-][\w-]*) (?:test(?:s|ing)?|levels?)\b")
BARE_TEST = re.compile(r"\b([Tt]he|[Aa] (?:positive|negative)) (test|result)\b")


def is_relational(text: str) -> bool:
    """Whether these words name the side effects, the symptoms or the like of something else."""
    return bool(RELATIONAL.match(text))


def is_empty_it(text: str) -> bool:
    """The "it" of "it is hard to say" stands for nothing before it."""
    return bool(_EMPTY_IT.match(text))


def owned(owner: str, thing: str) -> str:
    return f"{owner}'s {thing}" if NAME.fullmatch(owner) else f"the {thing} of {owner}"


def has_it_as_object(clause: Clause) -> bool:
    verb = classes.verb_lemma(clause.words[clause.complement - 1])
    return not clause.start and verb in _VERBS_ON_A_THING and clause.words[clause.complement :][:1] == ["it"]


def phrase_ends(words: list[str]) -> list[int]:
    stops = grammar.FUNCTION_WORDS - grammar.DETERMINERS | {",", ":"}
    return [
        at
        for at in range(1, len(words) + 1)
        if words[at - 1] not in stops and (at == len(words) or words[at] in stops)
    ]


def may_be_a_treatment(text: str, head: str) -> bool:
    is_unknown = not classes.lemmas(head.lower()) or is_drug(head)
    return (
        is_unknown
        or bool(re.fullmatch(r"vitamin \w+", text, re.IGNORECASE))
        or head in word_set("aspirin insulin garlic antibiotics statins exercise")
    )
