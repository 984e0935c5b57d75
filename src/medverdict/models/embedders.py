"""Dense embedders: any sentence-transformers model, and MedCPT's pair of encoders."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from medverdict.models import catalog
from medverdict.models.protocols import Embedder, Vectors
from medverdict.models.runtime import ModelSpec, run_model

if TYPE_CHECKING:
    from medverdict.models.loading import Encoder

_MEDCPT_ENCODERS = ("MedCPT-Query-Encoder", "MedCPT-Article-Encoder")
_CACHED_VECTORS = 20_000
# Half its limit, for twice the speed: a title and an opening say what a paper is about.
_DEFAULT_EMBEDDER_TOKENS = 128


def make_embedder(spec: ModelSpec) -> Embedder:
    """`medcpt` names NCBI's encoders on Hugging Face; a folder that holds both serves as well."""
    folder = Path(spec.name)
    if spec.name.lower() == "medcpt":
        names = [f"ncbi/{name}" for name in _MEDCPT_ENCODERS]
    elif all((folder / name).is_dir() for name in _MEDCPT_ENCODERS):
        names = [str(folder / name) for name in _MEDCPT_ENCODERS]
    else:
        return CachingEmbedder(SentenceEmbedder(spec))
    return CachingEmbedder(MedCptEmbedder(spec.name, *(replace(spec, name=name) for name in names)))


def _load_sentence_transformer(spec: ModelSpec) -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    from medverdict.models.loading import choose_device, from_hub, make_ready

    device = choose_device(spec.device)
    model = from_hub(SentenceTransformer, spec, device=str(device), model_kwargs={"dtype": torch.float32})
    if spec.name == catalog.EMBEDDER:
        model.max_seq_length = _DEFAULT_EMBEDDER_TOKENS
    if (transformer := model.transformers_model) is not None:
        make_ready(transformer, device)
    return model


class SentenceEmbedder:
    def __init__(self, spec: ModelSpec) -> None:
        self.name = spec.name
        self._spec = spec

    async def embed_query(self, query: str) -> Vectors:
        vector: Vectors = (await self._encode("encode_query", [query]))[0]
        return vector

    async def embed_documents(self, documents: Sequence[tuple[str, str]]) -> Vectors:
        return await self._encode("encode_document", [f"{title} {text}".strip() for title, text in documents])

    async def _encode(self, method: str, texts: list[str]) -> Vectors:
        def encode(model: Any) -> Vectors:
            size = 4 if model.device.type == "cpu" else 64
            rows = getattr(model, method)(
                texts, batch_size=size, normalize_embeddings=True, show_progress_bar=False
            )
            return np.asarray(rows, dtype=np.float32)

        return await run_model(self._spec, _load_sentence_transformer, encode)


def _load_plain_encoder(spec: ModelSpec) -> "Encoder":
    from transformers import AutoModel

    from medverdict.models.loading import Encoder

    return Encoder(spec, AutoModel)


class MedCptEmbedder:
    """As its authors specify: the first token's last state, not normalised; title and text as a pair."""

    def __init__(self, name: str, query_encoder: ModelSpec, article_encoder: ModelSpec) -> None:
        self.name = name
        self._query_encoder = query_encoder
        self._article_encoder = article_encoder

    async def embed_query(self, query: str) -> Vectors:
        vector: Vectors = (await self._encode(self._query_encoder, [query], None))[0]
        return vector

    async def embed_documents(self, documents: Sequence[tuple[str, str]]) -> Vectors:
        titles, texts = zip(*documents, strict=True)
        return await self._encode(self._article_encoder, titles, texts)

    async def _encode(self, spec: ModelSpec, firsts: Sequence[str], seconds: Sequence[str] | None) -> Vectors:
        def encode(encoder: "Encoder") -> Vectors:
            return encoder.run(
                firsts, seconds, lambda output: output.last_hidden_state[:, 0], "longest_first"
            )

        return await run_model(spec, _load_plain_encoder, encode)


class CachingEmbedder:
    """Remembers the latest documents' vectors: the parts of a claim mostly find the same papers."""

    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self._embedder = embedder
        self._vectors: OrderedDict[bytes, Vectors] = OrderedDict()

    async def embed_query(self, query: str) -> Vectors:
        return await self._embedder.embed_query(query)

    async def embed_documents(self, documents: Sequence[tuple[str, str]]) -> Vectors:
        keys = [hashlib.sha256(repr(document).encode()).digest() for document in documents]
        found = {key: self._vectors[key] for key in keys if key in self._vectors}
        if missing := {key: pair for key, pair in zip(keys, documents, strict=True) if key not in found}:
            found.update(
                zip(missing, await self._embedder.embed_documents(list(missing.values())), strict=True)
            )
        for key, vector in found.items():
            self._vectors[key] = vector
            self._vectors.move_to_end(key)
        while len(self._vectors) > _CACHED_VECTORS:
            self._vectors.popitem(last=False)
        return np.stack([found[key] for key in keys]) if keys else np.empty((0, 0), np.float32)
