"""Settings of the sources."""

from medverdict.settings.base import Group


class SourcesSettings(Group):
    pass
