"""The default models, pinned to the revisions that the adapters were trained on."""

from pathlib import Path

JUDGE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"

REVISIONS = {
    JUDGE: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    EMBEDDER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}

_ADAPTERS = Path(__file__).parent / "adapters"
JUDGE_ADAPTER = _ADAPTERS / "judge.safetensors"
SELECTOR_ADAPTER = _ADAPTERS / "selector.safetensors"
