"""Draws claims from an article by rules, with no chat model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from medverdict.agents.extraction import atoms, frames, lists
from medverdict.agents.extraction.advice import read_advice
from medverdict.agents.extraction.chatter import CLINICIAN, is_boilerplate, promises_something, skip_reason
from medverdict.agents.extraction.layout import Unit
from medverdict.agents.extraction.referents import Referents, is_empty_it
from medverdict.agents.extraction.wording import (
    clause_of,
    health_words,
    is_about_health,
    pattern,
    specific_health_words,
)
from medverdict.domain.articles import ArticleClass, ClaimType, Prejudgment, SkipReason
from medverdict.domain.errors import BadInputError
from medverdict.text.cleaning import calm_case, clean
from medverdict.text.language import require_english
from medverdict.text.questions import restate
from medverdict.text.sentences import split_sentences
from medverdict.text.terms import STOPWORDS, words
from medverdict.text.tokens import as_sentence, expand_contractions
from medverdict.text.word_classes import lemmas

# The judge cannot read a longer statement beside its evidence.
_LONGEST_SENTENCE = 1200
_REFERENCES = pattern(
    r"(?:\d+\.? )?(?:references?|bibliography|sources?|works cited|further reading|citations|footnotes)\W*"
)
_CITES = re.compile(r"\b(?:19|20)\d\d\b|https?://|\bdoi\b|\bPMID\b|\bet al\b", re.IGNORECASE)
_YES_OR_NO = pattern(r"""
    (?:(?:the )?(?:short )?answer(?: is|:) |a: )?(?:(?P<yes>yes|absolutely(?! not)|definitely(?! not))|no|absolutely not|definitely not|not at all)
    (?:\W*$|[,:;!] | [-–—] |—)(?P<echo>(?:it|they|you|there) (?:\w+ly )?(?:is|are|does|do|can|cannot|will|should)(?: not)?$)?""")
_TOLD = re.compile(r"\b(?:\w+(?:ed|ing)|says|said|swears|told \w+|read|heard|hear|know|news|sure) that (.+)")
_CONTRACTED = {"'ve": " have", "'ll": " will", "'d like": " would like", "'m": " am"}


class Draft(NamedTuple):
    """A statement that stands alone. A list inside it may still be split."""

    text: str
    type: ClaimType | None = None
    prejudgment: Prejudgment | None = None
    # A chat model's word on whether it is about health.
    health: bool | None = None


@dataclass
class Reading:
    """What one unit of the text gave. A unit may give claims, and have a clause that was skipped."""

    unit: Unit
    drafts: list[Draft] = field(default_factory=list)
    skips: list[tuple[str, SkipReason]] = field(default_factory=list)


@dataclass(frozen=True)
class Brief:
    """What steers the reading of a text."""

    article_class: ArticleClass = "blog"
    title: str | None = None
    question: str | None = None
    context: str | None = None
    # Whether any source could show that a named person said something.
    checks_speakers: bool = False


def read_locally(units: Sequence[Unit], brief: Brief) -> list[Reading]:
    reader = _Reader(brief)
    return [reader.read(unit, following) for unit, following in zip(units, [*units[1:], None], strict=False)]


def is_english(text: str) -> bool:
    try:
        require_english(text)
    except BadInputError:
        return False
    return True


class _Reader:
    """Reads a text's units in order, and remembers what later ones may lean on."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        product = re.match(r"[A-Z][\w+-]*(?: [A-Z\d][\w+-]*){0,2}(?=$|[:™®]| [-–—|])", brief.title or "")
        self._referents = Referents(product[0] if product and brief.article_class == "product" else None)
        # The lead-in of each level of the list that is being read, by how far its items are indented.
        self._leads: list[tuple[int, str]] = []
        self._asked: str | None = None
        self._rumour: tuple[Reading, Draft, str] | None = None
        self._in_references = self._doctor_speaks = self._doctor_named = self._about_one = False
        self._last_claim = ""
        self._now = Reading(Unit(0, 0, ""))
        for span in split_sentences(f"{brief.context or ''}\n{brief.question or ''}"[-2000:])[-4:]:
            self._note_question(_normal(span.text[-_LONGEST_SENTENCE:]))
        if brief.question and not brief.question.rstrip().endswith("?") and len(brief.question) < 300:
            self._asked = _restated(_normal(brief.question) + "?")

    def read(self, unit: Unit, following: Unit | None) -> Reading:
        self._now = Reading(unit)
        text = _normal(unit.text) if len(unit.text) <= _LONGEST_SENTENCE else ""
        if unit.shape == "heading" or _REFERENCES.fullmatch(text):
            self._in_references = bool(_REFERENCES.fullmatch(text))
        if unit.shape == "markup":
            self._skip("", "boilerplate" if unit.text else "heading")
        elif len(unit.text) > _LONGEST_SENTENCE:
            self._skip("", "unreadable")
        elif self._is_reference(unit, following) or (not text and "://" in unit.text):
            self._skip("", "reference")
        elif not re.search(r"[^\W\d_]", text) and unit.shape != "item":
            self._skip("", "no_statement")
        elif not is_english(text):
            self._skip("", "not_english")
        else:
            self._read_text(unit, text, bool(following and following.shape == "item"))
        if not self._now.drafts and not self._now.skips:
            self._skip("", "no_statement")
        return self._now

    def _is_reference(self, unit: Unit, following: Unit | None) -> bool:
        """An entry under "References". Prose after the list is read again."""
        if not self._in_references or unit.shape == "heading":
            return False
        is_entry = (
            unit.shape == "item" or unit.continues or _CITES.search(unit.text) or not clause_of(unit.text)
        )
        self._in_references = bool(
            is_entry or (following and following.continues and _CITES.search(following.text))
        )
        return self._in_references

    def _read_text(self, unit: Unit, text: str, leads_a_list: bool) -> None:
        bare = text.rstrip(".:!, ")
        is_heading = unit.shape == "heading" or (
            unit.shape == "sentence"
            and not unit.continues
            and text == bare
            and len(bare.split()) <= 8
            and not clause_of(bare)
        )
        if unit.shape != "item" and not unit.continues:
            self._leads = []
        if self._answers_question(bare):
            return
        if bare.rstrip('"”').endswith("?") and not re.match(
            r"did you know|.*[,;—] (?:right|no|is it not)\?", bare, re.I
        ):
            self._skip("", "question")
            self._note_question(text)
            self._leads = [(-1, "")]
        elif bare.endswith("?"):
            self._statement(bare.rstrip("?"))
        elif unit.shape == "row" or re.fullmatch(r"[^:;]{1,40}: [^;]+(?:; [^:;]{1,40}: [^;]+)+", bare):
            for statement in lists.row_statements(bare):
                self._claim(statement)
        elif unit.shape == "item":
            self._read_item(unit, bare, text.endswith(":") and leads_a_list)
        elif is_heading or text.endswith(":"):
            self._read_lead(bare, leads_a_list)
        else:
            self._statement(bare)
            self._leads = (
                self._leads if unit.depth or len(self._leads) > 1 else self._leads[:1] * unit.continues
            )

    def _read_lead(self, text: str, leads_a_list: bool) -> None:
        """A heading or a lead-in. One that asserts something about health is a claim as well."""
        lead = self._referents.resolve(frames.unframe(text).statement)
        is_open = re.match(r"(?:\d+ )?(?:how|what|why|when|where|who|which)\b", lead, re.IGNORECASE)
        if (
            (leads_a_list and lists.is_unfinished(lead))
            or is_open
            or not (clause_of(lead) or re.search(r"\d ?(?:%|mg)|^(?:cures|prevents|kills) ", lead, re.I))
        ):
            self._skip("", skip_reason(text, self._brief.article_class) or "heading")
            self._referents.note_topic(lead)
        else:
            self._statement(text)
        if re.fullmatch(r"(?:they|these) (?:are|were|include)", lead, re.IGNORECASE) and self._last_claim:
            lead = f"{self._last_claim}, including"
        self._leads = [(-1, lead)]

    def _read_item(self, unit: Unit, text: str, leads_a_list: bool) -> None:
        while self._leads and self._leads[-1][0] >= unit.depth:
            self._leads.pop()
        lead = self._leads[-1][1] if self._leads else ""
        if leads_a_list and not clause_of(text):
            self._skip("", "heading")
            self._referents.note_topic(text)
        elif frames.myth(text):
            self._statement(text)
        else:
            subject = self._referents.subject
            for statement in lists.item_statements(lead, text, self._referents):
                self._statement(statement, listed=True)
            if subject and ":" not in text and not clause_of(text):
                self._referents.note_topic(subject.text)
        self._leads.append((unit.depth, text))

    def _note_question(self, text: str) -> None:
        text = re.sub(r"^(?:Q|Question): ", "", text)
        self._referents.note_topic(text)
        self._asked = _restated(text)

    def _answers_question(self, text: str) -> bool:
        """ "Yes" asserts what was asked. True if the text says no more than that."""
        answer = _YES_OR_NO.match(text)
        asked = self._asked
        if answer or (
            clause_of(text) and self._now.unit.shape != "heading" and not skip_reason(text, "blog")
        ):
            self._asked = None
        if not answer or not asked:
            return False
        self._claim(asked if answer["yes"] else frames.denied(asked))
        return answer.end() == len(text)

    def _statement(self, text: str, *, listed: bool = False) -> None:
        """Frames come off and clauses come apart, until each piece is one statement."""
        if frames.is_denial(text) and self._rumour:
            reading, draft, rumour = self._rumour
            reading.drafts.remove(draft)
            for denying in (reading, self._now):
                denying.drafts.append(Draft(as_sentence(frames.denied(rumour))))
            self._rumour = None
            return
        framed = frames.unframe(text)
        if is_boilerplate(framed.statement) and not re.search(r", but |; ", text):
            self._skip(text, "boilerplate")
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
            self._claim(frames.denied(inner))
            self._referents.note(inner)
        elif report := frames.reported(text):
            self._statement(report.statement)
            if report.is_published or (report.is_named and self._brief.checks_speakers):
                self._claim(text, "attribution")
        elif len(pieces := pieces or atoms.split_clauses(text)) > 1:
            for piece in pieces:
                self._statement(piece)
        elif inner := frames.hearsay(text):
            self._claim(text, "attribution")
            self._rumour = (self._now, self._now.drafts[-1], inner)
            self._referents.note(inner)
        else:
            self._clause(text, listed)

    def _clause(self, text: str, listed: bool) -> None:
        self._rumour = None
        label = None if listed else re.fullmatch(r"([^:,]{1,70}): (.+)", text)
        if label and not clause_of(label[1], sure=True):
            self._statement(lists.labelled(label[1], label[2], self._referents), listed=True)
            return
        reason = self._reason(text)
        if not reason:
            advice = read_advice(text)
            text = self._referents.resolve(advice[0] if advice else text)
            reason = None if advice else self._dangling(text)
        self._referents.note_drugs(text)
        self._about_one = reason in ("personal", "reassurance", "referral")
        if self._about_one:
            self._referents.note_personal(text)
            self._doctor_named = bool(re.search(CLINICIAN, text)) or self._doctor_named
        elif not reason:
            self._referents.note(text)
        elif reason == "no_statement" and len(text.split()) < 4:
            self._referents.note_topic(text)
        main, *asides = atoms.split_asides(text, eagerly=bool(reason))
        if reason:
            self._skip(main, reason)
        else:
            self._claim(main)
        for aside in asides:
            why = self._reason(aside)
            if why or (reason and not is_about_health(aside)):
                self._skip(aside, why or "personal")
            else:
                self._claim(aside)
        for inner in _inner_statements(main, is_skipped=bool(reason)):
            self._statement(inner)

    def _dangling(self, text: str) -> SkipReason | None:
        """Amid remarks on one person's case, a bare pronoun or a vague statement is about that case too."""
        points_back = re.match(r"(?:it|this|that|he|she)\b", text, re.IGNORECASE) and not is_empty_it(text)
        names_nothing = not specific_health_words(text) and not re.search(r"\d|(?<=\w )[A-Z]", text)
        is_case = (points_back and self._about_one) or (
            self._doctor_speaks and names_nothing and _is_small_talk(text)
        )
        return "personal" if is_case and not promises_something(text) else None

    def _reason(self, text: str) -> SkipReason | None:
        reason = skip_reason(text, self._brief.article_class)
        if reason not in ("greeting", "boilerplate", "no_statement") and (advice := read_advice(text)):
            return advice[1]
        # In a message from a doctor, "they" is the doctor, unless it does what a drug does.
        is_doctor = self._doctor_speaks or (self._doctor_named and self._about_one)
        if is_doctor and re.match(r"(?:they|their)\b", text, re.IGNORECASE) and not promises_something(text):
            return reason or skip_reason(re.sub(r"^\w+", "Your doctor", text), "blog") or "personal"
        if not reason and not clause_of(text) and len(text.split()) < 4 and not re.search(r"\d", text):
            return None if len(health_words(text)) > 1 else "no_statement"
        return reason

    def _claim(self, text: str, type_: ClaimType | None = None) -> None:
        text = re.sub(
            r"\b(is|are|was|were|can|may|has|have) also\b(?! known| called)|(?<!not only )\balso (?=\w+(?:s|ed)\b)(?!called)",
            r"\1",
            text,
        )
        self._last_claim = text
        for atom in [text] if type_ else atoms.split_examples(text):
            self._now.drafts.append(Draft(as_sentence(atom), type_))

    def _skip(self, text: str, reason: SkipReason) -> None:
        self._now.skips.append((text, reason))


def _inner_statements(text: str, *, is_skipped: bool) -> Iterator[str]:
    """A stated cause, and the X of a skipped "my friend swears that X"."""
    if cause := atoms.stated_cause(text):
        if is_skipped or not re.match(r"(?:it|they|you) ", cause):
            yield cause
    elif is_skipped and (told := _TOLD.search(text)):
        is_denied = re.search(r"\b(?:not|never|if)\b", text[: told.start()])
        if not is_denied and len(health_words(told[1])) > 1 and clause_of(told[1], sure=True):
            yield told[1]


def _normal(text: str) -> str:
    """Contractions spelled out and emoji dropped. A link to a paper becomes its PMID or DOI."""
    text = re.sub(r"https?://(?:dx\.)?doi\.org/", "doi:", text)
    text = re.sub(r"https?://pubmed\.ncbi\.nlm\.nih\.gov/(\d+)/?", r"PMID: \1", text)
    text = expand_contractions(calm_case(clean(text)) if _is_styled(text) else clean(text))
    return re.sub(
        r"\b(I|you|we|they|he|she|it)['’](ve|ll|d like|m)\b",
        lambda short: short[1] + _CONTRACTED[f"'{short[2].lower()}"],
        re.sub(r"\b([Hh]ere|[Ww]hat|[Hh]e|[Ss]he)['’]s\b", r"\1 is", text),
        flags=re.IGNORECASE,
    )


def _is_small_talk(text: str) -> bool:
    is_ordinary = all(lemmas(word) or word in STOPWORDS for word in words(text))
    return is_ordinary and bool(re.match(r"(?:there|the|this|these|it|you|if)\b", text, re.IGNORECASE))


def _is_styled(text: str) -> bool:
    """In capitals or in title case, as headlines are."""
    long_words = re.findall(r"\b[^\W\d_]{4,}", text)
    return len(long_words) > 1 and all(word[0].isupper() for word in long_words) and bool(health_words(text))


def _restated(question: str) -> str | None:
    """The statement that "yes" affirms. To a negative question, "yes" may mean either."""
    if not question.endswith("?") or re.search(r"\b(?:not|or)\b", question) or len(question) > 300:
        return None
    statement = restate(question)
    return statement and re.sub(
        r"\bmy\b", "your", re.sub(r"\bI\b", "you", statement.replace("I am", "you are")), flags=re.I
    ).rstrip(".")
