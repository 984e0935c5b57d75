"""`medverdict worker`."""

from typing import Annotated

import typer

from medverdict_app.cli import common


def worker(
    concurrency: Annotated[int | None, typer.Option(help="Runs to work on at once. Default: 4.")] = None,
    library: common.LibraryOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
) -> None:
    """Work on the runs that services and batches queue. It needs Redis and MongoDB."""
    from medverdict.runs.worker import Worker

    flags = {} if concurrency is None else {"max_concurrent": concurrency}
    with common.open_checker(config, library, offline, stays=True, runs=flags) as checker:
        settings = checker.settings
        process = Worker(checker.runs, checker.pipeline, settings)
        common.announce(settings, f"Loading the models. Runs are stored in {checker.runs.store_description}")
        process.run(on_ready=lambda: common.announce(settings, f"Worker {process.name} is ready."))
