"""Where runs, their events and their node logs are kept."""

from medverdict.settings import Settings
from medverdict.store.base import RunStore


def open_store(settings: Settings) -> RunStore:
    """MongoDB when its address is set, SQLite otherwise. Neither connects until it is used."""
    if settings.mongo_uri:
        from medverdict.store.mongo import MongoStore

        return MongoStore(settings.mongo_uri, settings.mongo_db_name)
    from medverdict.store.sqlite import SqliteStore

    return SqliteStore(settings.home / "runs.sqlite")
