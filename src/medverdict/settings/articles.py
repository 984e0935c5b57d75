"""Settings of articles and answers."""

from pydantic import Field

from medverdict.settings.base import Group


class ArticleSettings(Group):
    max_claims: int = Field(100, ge=1)
    """Most claims checked in one text. The rest are listed."""
