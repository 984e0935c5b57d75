"""One study, as read for one sub-claim."""

from dataclasses import dataclass, field
from typing import Literal

from medverdict.domain.designs import StudyType
from medverdict.domain.documents import Document, Passage
from medverdict.domain.results import Stance
from medverdict.models.protocols import Entailment
from medverdict.text.sentences import Span

# What a sentence does in its paper. Only a finding or a background statement can decide anything.
Role = Literal["finding", "background", "method", "aim", "hearsay"]
# In the selector's logits: what each role costs a sentence, and what sharing the most words gains it.
_ROLE_PENALTY: dict[Role, float] = {
    "finding": 0.0,
    "background": 2.5,
    "method": 4.0,
    "aim": 8.0,
    "hearsay": 8.0,
}
_OVERLAP_BONUS = 3.0
_ON_TOPIC = 0.6
_BRIEF_CHARACTERS = 500


@dataclass(frozen=True)
class Quote:
    passage: Passage
    span: Span
    role: Role
    # How much of the claim's wording it shares, beside the study's other sentences: 0 to 1.
    overlap: float = 0.0
    # The selector's logit for "this sentence is evidence about the claim".
    relevance: float = 0.0

    @property
    def merit(self) -> float:
        return round(self.relevance + _OVERLAP_BONUS * self.overlap - _ROLE_PENALTY[self.role], 3)


@dataclass(frozen=True)
class Caveat:
    """What a check found, and what follows for the study's say in the verdict."""

    kind: str
    message: str
    # note: nothing follows. indirect: it is about something else. inconclusive: it cannot tell.
    # contradicts: it refutes the claim. not_alone: it needs `company` agreeing studies, itself included.
    effect: Literal["note", "indirect", "inconclusive", "contradicts", "not_alone"] = "note"
    company: float = 1


@dataclass(frozen=True)
class Reading:
    document: Document
    study: StudyType
    # In the paper's order.
    quotes: list[Quote]
    premise: str
    # The share of the claim's concepts that the premise mentions.
    coverage: float
    # How far the reranker put it behind the best study.
    lag: float
    # The user gave it as evidence, so it is likelier to bear on the claim than a search's hit.
    given: bool
    # The statement put to the judge: the sub-claim, less any figure that code compares.
    hypothesis: str = ""
    entailment: Entailment = field(default=Entailment(0.0, 1.0, 0.0))
    caveats: list[Caveat] = field(default_factory=list)
    # The chance that the study bears on the claim and points the way of `direction`.
    strength: float = 0.0

    @property
    def best_quote(self) -> Quote:
        return max(self.quotes, key=lambda quote: quote.merit)

    @property
    def quoted(self) -> str:
        return " ".join(quote.span.text for quote in self.quotes)

    @property
    def context(self) -> str:
        """What describes the study: its title, abstract and the passages quoted."""
        passages = dict.fromkeys(quote.passage.text for quote in self.quotes)
        abstract = self.document.text[:20_000]
        return "\n".join(
            [self.document.title or "", abstract, *(text for text in passages if text not in abstract)]
        )

    @property
    def direction(self) -> Stance:
        """The way it leans, however faintly."""
        if self.has("contradicts") or self.entailment.refutes > self.entailment.supports:
            return "refutes"
        return "supports"

    @property
    def brief(self) -> bool:
        """A snippet or a sentence, which the reranker scores lower than a whole abstract."""
        return len(self.document.text) < _BRIEF_CHARACTERS and not self.document.sections

    @property
    def on_topic(self) -> bool:
        """It is about the claim's subject, whether or not it can decide anything."""
        return self.coverage >= _ON_TOPIC and all(caveat.kind != "other_subject" for caveat in self.caveats)

    def has(self, *effects: str) -> bool:
        return any(caveat.effect in effects for caveat in self.caveats)
