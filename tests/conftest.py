"""Fixtures for every test. No test sees the developer's own settings, store or caches."""

import os
from pathlib import Path

import pytest

from medverdict.settings.loading import is_setting_variable


def required_variable(name, purpose):
    """An environment variable that some tests need. CI must supply it, so there it is no reason to skip."""
    if value := os.environ.get(name):
        return value
    message = f"Set {name} to {purpose}."
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(message)
    pytest.skip(message)


# Resolved now, as tests may change the working directory.
STARTED_IN = Path.cwd()


@pytest.fixture(scope="session")
def shared():
    return (STARTED_IN / required_variable("MEDVERDICT_SHARED", "the folder of shared data")).resolve()


@pytest.fixture(scope="session")
def mongo_uri():
    return required_variable("MEDVERDICT_TEST_MONGO_URI", "the address of a MongoDB that tests may write to")


@pytest.fixture(autouse=True)
def medverdict_home(tmp_path_factory, monkeypatch):
    for name in filter(is_setting_variable, list(os.environ)):
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MEDVERDICT_HOME", str(home))
    monkeypatch.setattr("medverdict.settings.loading.DOTENV_FILE", home / ".env")
    monkeypatch.setattr("medverdict.settings.loading.CONFIG_FILE", home / "config.json")
    return home
