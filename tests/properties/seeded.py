"""Every run tries the same examples. MEDVERDICT_TEST_EXAMPLES asks for more."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    return settings(
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        max_examples=int(os.environ.get("MEDVERDICT_TEST_EXAMPLES", examples)),
    )
