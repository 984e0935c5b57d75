"""From a sentence to the statements that it makes, each standing alone, and the remarks that are none."""

import re
from collections.abc import Iterator

from medverdict.agents.extraction import atoms, frames, lists
from medverdict.agents.extraction.advice import read_advice
from medverdict.agents.extraction.asides import split_asides
from medverdict.agents.extraction.chatter import CLINICIAN, is_boilerplate, promises_something, skip_reason
from medverdict.agents.extraction.layout import Unit
from medverdict.agents.extraction.pointing import is_empty_it
from medverdict.agents.extraction.readings import Brief, Draft, Reading
from medverdict.agents.extraction.referents import Referents
from medverdict.agents.extraction.wording import (
    clause_of,
    health_words,
    is_about_health,
    specific_health_words,
)
from medverdict.domain.articles import ClaimType, SkipReason
from medverdict.text.terms import STOPWORDS, words
from medverdict.text.tokens import as_sentence
from medverdict.text.word_classes import lemmas

_TOLD = re.compile(r"\b(?:\w+(?:ed|ing)|says|said|swears|told \w+|read|heard|hear|know|news|sure) that (.+)")
_EFFECT = re.compile(r"\b(?:cures|prevents|kills|heals|(?:un)?safe|harmless)\b", re.IGNORECASE)
_ALSO = re.compile(
    r"\b(is|are|was|were|can|may|has|have) also\b(?! known| called)"
    r"|(?<!not only )\balso (?=\w+(?:s|ed)\b)(?!called)"
)


class Statements:
    """Adds what it finds to `now`, the reading of the unit at hand."""

    def __init__(self, brief: Brief, referents: Referents) -> None:
        self.now = Reading(Unit(0, 0, ""))
        self.last_claim = ""
        self._brief = brief
        self._referents = referents
        # What "many people believe", in case the next statement is "this is false".
        self._rumour: tuple[Reading, Draft, str] | None = None
        self._doctor_speaks = self._doctor_named = False
        # The last statement was about the reader or the writer.
        self._about_one = False

    def read(self, text: str, *, listed: bool = False) -> None:
        """Frames come off and clauses come apart, until each piece is one statement."""
        if frames.is_denial(text) and self._rumour:
            reading, draft, rumour = self._rumour
            reading.drafts.remove(draft)
            for denying in (reading, self.now):
                denying.drafts.append(Draft(as_sentence(frames.denied(rumour))))
            self._rumour = None
            return
        framed = frames.unframe(text)
        if is_boilerplate(framed.statement) and not re.search(r", but |; ", text):
            self.skip(text, "boilerplate")
            return
        if framed.topic and not framed.topic.startswith("your "):
            self._referents.note_topic(framed.topic)
        self._doctor_speaks = self._doctor_speaks or framed.by_doctor
        pieces = (
            re.split(r",? and that ", framed.statement)
            if re.search(r" that .* and that ", text) and framed.statement != text
            else []
        )
        text = framed.statement
        if inner := frames.myth(text):
            self.claim(frames.denied(inner))
            self._referents.note(inner)
        elif report := frames.reported(text):
            self.read(report.statement)
            if report.is_published or (report.is_named and self._brief.checks_speakers):
                self.claim(text, "attribution")
        elif len(pieces := pieces or atoms.split_clauses(text)) > 1:
            for piece in pieces:
                self.read(piece)
        elif inner := frames.hearsay(text):
            self.claim(text, "attribution")
            self._rumour = (self.now, self.now.drafts[-1], inner)
            self._referents.note(inner)
        else:
            self._clause(text, listed)

    def _clause(self, text: str, listed: bool) -> None:
        self._rumour = None
        label = None if listed else re.fullmatch(r"([^:,]{1,70}): (.+)", text)
        if label and not clause_of(label[1], sure=True):
            self.read(lists.labelled(label[1], label[2], self._referents), listed=True)
            return
        reason = self._reason(text)
        if reason == "personal" and re.match(r"(?:it|these)\b", text, re.IGNORECASE):
            reason = self._reason(self._referents.resolve(text))
        if not reason:
            advice = read_advice(text)
            text = self._referents.resolve(advice[0] if advice else text)
            reason = None if advice else self._dangling(text)
        self._referents.note_mentions(text)
        self._about_one = reason in ("personal", "reassurance", "referral")
        if self._about_one:
            self._referents.note_personal(text)
            self._doctor_named = bool(re.search(CLINICIAN, text)) or self._doctor_named
        elif not reason:
            self._referents.note(text)
        elif reason == "no_statement" and len(text.split()) < 4:
            self._referents.note_topic(text)
        main, *asides = split_asides(text, eagerly=bool(reason))
        if reason:
            self.skip(main, reason)
        else:
            self.claim(main)
        for aside in asides:
            why = self._reason(aside)
            if why or (reason and not is_about_health(aside)):
                self.skip(aside, why or "personal")
            else:
                self.claim(aside)
        for inner in _inner_statements(main, is_skipped=bool(reason)):
            self.read(inner)

    def _dangling(self, text: str) -> SkipReason | None:
        """Amid remarks on one person's case, a bare pronoun or a vague statement is about that case too."""
        points_back = re.match(r"(?:it|this|that|he|she)\b", text, re.IGNORECASE) and not is_empty_it(text)
        names_nothing = not specific_health_words(text) and not re.search(r"\d|(?<=\w )[A-Z]", text)
        is_case = (points_back and self._about_one) or (
            self._doctor_speaks and names_nothing and _is_small_talk(text)
        )
        return "personal" if is_case and not self._brief.strict and not promises_something(text) else None

    def _reason(self, text: str) -> SkipReason | None:
        reason = skip_reason(text, self._brief.article_class)
        if reason not in ("greeting", "boilerplate", "no_statement") and (advice := read_advice(text)):
            return advice[1]
        # In a message from a doctor, "they" is the doctor, unless it does what a drug does.
        is_doctor = self._doctor_speaks or (self._doctor_named and self._about_one)
        if is_doctor and re.match(r"(?:they|their)\b", text, re.IGNORECASE) and not promises_something(text):
            return reason or skip_reason(re.sub(r"^\w+", "Your doctor", text), "blog") or "personal"
        if not reason and not clause_of(text) and len(text.split()) < 4 and not re.search(r"\d", text):
            return None if len(health_words(text)) > 1 or _EFFECT.search(text) else "no_statement"
        return reason

    def claim(self, text: str, type_: ClaimType | None = None) -> None:
        text = _ALSO.sub(r"\1", text)
        self.last_claim = text
        self.now.drafts.append(Draft(as_sentence(text), type_))

    def skip(self, text: str, reason: SkipReason) -> None:
        self.now.skips.append((text, reason))


def _inner_statements(text: str, *, is_skipped: bool) -> Iterator[str]:
    """A stated cause, and the X of a skipped "my friend swears that X"."""
    if cause := atoms.stated_cause(text):
        if is_skipped or not re.match(r"(?:it|they|you) ", cause):
            yield cause
    elif is_skipped and (told := _TOLD.search(text)):
        is_denied = re.search(r"\b(?:not|never|if)\b", text[: told.start()])
        if not is_denied and len(health_words(told[1])) > 1 and clause_of(told[1], sure=True):
            yield told[1]


def _is_small_talk(text: str) -> bool:
    is_ordinary = all(lemmas(word) or word in STOPWORDS for word in words(text))
    return is_ordinary and bool(re.match(r"(?:there|the|this|these|it|you|if)\b", text, re.IGNORECASE))
