"""A real model behind llama.cpp's server. It is far too small for the job, and must break nothing."""

import shutil
import socket
import subprocess
import time

import httpx2
import pytest

from tests.chat.gguf_model import convert
from tests.chat.test_searching import Service

pytestmark = pytest.mark.models

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class RealServer:
    def __init__(self, url):
        self.url = url

    def llm(self, **settings):
        return {"provider": "llamacpp", "base_url": self.url, "retries": 0, "timeout": 300, **settings}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    program = shutil.which("llama-server") or pytest.skip("Put llama.cpp's llama-server on PATH.")
    folder = tmp_path_factory.mktemp("llama")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --alias smol --ctx-size 4096 --parallel 1 --offline"
    # On a busy machine, threads that wait for one another are slower than one.
    options += " --threads 1"
    command = [program, "--model", convert(MODEL, folder / "model.gguf", halved=False), *options.split()]
    with (folder / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            while not is_ready(port):
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield RealServer(f"http://127.0.0.1:{port}/v1")
        finally:
            process.kill()
            (folder / "model.gguf").unlink()


def is_ready(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).status_code == 200
    except httpx2.TransportError:
        return False


@pytest.mark.parametrize(
    ("claim", "trial", "label"),
    [
        ("Tavorex reduces pain and nausea.", "Tavorex reduced pain but did not reduce nausea.", "refuted"),
        ("Tavorex reduces pain.", "Tavorex reduced pain in adults.", "supported"),
    ],
)
async def test_poor_answers_change_no_verdict(check, server, claim, trial, label):
    checked = await check(claim, trial, server=server, real=True)
    assert (checked.result.status, checked.label) == ("completed", label)
    assert all(quote.quote in trial for part in checked.result.subclaims for quote in part.evidence)
    provenance = checked.result.provenance
    assert provenance.usage.calls >= 4
    assert provenance.models["chat_reader"] == "llamacpp/smol"
    assert "unavailable" not in checked.fallbacks


async def test_poor_queries_lose_no_evidence(check, server):
    sources = Service("papers", key="Tavorex"), Service("genes", "database")
    llm = {"roles": dict.fromkeys(["decomposer", "classifier", "reader", "explainer"], "local")}
    assert (
        await check("Tavorex reduces pain.", server=server, llm=llm, sources=sources)
    ).label == "supported"


async def test_a_poor_translation_is_never_supported(check, server):
    checked = await check("El tavorex no reduce el dolor.", "Tavorex reduced pain in adults.", server=server)
    assert checked.label != "supported"


@pytest.mark.parametrize("strategy", ["contrast", "wordcand"])
async def test_it_judges_with_real_log_probabilities(check, server, strategy):
    llm = {"roles": dict.fromkeys(["decomposer", "classifier", "reader", "explainer"], "local")}
    evaluation = {"mode": "llm", "refinement": {"strategy": strategy, "threshold": 0}}
    trial = "Tavorex did not reduce pain."
    checked = await check("Tavorex reduces pain.", trial, server=server, llm=llm, evaluation=evaluation)
    assert checked.result.status == "completed"
    assert all(-20 < step.log_probability < 0 for step in checked.part.judging.studies["d1"])
