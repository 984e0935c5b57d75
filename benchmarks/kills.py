"""Kills services, workers and MongoDB at random under a stream of runs, then accounts for every run.

    python benchmarks/kills.py [--kills 20] [--seed 1]

It starts two services, two workers, a mongod and a redis-server, with the default settings and the real
models. Each run brings one sentence of evidence, which keeps it short; every fifth is an article. A client
retries a POST with its Idempotency-Key, and resumes a stream on either service with Last-Event-ID.
The exit status is 1 if a run is lost or anything else is amiss.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
import pymongo
from cluster import Cluster

SERVICES, WORKERS = ("service-1", "service-2"), ("worker-1", "worker-2")
CLIENTS = 6
PATIENCE_SECONDS = 600
EVIDENCE = "In a randomized trial, velotrin lowered blood pressure compared with placebo."
LOWERS, RAISES = "Velotrin lowers blood pressure.", "Velotrin raises blood pressure."
SUBJECTS = [*({"claim": claim} for claim in (LOWERS, RAISES) * 2), {"article": f"{LOWERS}\n\n{RAISES}"}]


@dataclass
class Run:
    subject: int
    id: str
    events: list[dict] = field(default_factory=list)

    @property
    def result(self) -> dict:
        return self.events[-1].get("result", {}) if self.events else {}

    @property
    def labels(self) -> list[str | None]:
        return [
            (claim.get("verdict") or {}).get("label") for claim in self.result.get("claims", [self.result])
        ]


class Clients:
    def __init__(self, client: httpx2.AsyncClient, urls: list[str], chance: random.Random) -> None:
        self.accepted: list[Run] = []
        self._client, self._urls, self._chance = client, urls, chance
        self._numbers = itertools.count()

    async def check_next(self) -> Run:
        number = next(self._numbers)
        subject = number % len(SUBJECTS)
        run = Run(subject, await self._submit({**SUBJECTS[subject], "evidence": EVIDENCE}, f"run-{number}"))
        self.accepted.append(run)
        await self.follow(run)
        return run

    async def keep_checking(self, until: asyncio.Task[object]) -> None:
        while not until.done():
            await self.check_next()
            await asyncio.sleep(self._chance.uniform(0, 6))

    async def follow(self, run: Run) -> None:
        while not run.result:
            url = f"{self._chance.choice(self._urls)}/api/v1/runs/{run.id}/events"
            resume = {"Last-Event-ID": str(run.events[-1]["id"] if run.events else 0)}
            with contextlib.suppress(httpx2.TransportError):
                async with self._client.stream("GET", url, headers=resume) as response:
                    if response.status_code in (204, 404):
                        return
                    async for line in response.aiter_lines():
                        if line.startswith("data: "):
                            run.events.append(json.loads(line.removeprefix("data: ")))
            await asyncio.sleep(0 if run.result else 0.3)

    async def _submit(self, body: dict, key: str) -> str:
        while True:
            url = f"{self._chance.choice(self._urls)}/api/v1/runs"
            with contextlib.suppress(httpx2.TransportError):
                response = await self._client.post(url, json=body, headers={"Idempotency-Key": key})
                if response.status_code not in (429, 503):
                    return str(response.raise_for_status().json()["id"])
            await asyncio.sleep(0.3)


async def kill_at_random(cluster: Cluster, kills: int, chance: random.Random) -> Counter[str]:
    """As many of each kind, in any order. A worker is killed only once it is ready."""
    kinds = list(itertools.islice(itertools.cycle([WORKERS, SERVICES, ("mongodb",)]), kills))
    chance.shuffle(kinds)
    killed: Counter[str] = Counter()
    for kind in kinds:
        await asyncio.sleep(chance.uniform(2, 8))
        while not (up := [name for name in kind if kind != WORKERS or cluster.is_ready(name)]):  # noqa: ASYNC110
            await asyncio.sleep(1)
        name = chance.choice(up)
        cluster.stop(name)
        killed[name.partition("-")[0]] += 1
        print(f"kill -9 {name}", flush=True)
        await asyncio.sleep(chance.uniform(0, 5))
        cluster.start(name)
    return killed


async def measure(cluster: Cluster, kills: int, chance: random.Random) -> bool:
    async with httpx2.AsyncClient(timeout=60, trust_env=False) as client:
        clients = Clients(client, [cluster.url(name) for name in SERVICES], random.Random(chance.random()))
        expected = [(await clients.check_next()).labels for _ in SUBJECTS]
        started = time.monotonic()
        killer = asyncio.create_task(kill_at_random(cluster, kills, chance))
        checking = [asyncio.create_task(clients.keep_checking(killer)) for _ in range(CLIENTS)]
        killed = await killer
        await asyncio.wait_for(asyncio.gather(*checking), PATIENCE_SECONDS)
        runs, seconds = clients.accepted, time.monotonic() - started
        replays = [Run(run.subject, run.id) for run in runs]
        for replay in replays:
            await clients.follow(replay)
    with pymongo.MongoClient(cluster.variables["MONGO_URI"]) as mongo:
        stored = mongo.medverdict.run_logs.count_documents({"parent_id": None})
        unfinished = mongo.medverdict.run_logs.count_documents({"status": {"$in": ["queued", "running"]}})

    pairs = list(zip(runs, replays, strict=True))
    faults = {
        "lost": sum(not replay.result for replay in replays),
        "left unfinished": unfinished,
        "made twice by a retry": max(stored - len(runs), 0),
        "with another label": sum(run.labels != expected[run.subject] for run in replays),
        "stored otherwise than the client was told": sum(
            run.result != replay.result for run, replay in pairs
        ),
        "with an event missed": sum(
            any(event not in run.events for event in replay.events) for run, replay in pairs
        ),
        "with an event repeated": sum(
            len({event["id"] for event in run.events}) < len(run.events) for run in runs
        ),
    }
    restarted = sum(any(event["event"] == "run.restarted" for event in run.events) for run in runs)
    statuses = Counter(replay.result.get("status") for replay in replays)
    print(f"{kills} kills in {seconds:.0f} s: {dict(killed)}. Labels before them: {expected}")
    print(f"{len(runs)} runs accepted: {dict(statuses)}; {restarted} started over")
    print("Runs", ", ".join(f"{fault}: {count}" for fault, count in faults.items()))
    return not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), OMP_NUM_THREADS=1) as cluster:
        cluster.add_mongodb()
        cluster.add_redis()
        for name in SERVICES:
            cluster.add_service(name)
        for name in WORKERS:
            cluster.add_command(name, "worker")
        for name in WORKERS:
            cluster.wait_for_worker(name)
        sys.exit(0 if asyncio.run(measure(cluster, arguments.kills, random.Random(arguments.seed))) else 1)


if __name__ == "__main__":
    main()
