"""An article that a user gives as an upload or a pipe."""

import shutil
import tempfile
from pathlib import Path
from typing import BinaryIO

from medverdict.domain.errors import BadInputError
from medverdict.formats.articles import read_article_file


def read_article(stream: BinaryIO, name: str) -> dict[str, str]:
    """The fields of an `ArticleRequest`, from text, Markdown, HTML or PDF. `name` is a plain file name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        try:
            return {"article": read_article_file(path)}
        except BadInputError as error:
            raise BadInputError(str(error).replace(str(path), name), code=error.code) from None
