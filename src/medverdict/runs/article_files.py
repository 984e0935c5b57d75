"""An article that a user uploads."""

from typing import BinaryIO

from medverdict.formats.articles import read_article_stream


def read_article(stream: BinaryIO, name: str) -> dict[str, str]:
    """The fields of an `ArticleRequest`, from text, Markdown, HTML or PDF. `name` is a plain file name."""
    return {"article": read_article_stream(stream, name)}
