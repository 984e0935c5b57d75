"""The user's own library: a BM25 index on disk, with optional embeddings."""

from medverdict.sources.library.source import LibrarySource

__all__ = ["LibrarySource"]
