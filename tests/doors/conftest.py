import sys
import uuid
from typing import NamedTuple

import pymongo
import pytest

from medverdict_app.cli import main
from tests.doors.scripted import ScriptedPipeline


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr("medverdict.checker.ClaimPipeline", ScriptedPipeline)


@pytest.fixture
def hold(medverdict_home):
    """Claims that say "waits" are held until this file is removed."""
    (medverdict_home / "hold").touch()
    return medverdict_home / "hold"


@pytest.fixture
def mongo(mongo_uri):
    name = f"medverdict_test_{uuid.uuid4().hex}"
    with pymongo.MongoClient(mongo_uri, tz_aware=True) as client:
        yield client[name]
        client.drop_database(name)


@pytest.fixture(params=["sqlite", "mongodb"])
def store_settings(request):
    if request.param == "sqlite":
        return {}
    return {
        "mongo_uri": request.getfixturevalue("mongo_uri"),
        "mongo_db_name": request.getfixturevalue("mongo").name,
    }


@pytest.fixture
def cli(monkeypatch, capsys):
    monkeypatch.setenv("MEDVERDICT_OFFLINE", "true")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["medverdict", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run
