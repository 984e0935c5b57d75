import pytest

from tests.doors.conftest import cli, hold, mongo, scripted, store_settings  # noqa: F401
from tests.running.helpers import scripted_cluster


@pytest.fixture
def cluster(tmp_path, medverdict_home):
    """Its processes share the test's home."""
    with scripted_cluster(tmp_path, MEDVERDICT_HOME=medverdict_home) as cluster:
        yield cluster
