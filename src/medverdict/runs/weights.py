"""A name for the fitted files that ship in the package. Training replaces them under one version number."""

import hashlib

from medverdict.agents.veracity import calibration
from medverdict.models import catalog


def weights_fingerprint() -> str:
    digest = hashlib.sha256()
    for path in (catalog.JUDGE_ADAPTER, catalog.SELECTOR_ADAPTER, calibration.PATH):
        try:
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        except OSError:  # Loading reports it, where the run needs this file.
            digest.update(b"unreadable")
    return digest.hexdigest()[:12]
