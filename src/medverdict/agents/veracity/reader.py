"""The chat reader. It picks sentences and compares their terms with the claim's, and gives no verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from medverdict.domain.documents import Passage
from medverdict.domain.results import Finding
from medverdict.models.chat.client import Chat
from medverdict.models.chat.errors import ChatError, UnusableReplyError
from medverdict.models.chat.ledger import note_fallback
from medverdict.models.chat.prompts import Prompt
from medverdict.text.quantities import find_quantities
from medverdict.text.sentences import split_sentences
from medverdict.text.verbatim import find_quote

_INSTRUCTIONS = """
You read papers for a fact-checker, and give no verdict.
- quotes: from each document, copy the one or two sentences that bear most on the claim, for it or against it.
  Copy them exactly. Prefer results to aims and background. Skip a document on another subject.
- comparisons: pair a drug, condition, population, species or number of the claim with the document's, each in
  its own exact words, and say whether they are the same.
"""
_EXAMPLE = (
    {
        "claim": "Zinc shortens colds in children.",
        "documents": {"a": "Colds are common. Zinc shortened colds by 2 days in adults."},
    },
    {
        "quotes": [{"document": "a", "text": "Zinc shortened colds by 2 days in adults."}],
        "comparisons": [{"document": "a", "in_claim": "children", "in_document": "adults", "same": False}],
    },
)
# Fewer words than this match too many sentences to name one.
_LEAST_WORDS = 3


class _OfDocument(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    document: str


class Excerpt(_OfDocument):
    text: str


class Comparison(_OfDocument):
    in_claim: str
    in_document: str
    same: bool


class Excerpts(BaseModel):
    quotes: list[Excerpt] = Field(max_length=18)
    comparisons: list[Comparison] = Field(default=[], max_length=18)


class Dropped(NamedTuple):
    document: str
    quote: str
    reason: str


@dataclass
class Notes:
    # (document id, sentence). A fragment stands for its whole sentence, which may deny it.
    sentences: list[tuple[str, str]] = field(default_factory=list)
    comparisons: dict[str, list[Finding]] = field(default_factory=dict)
    dropped: list[Dropped] = field(default_factory=list)


async def read_passages(claim: str, passages: Sequence[Passage], chat: Chat) -> Notes:
    async def ask(run: Sequence[tuple[str, str]]) -> Excerpts:
        documents = {id_: " ".join(text for of, text in run if of == id_) for id_, _ in run}
        prompt = Prompt(_INSTRUCTIONS, {"claim": claim, "documents": documents}, [_EXAMPLE])
        try:
            return await chat.ask(prompt, Excerpts, max_tokens=100 + 150 * len(documents))
        except UnusableReplyError as error:
            note_fallback("reader", error)
            return Excerpts(quotes=[])

    # Passages overlap.
    sentences = list(dict.fromkeys((p.document, s.text) for p in passages for s in split_sentences(p.text)))
    notes = Notes()
    try:
        replies = await chat.in_pieces(sentences, ask, lambda sentence: sentence[1])
    except ChatError as error:
        note_fallback("reader", error)
        return notes
    for reply in replies:
        for quote in reply.quotes:
            _locate(quote, passages, notes)
        for comparison in reply.comparisons:
            if finding := _confirm(comparison, claim, passages):
                known = notes.comparisons.setdefault(comparison.document, [])
                known += [finding] * (finding not in known)
    for reason in {dropped.reason for dropped in notes.dropped}:
        note_fallback("reader", f"A quote of the chat model's was dropped: {reason}.", "")
    return notes


def _locate(quote: Excerpt, passages: Sequence[Passage], notes: Notes) -> None:
    own = [passage for passage in passages if passage.document == quote.document]
    is_long_enough = len(quote.text.split()) >= _LEAST_WORDS
    for passage in own if is_long_enough else []:
        if found := find_quote(quote.text, passage.text):
            spans = [s for s in split_sentences(passage.text) if s.start < found.end and found.start < s.end]
            notes.sentences += [(passage.document, span.text) for span in spans]
            return
    if not own:
        reason = "it cites a paper that was not retrieved"
    else:
        reason = "it is not in its source" if is_long_enough else "it is too short"
    notes.dropped.append(Dropped(quote.document, quote.text, reason))


def _confirm(comparison: Comparison, claim: str, passages: Sequence[Passage]) -> Finding | None:
    """A note in our words and the sources'. It has no say in the verdict."""
    found = (
        find_quote(comparison.in_document, p.text) for p in passages if p.document == comparison.document
    )
    claimed, studied = find_quote(comparison.in_claim, claim), next(filter(None, found), None)
    if not claimed or not studied or claimed.text.casefold() == studied.text.casefold():
        return None
    same = comparison.same
    if (stated := find_quantities(claimed.text)) and (measured := find_quantities(studied.text)):
        same = stated[0].admits(measured[0])
    relation = "the same as" if same else "other than"
    message = (
        f'The chat reader takes the study\'s "{studied.text}" as {relation} the claim\'s "{claimed.text}".'
    )
    return Finding(kind="compared", message=message)
