"""A list item or a table row as statements, with what its lead-in or its headers say."""

import re

from medverdict.agents.extraction.advice import is_command
from medverdict.agents.extraction.pointing import is_relational
from medverdict.agents.extraction.referents import Referents
from medverdict.agents.extraction.wording import clause_of, health_words, lower_first, pattern
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause
from medverdict.text.tokens import join, lowered, tokenize

_LABELLED = re.compile(r"(?P<label>[^:;.]{1,70}?)(?:: | [-–—] |—)(?P<rest>.+)")
_INTRODUCES = pattern(
    r"^(?:here|below|the following) (?:is|are) (?:(?:some|a few|a list|the|several|\d+)(?: of)?(?: the)? )?"
)
_FOLLOWING = pattern(
    r"(?:(?:any|one|some) (?:or more )?of )?(?:the following|these)(?: [\w-]+){0,3}$|as follows$"
)
_OPEN_ENDS = (
    grammar.PREPOSITIONS | grammar.AUXILIARIES | grammar.RELATIVES | {"including", "like", "be", "you"}
)
_CONDITIONS = grammar.SUBORDINATORS - {"why", "how", "what"}
_NAMES_NO_LIST = pattern(
    r"(?:key )?(?:points|facts|takeaways|summary|overview|notes|tips|highlights|some|them)"
)


def is_unfinished(lead: str) -> bool:
    """Whether a lead-in states nothing without its items."""
    if _INTRODUCES.match(lead):
        return False
    last = lead.split()[-1].lower()
    is_verb = classes.verb_lemma(last) and (
        verbs.verb_prior(last) >= 5 or (verbs.verb_prior(last) > 3 and _ends_with_its_verb(lead))
    )
    return bool(
        last in _OPEN_ENDS | _CONDITIONS or is_verb or _FOLLOWING.search(lead) or _list_as_subject(lead)
    )


def item_statements(lead: str, item: str, referents: Referents) -> list[str]:
    """`lead` is the line or the heading above the list, without its colon, and may be empty."""
    item = re.sub(r"[,;](?: and| or)?$", "", item)
    if not item:
        return []
    found = _LABELLED.fullmatch(item)
    if (
        found
        and len(found["label"].split()) <= 8
        and (len(found["label"].split()) < 3 or not clause_of(found["label"]))
    ):
        label = found["label"]
        named = (
            [_joined(lead, label, referents)] if lead and (is_unfinished(lead) or _names_a_list(lead)) else []
        )
        return [*named, labelled(label, found["rest"], referents)]
    return [_joined(lead, item, referents)]


def labelled(label: str, rest: str, referents: Referents) -> str:
    """ "Garlic: lowers blood pressure", "Dose: 5 mg" and "Exercise: It helps" as sentences."""
    referents.note_topic(label)
    if _opens_with_verb(rest):
        return f"{label} {_lowered(rest)}"
    if clause_of(rest, sure=bool(re.match("an? ", rest, re.IGNORECASE))) or is_command(rest):
        # In "Children: Take half a tablet", the label is the condition.
        is_group = re.search(
            r"\b(?:adults?|child(?:ren)?|infants?|women|men|elderly|pregnan\w+|patients)\b", label, re.I
        )
        return (
            f"For {lower_first(label)}, {_lowered(rest)}"
            if is_group and label.lower() not in rest.lower()
            else rest
        )
    first = rest.split()[0].lower()
    be = "are" if verbs.is_plural_phrase(lowered(tokenize(label))) else "is"
    if first in grammar.ARTICLES or (
        classes.is_participle(first) and rest.split()[1:2] in (["by"], ["in"], ["to"], ["for"])
    ):
        was = re.search(r"\b(?:1\d|20)\d\d\b", rest) and first not in grammar.ARTICLES
        return f"{label} {'was' if was else be} {_lowered(rest)}"
    if (completed := referents.complete(label)) != label:
        return f"{completed} {'include' if be == 'are' else be} {lower_first(rest)}"
    return f"{label}: {rest}"


def row_statements(row: str) -> list[str]:
    """A statement for each cell after the first, which names what the row is about."""
    first, *cells = row.split("; ")
    if not cells or not all(": " in cell for cell in cells):
        return [row]
    thing = first.partition(": ")[2] or first
    statements = []
    for header, _, value in (cell.partition(": ") for cell in cells):
        if _opens_with_verb(value):
            statements.append(f"{thing} {_lowered(value)}")
        elif clause_of(value) and len(value.split()) > 3:
            statements.append(
                value if thing.lower() in value.lower() else f"For {lower_first(thing)}, {lower_first(value)}"
            )
        elif header.endswith("?") or value.lower() in ("yes", "no"):
            statements.append(f"{thing}, {lower_first(header.rstrip('?'))}: {value.lower()}")
        else:
            verb = "include" if verbs.is_plural_phrase(lowered(tokenize(header))) else "is"
            name = header if header[1:2].isupper() else header.lower()
            values = value.split(", ") if verb == "include" and "(" not in value else [value]
            statements += [f"The {name} of {lower_first(thing)} {verb} {lower_first(one)}" for one in values]
    return statements


def _joined(lead: str, item: str, referents: Referents) -> str:
    is_predicate = _opens_with_verb(item)
    stands_alone = not is_predicate and (is_command(item) or _is_sentence(item))
    last = lead.split()[-1].lower() if lead else ""
    if not (stands_alone or is_predicate) and (clause := _list_as_subject(lead)):
        verb = classes.agree(
            clause.words[clause.verb], plural=verbs.is_plural_phrase(lowered(tokenize(item)))
        )
        return join([item, *clause.tokens[clause.end : clause.verb], verb, *clause.tokens[clause.verb + 1 :]])
    if last in _CONDITIONS | grammar.MODALS | {"who", "you", "to", "not"} or (
        lead and is_unfinished(lead) and not stands_alone
    ):
        if is_predicate and last in ("include", "includes", "are", "including") and referents.subject:
            return f"it {_lowered(item)}"
        if last in ("are", "were") and not (
            is_predicate or classes.can_be_adjective(item.split()[-1].lower())
        ):
            lead = lead.removesuffix(last) + ("include" if last == "are" else "included")
        if following := _FOLLOWING.search(lead):
            if lead[: following.start()].strip():
                return f"{lead[: following.start()]}{lower_first(item)}"
        else:
            return f"{lead} {_lowered(item) if is_predicate or stands_alone else lower_first(item)}"
    if stands_alone:
        is_setting = (
            re.match(r"(?:in|for|if|when|during|to) ", lead, re.I) and not clause_of(lead.partition(" ")[2])
        ) or lead.lower().startswith("if ")
        return f"{lead}, {_lowered(item)}" if is_setting and "," not in lead else item
    if is_predicate:
        if lead and not clause_of(lead):
            referents.note_topic(lead)
        subject = referents.subject
        verb, _, rest = _lowered(item).partition(" ")
        return f"{subject.text} {classes.agree(verb, plural=subject.plural)} {rest}" if subject else item
    lead = _INTRODUCES.sub("", lead)
    if not lead or _NAMES_NO_LIST.fullmatch(lead):
        return item
    if clause_of(lead):
        return f"{lead}, including {lower_first(item)}"
    if verbs.is_plural_phrase(lowered(tokenize(lead))):
        return f"{referents.complete(lead)} include {lower_first(item)}"
    return f"{referents.complete(lead)}: {item}"


def _names_a_list(lead: str) -> bool:
    return (
        is_relational(lead)
        and not clause_of(lead)
        and not re.search(r"dos(?:e|age)|benefit|treatment", lead, re.IGNORECASE)
    )


def _list_as_subject(lead: str) -> Clause | None:
    """The clause of "The following drugs interact with warfarin"."""
    return clause_of(lead) if re.match(r"(?:the following|these) \w", lead, re.IGNORECASE) else None


def _is_sentence(item: str) -> bool:
    """ "Mood changes" and "high blood sugar levels" are things, though they end in what can be a verb."""
    clause = clause_of(item)
    return clause is not None and (
        clause.complement < len(clause.words) or clause.words[clause.verb] in grammar.AUXILIARIES
    )


def _opens_with_verb(text: str) -> bool:
    words = lowered(tokenize(text))
    at = verbs.skip_adverbs(words, 0)
    if at + 1 >= len(words) or words[at + 1] == "of":
        return False
    if words[at] in grammar.AUXILIARIES:
        return words[at] != "do"
    is_verb = classes.is_third_person(words[at]) and (
        verbs.verb_prior(words[at]) > 3
        or (verbs.verb_prior(words[at]) > 0 and bool(health_words(text)) and verbs.takes_object(words, at))
    )
    return is_verb and verbs.finite_score(words, at + 1) < 5 and words[at + 1] not in ("in", "and", "or")


def _ends_with_its_verb(lead: str) -> bool:
    clause = clause_of(f"{lead} the rest")
    is_noun = re.search(r"\b(?:common|possible|main|other|health|key|potential) \w+s$", lead, re.IGNORECASE)
    return clause is not None and clause.complement == len(clause.words) - 2 and not is_noun


def _lowered(text: str) -> str:
    return lower_first(text) if clause_of(text) and not _opens_with_verb(text) else text[0].lower() + text[1:]
