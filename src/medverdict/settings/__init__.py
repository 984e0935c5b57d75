"""Settings: their schema, and how flags, the environment and files combine."""

from medverdict.settings.loading import load_settings
from medverdict.settings.schema import Settings

__all__ = ["Settings", "load_settings"]
