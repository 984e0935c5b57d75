"""Settings of chat models."""

from medverdict.settings.base import Group


class LlmSettings(Group):
    provider: str | None = None
    """Which of `providers` to use. With none, every agent is local."""
