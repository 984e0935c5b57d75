"""Many streaming clients on one service with the real models, against one client on the idle service.

    python benchmarks/load.py [--runs 200] [--clients 50] [--mongodb]

Each run checks one of 40 claims against the sample library. After a warm-up, the lone client checks half
of them before the load and half after it, so that a machine's drift favours neither. /health is asked
throughout. The exit status is 1 if a run is incomplete, a label differs or /health is slow.
"""

import argparse
import asyncio
import contextlib
import http.client
import json
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import httpx2
import psutil
from cluster import Cluster

LIBRARY = Path(__file__).resolve().parents[1] / "examples" / "library.jsonl"
TOPICS = [
    ("Antibiotics", "cure", "the common cold"),
    ("Ibuprofen tablets", "relieve", "tension headache"),
    ("Exercises", "reduce", "pain in knee osteoarthritis"),
    ("Exercises", "improve", "function in hip osteoarthritis"),
    ("Music recordings", "improve", "sleep quality in insomnia"),
    ("Yoga classes", "improve", "quality of life in asthma"),
    ("Chest X-rays", "reduce", "deaths from lung cancer"),
    ("Vitamin D supplements", "lower", "mortality in older adults"),
    ("Probiotics", "shorten", "acute infectious diarrhoea"),
    ("Statins", "prevent", "cardiovascular events in chronic kidney disease"),
    ("Low glycaemic index diets", "cause", "weight loss"),
    ("Folic acid supplements", "improve", "memory in older people"),
    ("Quinine tablets", "reduce", "muscle cramps"),
    ("Delayed prescriptions", "reduce", "antibiotic use"),
    ("Antihistamines", "relieve", "cough in children"),
    ("Zinc supplements", "prevent", "pneumonia in young children"),
    ("Dental sealants", "prevent", "tooth decay"),
    ("Oral cholera vaccines", "prevent", "cholera"),
    ("Nicotine vaccines", "increase", "smoking cessation"),
    ("Lasmiditan tablets", "relieve", "migraine pain"),
]
CLAIMS = [f"{subject} {no}{verb} {outcome}." for no in ("", "do not ") for subject, verb, outcome in TOPICS]
HEALTH_LIMIT_MS = 100


async def check(client: httpx2.AsyncClient, claim: str) -> tuple[str, str | None]:
    """The run's status and label, from the last event of its stream."""
    async with client.stream("POST", "/api/v1/fact-check-stream", json={"claim": claim}) as response:
        data = [line async for line in response.aiter_lines() if line.startswith("data: ")]
    result = json.loads(data[-1].removeprefix("data: ")).get("result") if data else None
    if not result:
        return f"no result (HTTP {response.status_code})", None
    return result["status"], result["verdict"] and result["verdict"]["label"]


async def check_all(
    url: str, claims: Sequence[str], clients: int, on_done: Callable[[], None] = lambda: None
) -> tuple[list[tuple[str, str, str | None]], float]:
    """Each run's claim, status and label, and the runs a second."""
    waiting, outcomes = iter(claims), []

    async def work(client: httpx2.AsyncClient) -> None:
        for claim in waiting:
            outcomes.append((claim, *await check(client, claim)))
            on_done()

    started = time.perf_counter()
    limits = httpx2.Limits(max_connections=None)
    async with httpx2.AsyncClient(base_url=url, timeout=60, limits=limits, trust_env=False) as client:
        await asyncio.gather(*(work(client) for _ in range(clients)))
    return outcomes, len(claims) / (time.perf_counter() - started)


@contextlib.contextmanager
def probing_health(port: int) -> Iterator[list[float]]:
    """The milliseconds of each /health, asked 20 times a second on a new connection."""
    times, done = [], threading.Event()

    def probe() -> None:
        while not done.wait(0.05):
            started = time.perf_counter()
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                connection.request("GET", "/health")
                is_well = connection.getresponse().status == 200
            times.append((time.perf_counter() - started) * 1000 if is_well else float("inf"))

    thread = threading.Thread(target=probe)
    thread.start()
    try:
        yield times
    finally:
        done.set()
        thread.join()


def measure(cluster: Cluster, runs: int, clients: int) -> bool:
    url, service = cluster.url("service"), psutil.Process(cluster.processes["service"].pid)
    memory: list[float] = []
    claims = [CLAIMS[number % len(CLAIMS)] for number in range(runs)]
    port, half = cluster.ports["service"], len(CLAIMS) // 2
    asyncio.run(check_all(url, CLAIMS[::10], 1))
    with probing_health(port):
        before, rate_before = asyncio.run(check_all(url, CLAIMS[:half], 1))
    with probing_health(port) as health:
        loaded, loaded_rate = asyncio.run(
            check_all(url, claims, clients, lambda: memory.append(service.memory_info().rss / 1e6))
        )
    with probing_health(port):
        after, rate_after = asyncio.run(check_all(url, CLAIMS[half:], 1))

    idle_rate = statistics.harmonic_mean([rate_before, rate_after])
    labels = {claim: label for claim, _, label in before + after}
    completed = sum(status == "completed" for _, status, _ in loaded)
    same = sum(label is not None and label == labels[claim] for claim, _, label in loaded)
    slow = statistics.quantiles(health, n=100)[98]
    fifths = [memory[part * runs // 5 : (part + 1) * runs // 5] for part in range(5)]
    print(f"{runs} runs from {clients} clients: {completed} completed, {same} with the idle service's label")
    print(f"Idle labels: {dict(Counter(labels.values()))}")
    print(f"Runs a second: {loaded_rate:.3f} under load, {idle_rate:.3f} for one client")
    print(f"One client: {rate_before:.3f} before, {rate_after:.3f} after")
    print(
        f"/health, {len(health)} times: median {statistics.median(health):.1f} ms, "
        f"99th percentile {slow:.1f} ms, slowest {max(health):.0f} ms"
    )
    print("Most memory in each fifth of the runs, MB:", *(f"{max(part, default=0):.0f}" for part in fifths))
    return completed == same == runs and slow < HEALTH_LIMIT_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--mongodb", action="store_true", help="start a mongod, and store the runs there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        if arguments.mongodb:
            cluster.add_mongodb()
        cluster.add_service("service", "--library", LIBRARY)
        cluster.wait_for_service("service")
        sys.exit(0 if measure(cluster, arguments.runs, arguments.clients) else 1)


if __name__ == "__main__":
    main()
