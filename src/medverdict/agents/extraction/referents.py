"""Makes a statement stand alone: "it", "these cells" and "side effects" get what they refer to."""

import re
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from medverdict.agents.extraction import pointing
from medverdict.agents.extraction.pointing import is_empty_it
from medverdict.agents.extraction.wording import (
    clause_of,
    health_words,
    is_drug,
    last_noun_phrase,
    lower_first,
)
from medverdict.text import grammar_words as grammar
from medverdict.text import verbs
from medverdict.text import word_classes as classes
from medverdict.text.clauses import Clause
from medverdict.text.pronouns import plain_object
from medverdict.text.questions import restate
from medverdict.text.tokens import join, lowered, tokenize
from medverdict.text.topics import is_condition

_MOST_WORDS = 12


class Referent(NamedTuple):
    text: str
    plural: bool


class Referents:
    """What a text has spoken of so far. Where that is in doubt, a pronoun is left as it is."""

    def __init__(self, product: str | None = None) -> None:
        self._product = product
        self._subjects: deque[Referent] = deque(maxlen=3)
        self._statements: deque[list[str]] = deque(maxlen=3)
        self._people: dict[str, str] = {}
        self._person = self._treatment = self._illness = self._name = self._test = ""

    def note_topic(self, text: str) -> None:
        """A question, a heading or a list item's label names what follows it."""
        text = text.strip(" :")
        if statement := restate(text) if text.endswith("?") else text if clause_of(text) else None:
            clause = clause_of(statement.rstrip("."))
            if clause and clause.words[clause.start] not in pointing.POINTERS:
                self.note(statement.rstrip("."))
                return
        tokens = tokenize(re.sub(r"(?<=\w) (?:work|do|safe|used for|good for|mean)$", "", text.rstrip("?. ")))
        if "of" in tokens:
            tokens = tokens[len(tokens) - tokens[::-1].index("of") :]
        phrases = [last_noun_phrase(tokens[:end]) for end in pointing.phrase_ends(lowered(tokens))]
        medical = [phrase for phrase in phrases if health_words(join(phrase))]
        for phrase in reversed(
            medical or [phrase for phrase in phrases[-1:] if pointing.NAME.search(join(phrase))]
        ):
            is_thing = not (
                pointing.RELATIONAL.fullmatch(join(phrase)) or classes.is_adjective(phrase[-1].lower())
            )
            if is_thing and len(phrase) <= 4:
                self._note_subject(lower_first(join(phrase)), verbs.is_plural_phrase(lowered(phrase)))

    def note(self, statement: str) -> None:
        """Remember a statement, once it stands alone."""
        tokens = tokenize(statement)
        self._statements.append(tokens)
        for name in pointing.NAME.findall(statement):
            if name.split()[0].lower() not in grammar.FUNCTION_WORDS and f"the {name}" not in statement:
                self._people.setdefault(name.split()[-1], name)
        if not (clause := clause_of(statement)):
            return
        subject, rest = (
            join(clause.subject).split(", ")[0].removesuffix(" alone"),
            join(clause.tokens[clause.complement :]),
        )
        named = re.match(r"(?:currently |now )?((?:the [a-z]+(?: [a-z]+)?$)|[\"“]?[A-Z][^,]*)", rest)
        if pointing.SUPERLATIVE.match(subject) and clause.words[clause.verb] in grammar.BE and named:
            subject = named[1]  # After "The fastest bird is the falcon", "it" is the falcon.
        if clause.words[clause.start] == "there":
            self._subjects.clear()
            if inner := clause_of(statement.partition(" that ")[2], sure=True):
                self._note_subject(join(inner.subject), inner.plural)
        elif (
            clause.words[clause.start] not in pointing.POINTERS | {"no"}
            and len(subject.split()) <= _MOST_WORDS
        ):
            self._note_subject(lower_first(subject), clause.plural)
        if called := re.search(
            r"\b(?:condition|disease|disorder|syndrome) (?:called|known as) (.+?)(?= that| which|,|$)",
            statement,
        ):
            self._illness = called[1]

    def note_personal(self, text: str) -> None:
        """After a remark on the reader or the writer, "it" is none of the things before."""
        self._subjects.clear()
        if heard := re.search(pointing.TRIED, text):
            self._subjects.append(
                Referent(
                    heard[1] or heard[2], verbs.is_plural_phrase(lowered(tokenize(heard[1] or heard[2])))
                )
            )

    def note_mentions(self, text: str) -> None:
        """Even skipped text may name the drug of a later "take it", or the test of a later "the test"."""
        drugs = {found[2].lower(): found for found in pointing.QUALIFIED.finditer(text) if is_drug(found[2])}
        if len(drugs) == 1 and re.search(r"\b(?:tak(?:e|ing)|dos(?:e|age)|prescri\w+)\b", text):
            [drug] = drugs.values()
            if not is_condition(drug[2]):
                self._treatment = f"{drug[1] or ''}{drug[2]}"
                self._subjects.append(Referent(self._treatment, classes.is_plural(drug[2])))
        if test := pointing.NAMED_TEST.search(text):
            self._test = test[1]

    @property
    def subject(self) -> Referent | None:
        return self._subjects[-1] if self._subjects else None

    def resolve(self, text: str) -> str:
        if (
            not re.match(rf"This (?:{'|'.join(pointing.ILLNESSES)}) ", text, re.IGNORECASE)
            or not self._illness
        ):
            text = re.sub(r"\b(?:[Tt]his|[Tt]hese|[Ss]uch an?) ([a-z]+)\b", self._earlier_phrase, text)
        text = self._with_treatment(text)
        if self._test and self._test not in text:
            text = pointing.BARE_TEST.sub(lambda bare: f"{bare[1]} {self._test} {bare[2]}", text, count=1)
        if not (clause := clause_of(text)):
            return text
        if clause.plural and (illness := self._last_object_illness()):
            text = re.sub(r"\bits (\w+)$", lambda owned: f"the {owned[1]} of {illness}", text)
            clause = clause_of(text) or clause
        if clause.words[clause.end - 2 : clause.end] in ([",", "it"], [",", "they"]):
            clause = replace(clause, start=clause.end - 1)
        if subject := self._subject_for(clause):
            rest = clause.tokens[clause.end :]
            if clause.words[clause.start : clause.end] in (["this"], ["that"]):
                rest[clause.verb - clause.end] = classes.agree(
                    clause.words[clause.verb], plural=subject.plural
                )
            opening = join(clause.tokens[: clause.start])
            text = f"{opening}{', ' * bool(opening)}{subject.text} {join(rest)}"
        elif (thing := self._latest(False)) and pointing.has_it_as_object(clause):
            text = join(
                [*clause.tokens[: clause.complement], thing.text, *clause.tokens[clause.complement + 1 :]]
            )
        return self.complete(text)

    def complete(self, text: str) -> str:
        """ "Common side effects" becomes "Common side effects of metformin"."""
        clause = clause_of(text)
        subject = join(clause.subject) if clause else text
        found = pointing.RELATIONAL.fullmatch(subject)
        topic = found and (self._treatment if found["treatment"] else self._illness)
        if (
            not topic
            or topic.lower() in text.lower()
            or health_words(subject[: -len(subject.split()[-1])].replace("risk", ""))
        ):
            return text
        link = "for" if re.search(r"(?:treatments?|options|factors)$", subject) else "of"
        return text.replace(subject, f"{subject} {link} {topic}", 1)

    def _last_object_illness(self) -> str:
        clause = clause_of(join(self._statements[-1])) if self._statements else None
        thing = plain_object(clause) if clause else []
        return join(thing) if thing and is_condition(thing[-1]) else ""

    def _with_treatment(self, text: str) -> str:
        name = self._treatment
        if not name or name.lower() in text.lower():
            return text
        text = pointing.TOO_MUCH.sub(
            lambda words: f"{words[0]} {name}", pointing.TAKE_IT.sub(lambda _: name, text, count=1)
        )
        names_another = name in text or any(map(is_drug, re.findall(r"\w+", text)))
        return (
            text
            if names_another
            else pointing.BARE_AMOUNT.sub(lambda amount: f"{amount[0]} of {name}", text, count=1)
        )

    def _note_subject(self, text: str, plural: bool) -> None:
        if not (words := lowered(tokenize(text))):
            return
        if owner := re.match(r"(.+?)['’]s ", text):
            self._name = owner[1] if owner[1][0].isupper() else self._name
        elif pointing.NAME.fullmatch(text) and words[0] not in grammar.DETERMINERS:
            self._person = self._name = text
        elif text[:1].isupper() and len(words) == 1:
            self._name = text
        self._subjects.append(Referent(text, plural))
        head = verbs.head_noun(words)
        is_plain = (
            words[0] != "too"
            and len(words) <= 4
            and not grammar.FUNCTION_WORDS.intersection(words[1:])
            and not pointing.RELATIONAL.fullmatch(text)
        )
        if not is_plain or (
            len(words) == 2
            and words[0] in grammar.DETERMINERS
            and head in pointing.TREATMENTS | pointing.ILLNESSES
        ):
            return
        if is_condition(head):
            self._illness = text
        elif head in pointing.TREATMENTS or (
            words[0] not in grammar.DETERMINERS and pointing.may_be_a_treatment(text, head)
        ):
            self._treatment = text

    def _subject_for(self, clause: Clause) -> Referent | None:
        words, tokens = clause.words[clause.start : clause.end], clause.subject
        first, noun = words[0], words[-1].removesuffix("s")
        verb = classes.verb_lemma(clause.words[clause.complement - 1])
        if words in (["he"], ["she"]):
            return Referent(self._person, False) if self._person else None
        if first in ("his", "her", "its", "their") and len(words) > 1:
            owner = self._person if first[0] == "h" else (self._latest(first == "their") or [""])[0]
            return Referent(pointing.owned(owner, join(tokens[1:])), clause.plural) if owner else None
        if words[-2:] == ["of", "it"] and (whole := self._latest(False)):
            return Referent(f"{join(tokens[:-1])} {whole.text}", clause.plural)
        if words == ["the", "effect"] and self.subject:
            return Referent(f"the effect of {self.subject.text}", False)
        if words == ["it"]:
            if is_empty_it(" ".join(clause.words[clause.start :])):
                return None
            is_drug_talk = self._treatment and pointing.TREATMENTS.intersection(clause.words[clause.verb :])
            return self._latest(False) or (Referent(self._treatment, False) if is_drug_talk else None)
        if words in (["they"], ["these"]):
            return self._latest(True)
        if words in (["this"], ["that"]):
            is_reflexive = clause.words[clause.complement : clause.complement + 1] in (["it"], ["them"])
            return self.subject if verb in pointing.CAUSING_VERBS and not is_reflexive else None
        if len(words) == 1 and (name := self._people.get(tokens[0])) and not health_words(name):
            return Referent(name, False)
        if len(words) == 2 and first in ("the", "this", "these", "our"):
            if noun in pointing.TREATMENTS and (
                name := (self._product if first != "the" else None) or self._treatment
            ):
                return (
                    Referent(name, clause.plural)
                    if classes.is_plural(name.split()[-1]) == clause.plural
                    else None
                )
            if words[-1] in pointing.ILLNESSES and self._illness:
                return Referent(self._illness, False)
            if words[-1] in pointing.NAMED_THINGS and self._name:
                return Referent(self._name, False)
        return None

    def _latest(self, plural: bool) -> Referent | None:
        return next((subject for subject in reversed(self._subjects) if subject.plural == plural), None)

    def _earlier_phrase(self, pointer: re.Match[str]) -> str:
        """For "these waves", the "gravitational waves" of a statement just before."""
        noun, after = pointer[1], pointer.string[pointer.end() :].split()[:1]
        is_head = not after or after[0] in grammar.FUNCTION_WORDS or classes.verb_lemma(after[0].strip(","))
        if (
            not is_head
            or noun in grammar.FUNCTION_WORDS
            or noun in ("time", "case", "way", "point", "reason")
        ):
            return pointer[0]
        for tokens in reversed(self._statements):
            words = lowered(tokens)
            for at in reversed(range(1, len(words))):
                phrase = last_noun_phrase(tokens[: at + 1]) if words[at] == noun else []
                phrase = phrase[len(phrase) - phrase[::-1].index("of") :] if "of" in phrase else phrase
                named = [token for token in phrase if token.lower() not in grammar.DETERMINERS | {"various"}]
                if 1 < len(named) <= 4 and phrase[0].lower() not in pointing.POINTERS:
                    return ("" if classes.is_plural(noun) else "the ") + lower_first(join(named))
        return pointer[0]
