"""Fixtures for every test. No test sees the developer's own settings, store or caches."""

import os
import signal
from pathlib import Path

import pytest

from medverdict.settings.loading import is_setting_variable


def required_variable(name, purpose):
    """An environment variable that some tests need."""
    return os.environ.get(name) or pytest.skip(f"Set {name} to {purpose}.")


# Resolved now, as tests may change the working directory.
STARTED_IN = Path.cwd()


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the processes to which tests send it.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent / "live"):
            item.add_marker(pytest.mark.live)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def fail_if_skipped_in_ci(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI", "").lower() == "true":
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI. {report.longrepr[-1]}"
    return report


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
