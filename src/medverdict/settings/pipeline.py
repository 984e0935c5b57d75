"""Settings of ranking and judging."""

from typing import Literal

from pydantic import Field

from medverdict.settings.base import Group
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


class EvaluationSettings(Group):
    mode: Literal["local"] = "local"
    """Where the judge runs."""
    veracity_model_name: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """A three-way NLI model, by name or folder."""
    without: tuple[Component, ...] = ()
    """Components switched off, for an ablation."""
