"""Models that read two texts together: the NLI judge, the reranker and the quote selector."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from medverdict.domain.errors import ModelError
from medverdict.models.labels import entailment_column, stance_columns
from medverdict.models.protocols import Entailment, Vectors
from medverdict.models.runtime import ModelSpec, run_model
from medverdict.models.two_labels import from_both_sides
from medverdict.text.negation import negate

if TYPE_CHECKING:
    from medverdict.models.loading import Encoder

# With fewer tokens than this left beside the claim, the judge would read next to no evidence.
_LEAST_EVIDENCE_TOKENS = 48


def _load_classifier(spec: ModelSpec) -> "Encoder":
    from transformers import AutoModelForSequenceClassification

    from medverdict.models.loading import Encoder

    return Encoder(spec, AutoModelForSequenceClassification)


class NliJudge:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    async def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        if not pairs:
            return []
        return await run_model(self.spec, _load_classifier, lambda encoder: self._judge(encoder, pairs))

    def _judge(self, encoder: "Encoder", pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        labels = encoder.model.config.id2label
        if (column := entailment_column(labels)) is not None:
            negated = [(evidence, negate(claim)) for evidence, claim in pairs]
            entailed = self._chances(encoder, [*pairs, *negated])[:, column].tolist()
            return list(map(from_both_sides, entailed[: len(pairs)], entailed[len(pairs) :]))
        columns = stance_columns(labels, self.spec.name)
        return [
            Entailment(**{stance: float(row[column]) for stance, column in columns.items()})
            for row in self._chances(encoder, pairs)
        ]

    def _chances(self, encoder: "Encoder", pairs: Sequence[tuple[str, str]]) -> Vectors:
        evidence, claims = zip(*pairs, strict=True)
        if max(map(encoder.count_tokens, set(claims))) > encoder.max_tokens - _LEAST_EVIDENCE_TOKENS:
            raise ModelError("This statement is too long for the judge. Split it.", code="claim_too_long")
        # The evidence may be cut, never the claim.
        return encoder.run(evidence, claims, lambda output: output.logits.softmax(-1), "only_first")


class CrossEncoderScorer:
    """Gives the model's one raw logit, as MS MARCO's and MedCPT's cross-encoders are meant to be read."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        return await run_model(
            self.spec, _load_classifier, lambda encoder: self._score(encoder, query, texts)
        )

    def _score(self, encoder: "Encoder", query: str, texts: Sequence[str]) -> list[float]:
        if (outputs := encoder.model.config.num_labels) != 1:
            raise ModelError(f"{self.spec.name} has {outputs} outputs, but a reranker needs exactly one.")
        rows = encoder.run([query] * len(texts), texts, lambda output: output.logits, "longest_first")
        return [float(row[0]) for row in rows]
