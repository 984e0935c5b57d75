"""Settings of ranking and judging."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from medverdict.domain.judging import Strategy
from medverdict.settings.base import Group
from medverdict.settings.llm import WebAddress
from medverdict.settings.search import SearchSettings

Component = Literal["decomposition", "dense", "reranker", "adapters", "clinical_checks", "study_weights"]


class ChunkingSettings(Group):
    chunk_size: int = Field(300, ge=20)
    """Most words in a passage. Passages hold whole sentences."""
    overlap: int = Field(30, ge=0)
    """Most words that a passage repeats from the one before."""


class HybridSettings(Group):
    sparse_top_k: int = Field(6, ge=1)
    """Candidate passages chosen by BM25."""
    dense_top_k: int = Field(3, ge=0)
    """Further candidates, chosen by embedding from those that BM25 passed over."""
    rerank_top_k: int = Field(6, ge=1)
    """Studies kept after the cross-encoder."""
    max_chunks_per_doc: int = Field(2, ge=1)
    """Most passages kept from one study."""


class DenseSettings(Group):
    model_name: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A sentence-transformers model or folder, or `medcpt`."""


class RerankerSettings(Group):
    model_name: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """A cross-encoder with one output, by name or folder."""


class RetrievalSettings(SearchSettings):
    max_chunks_per_subclaim: int = Field(20, ge=1)
    """Most passages in the pool of candidates; the best by BM25 are kept."""
    chunking: ChunkingSettings = ChunkingSettings()
    hybrid: HybridSettings = HybridSettings()
    dense: DenseSettings = DenseSettings()
    reranker: RerankerSettings = RerankerSettings()


class RefinementSettings(Group):
    strategy: Strategy = "direct"
    """How the judge [checks its answer](refinement.md). With any but `direct`, the chat model judges."""
    iterations: int = Field(1, ge=1, le=10)
    """Most revisions of one judgment."""
    stop_early: bool = True
    """Stop once a revision keeps the label."""
    top_k: int = Field(5, ge=1)
    """Most deciding words that are kept, for a revision and for `explain`."""
    threshold: float = Field(0.2, ge=0, le=1)
    """The fall in confidence from which a masked word counts as deciding."""
    max_candidates: int = Field(32, ge=1)
    """Most words and spans that are masked for one judgment. Each costs one call of the judge."""


class EvaluationSettings(Group):
    mode: Literal["local", "api", "llm"] = "local"
    """Who judges: the NLI model here, the same on Hugging Face's hosted inference, or the chat model."""
    veracity_model_name: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """An NLI model with three labels or two, by name or folder."""
    without: tuple[Component, ...] = ()
    """Components switched off, for an ablation."""
    api_base_url: WebAddress = "https://router.huggingface.co/hf-inference/models"
    """In `api` mode, the address before the model's name."""
    min_log_probability: float | None = Field(-0.7, le=0)
    """A chat model's label under this becomes `low_confidence`. `null` suits a server that gives none."""
    refinement: RefinementSettings = RefinementSettings()

    @field_validator("min_log_probability", mode="before")
    @classmethod
    def _read_null(cls, value: Any) -> Any:
        return None if isinstance(value, str) and value.lower() in ("null", "none") else value

    @model_validator(mode="after")
    def _strategy_suits_mode(self) -> Self:
        if self.mode == "api" and self.refinement.strategy != "direct":
            raise ValueError(f"the strategy {self.refinement.strategy} needs the mode llm, not api")
        return self

    @property
    def chat_judges(self) -> bool:
        return self.mode == "llm" or self.refinement.strategy != "direct"
