"""Draws claims from an article by rules, with no chat model."""

import re
from collections.abc import Sequence

from medverdict.agents.extraction import frames, lists
from medverdict.agents.extraction.advice import read_advice
from medverdict.agents.extraction.answers import filled_in, yes_or_no
from medverdict.agents.extraction.chatter import skip_reason
from medverdict.agents.extraction.layout import Unit
from medverdict.agents.extraction.readings import Brief, Reading
from medverdict.agents.extraction.referents import Referents
from medverdict.agents.extraction.statements import Statements
from medverdict.agents.extraction.tidying import is_english, tidy
from medverdict.agents.extraction.wording import (
    clause_of,
    health_words,
    is_about_health,
    pattern,
)
from medverdict.text.clauses import parse
from medverdict.text.sentences import split_sentences
from medverdict.text.tokens import tokenize

# The judge cannot read a longer statement beside its evidence.
_LONGEST_SENTENCE = 1200
_REFERENCES = pattern(
    r"(?:\d+\.? )?(?:references?|bibliography|sources?|works cited|further reading|citations|footnotes)\W*"
)
_AUTHOR = re.compile(r"\W*(?:\d|https?:|[A-Z][\w'’-]+,? (?:[A-Z]{1,3}\b|et al))")
_CITES = re.compile(r"\b(?:19|20)\d\d\b|https?://|\bdoi\b|\bPMID\b|\bet al\b", re.IGNORECASE)


def read_locally(units: Sequence[Unit], brief: Brief) -> list[Reading]:
    blocks: list[list[Unit]] = []
    for unit in units:
        if not unit.continues or not blocks:
            blocks.append([])
        blocks[-1].append(unit)
    reader, readings = _Reader(brief), []
    for block, following in zip(blocks, [*blocks[1:], []], strict=False):
        if reader.is_reference(block):
            readings += [Reading(unit, skips=[("", "reference")]) for unit in block]
            continue
        has_list = bool(following) and following[0].shape == "item"
        readings += [reader.read(unit, has_list and unit is block[-1]) for unit in block]
    return readings


class _Reader:
    """Reads a text's units in order, and remembers what later ones may lean on."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        product = re.match(r"[A-Z][\w+-]*(?: [A-Z\d][\w+-]*){0,2}(?=$|[:™®]| [-–—|])", brief.title or "")
        self._referents = Referents(product[0] if product and brief.article_class == "product" else None)
        self._found = Statements(brief, self._referents)
        # The lead-in of each level of the list that is being read, by how far its items are indented.
        self._leads: list[tuple[int, str]] = []
        self._in_references = False
        # The question that is still waiting for its answer.
        self._asked = ""
        for span in split_sentences(f"{brief.context or ''}\n{brief.question or ''}"[-2000:])[-4:]:
            if not (self._asked.endswith("?") and not span.text.endswith("?")):
                self._note_question(tidy(span.text[-_LONGEST_SENTENCE:]))

    def read(self, unit: Unit, leads_a_list: bool) -> Reading:
        reading = self._found.now = Reading(unit)
        text = tidy(unit.text[:_LONGEST_SENTENCE])
        if unit.shape == "markup":
            self._found.skip("", "boilerplate" if unit.text else "heading")
        elif len(unit.text) > _LONGEST_SENTENCE:
            self._found.skip("", "unreadable")
        elif not text and "://" in unit.text:
            self._found.skip("", "reference")
        elif not is_english(text):
            self._found.skip("", "not_english")
        elif re.search(r"[^\W_]", text):
            self._read_text(unit, text, leads_a_list)
        if not reading.drafts and not reading.skips:
            self._found.skip("", "no_statement")
        return reading

    def is_reference(self, block: Sequence[Unit]) -> bool:
        """An entry under "References". Prose after the list, and "Sources" of a vitamin, are read."""
        first, text = block[0], " ".join(unit.text for unit in block)
        if first.shape == "heading" or _REFERENCES.fullmatch(text):
            self._in_references = bool(_REFERENCES.fullmatch(text))
            return False
        if not self._in_references:
            return False
        is_cited = _CITES.search(text) and (first.shape == "item" or _AUTHOR.match(text))
        return bool(is_cited) or not clause_of(text[:_LONGEST_SENTENCE])

    def _note_question(self, text: str) -> None:
        self._asked = re.sub(r"^(?:Q|Question): ", "", text)
        self._referents.note_topic(self._asked)

    def _answers_question(self, text: str) -> bool:
        """Reads a short answer. True if the text says no more than that."""
        asked = self._asked
        if not asked or text.endswith("?"):
            return False
        is_remark = skip_reason(text, self._brief.article_class) or read_advice(text)
        answer = yes_or_no(asked, text)
        if (
            not answer
            and not is_remark
            and len(text.split()) <= 6
            and not parse(tokenize(text))
            and asked.endswith("?")
        ):
            answer = filled_in(asked, text), True
        self._asked = asked if is_remark and not answer else ""
        if not answer:
            return False
        statement, is_all = answer
        if statement:
            self._found.claim(statement)
        elif is_all and is_about_health(asked):
            self._found.skip("", "unreadable")
        else:
            return False
        return is_all

    def _read_text(self, unit: Unit, text: str, leads_a_list: bool) -> None:
        bare = text.rstrip(".:!, ")
        is_heading = unit.shape == "heading" or (
            unit.shape == "sentence"
            and not unit.continues
            and text == bare
            and len(bare.split()) <= 8
            and not clause_of(bare)
            and not (parse(tokenize(bare)) and len(health_words(bare)) > 1 and not leads_a_list)
        )
        if unit.shape != "item" and not unit.continues:
            self._leads = []
        is_prose = unit.shape == "sentence" and not text.endswith(":") and not leads_a_list
        if (is_prose or yes_or_no("", bare)) and self._answers_question(bare):
            return
        if bare.rstrip('"”').endswith("?") and not re.match(
            r"did you know|.*[,;—] (?:right|no|is it not)\?", bare, re.I
        ):
            self._found.skip("", "question")
            self._note_question(text)
            self._leads = [(-1, "")]
        elif bare.endswith("?"):
            self._found.read(bare.rstrip("?"))
        elif unit.shape == "row" or re.fullmatch(r"[^:;]{1,40}: [^;]+(?:; [^:;]{1,40}: [^;]+)+", bare):
            for statement in lists.row_statements(bare):
                self._found.claim(statement)
        elif unit.shape == "item":
            self._read_item(unit, bare, text.endswith(":") and leads_a_list)
        elif is_heading or text.endswith(":"):
            self._read_lead(bare, leads_a_list)
        else:
            self._found.read(bare)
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
            self._found.skip("", skip_reason(text, self._brief.article_class) or "heading")
            self._referents.note_topic(lead)
        else:
            self._found.read(text)
        if (
            re.fullmatch(r"(?:they|these) (?:are|were|include)", lead, re.IGNORECASE)
            and self._found.last_claim
        ):
            lead = f"{self._found.last_claim}, including"
        self._leads = [(-1, lead)]

    def _read_item(self, unit: Unit, text: str, leads_a_list: bool) -> None:
        while self._leads and self._leads[-1][0] >= unit.depth:
            self._leads.pop()
        lead = self._leads[-1][1] if self._leads else ""
        if leads_a_list and not clause_of(text):
            self._found.skip("", "heading")
            self._referents.note_topic(text)
        elif frames.myth(text):
            self._found.read(text)
        else:
            subject = self._referents.subject
            for statement in lists.item_statements(lead, text, self._referents):
                self._found.read(statement, listed=True)
            if subject and ":" not in text and not clause_of(text):
                self._referents.note_topic(subject.text)
        self._leads.append((unit.depth, text))
