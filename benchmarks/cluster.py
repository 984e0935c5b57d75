"""Services, workers, MongoDB and Redis as processes on loopback, for benchmarks and tests to kill."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import httpx2

from medverdict.settings.loading import is_setting_variable

MEDVERDICT = (sys.executable, "-c", "from medverdict_app.cli import main; main()")
_START_SECONDS = 300


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    """Each process has a name, a log, and a home of its own, as if it were on a machine of its own."""

    def __init__(self, folder: Path, command: Sequence[str] = MEDVERDICT, **variables: object) -> None:
        self.folder = folder
        self.variables = {name: str(value) for name, value in variables.items()}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.ports: dict[str, int] = {}
        self._command = command
        self._client = httpx2.Client(trust_env=False)
        self._log_starts: dict[str, int] = {}
        self._recipes: dict[str, tuple[list[str], dict[str, str]]] = {}

    def add_mongodb(self) -> None:
        port, data = self.ports.setdefault("mongodb", free_port()), self.folder / "mongodb"
        data.mkdir()
        options = ["--bind_ip", "127.0.0.1", "--nounixsocket", "--wiredTigerCacheSizeGB", "0.25"]
        self._add("mongodb", [_program("mongod"), "--dbpath", data, "--port", port, *options], {})
        self.variables["MONGO_URI"] = f"mongodb://127.0.0.1:{port}"

    def add_redis(self, password: str = "") -> None:
        """It keeps nothing across a restart."""
        port = self.ports.setdefault("redis", free_port())
        options = ["--bind", "127.0.0.1", "--save", "", "--requirepass", password]
        self._add("redis", [_program("redis-server"), "--port", port, *options], {})
        self.variables["MEDVERDICT_RUNS__BROKER_URL"] = f"redis://:{password}@127.0.0.1:{port}/0"

    def add_service(self, name: str, *arguments: object, **variables: object) -> None:
        port = self.ports.setdefault(name, free_port())
        self.add_command(name, "serve", "--port", port, *arguments, **variables)

    def add_command(self, name: str, *arguments: object, **variables: object) -> None:
        """It always runs offline."""
        own = {"MEDVERDICT_HOME": self.folder / f"{name}-home", **self.variables, **variables}
        Path(str(own["MEDVERDICT_HOME"])).mkdir(exist_ok=True)
        self._add(name, [*self._command, *arguments, "--offline"], own)

    def start(self, name: str) -> None:
        """Again, as it was added."""
        command, variables = self._recipes[name]
        with (self.folder / f"{name}.log").open("ab") as log:
            self._log_starts[name] = len(self.log(name))
            self.processes[name] = subprocess.Popen(
                command, cwd=self.folder, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def stop(self, name: str, how: signal.Signals = signal.SIGKILL) -> int:
        self.processes[name].send_signal(how)
        return self.processes[name].wait(60)

    def url(self, name: str) -> str:
        return f"http://127.0.0.1:{self.ports[name]}"

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(encoding="utf-8", errors="replace")

    def wait_for_port(self, name: str) -> None:
        self.wait_until(
            name, lambda: socket.create_connection(("127.0.0.1", self.ports[name])).close() is None
        )

    def wait_for_service(self, name: str, path: str = "/ready") -> None:
        self.wait_until(name, lambda: self._client.get(self.url(name) + path).is_success)

    def wait_for_worker(self, name: str) -> None:
        self.wait_until(name, lambda: self.is_ready(name))

    def is_ready(self, worker: str) -> bool:
        return " is ready." in self.log(worker)[self._log_starts[worker] :]

    def wait_until(self, name: str, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.processes[name].poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError, httpx2.TransportError):
                if condition():
                    return
            time.sleep(0.1)
        raise RuntimeError(f"{name} is not as awaited. Its log ends:\n{self.log(name)[-3000:]}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()
        for name in self.processes:
            self.stop(name)

    def _add(self, name: str, command: Sequence[object], variables: dict) -> None:
        inherited = {key: value for key, value in os.environ.items() if not is_setting_variable(key)}
        self._recipes[name] = (list(map(str, command)), inherited | {k: str(v) for k, v in variables.items()})
        self.start(name)


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise FileNotFoundError(f"{name} is not on PATH.")
