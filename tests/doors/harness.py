"""Real servers and processes for the tests of the doors."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx2

from medverdict_app.api.server import Server, listen

ROOT = Path(__file__).resolve().parents[2]


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "The awaited condition never held."
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def client_of(url):
    return httpx2.Client(base_url=url, timeout=120, trust_env=False)


@contextlib.contextmanager
def serving(checker):
    listener, server = listen("127.0.0.1", 0), Server(checker)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        with client_of(url) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@contextlib.contextmanager
def scripted_process(home, *arguments, **variables):
    command = [sys.executable, "-m", "tests.doors.scripted", *map(str, arguments), "--offline"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **variables}
    with subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_events(lines):
    """Server-sent events as dicts of `id`, `event` and `data`. A heartbeat is `{"": ...}`."""
    fields = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = json.loads(value) if name in ("data", "id") else value
        elif fields:
            yield fields
            fields = {}


@contextlib.contextmanager
def forwarding(port, target):
    """While this is open, the server at `target` is also at a loopback `port`."""
    sockets = [socket.create_server(("127.0.0.1", port))]

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                pair = (sockets[0].accept()[0], socket.create_connection(target))
                sockets.extend(pair)
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield
    finally:
        for end in sockets:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()
