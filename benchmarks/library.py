"""The library's ingest rate, peak memory and search time, and what all of PubMed would need.

    python benchmarks/library.py [--sizes 100000 1000000] [--xml 20000] [--folder DIR]

One library grows through the sizes. Each step is added by a fresh process, whose peak memory is read.
Writing the generated files is not timed. A million abstracts need about 5 GB of free disk.
"""

import argparse
import asyncio
import gzip
import json
import os
import platform
import re
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from medverdict.sources.base import Query
from medverdict.sources.library import LibrarySource
from medverdict.sources.library.ingest import add_files

PUBMED_RECORDS = 40_000_000
VOCABULARY = 500_000
ABSTRACT_WORDS, TITLE_WORDS, QUERY_WORDS = 210, 12, 12
FILE_RECORDS = 25_000
QUERIES = 200
# The head of English's Zipf curve.
COMMON = "the of and in to a with for was were is that by on as or from we at be this are an not these"
FILLER = re.compile(r"\b(?:" + COMMON.replace(" ", "|") + r")\b")

ARTICLE = (
    "<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><Journal><JournalIssue><PubDate>"
    "<Year>{year}</Year></PubDate></JournalIssue><Title>A Journal</Title></Journal>"
    "<ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>{text}</AbstractText></Abstract><AuthorList>"
    + "<Author><LastName>Name</LastName><ForeName>First</ForeName><Initials>F</Initials></Author>"
    * 6
    + "</AuthorList><PublicationTypeList><PublicationType>Journal Article</PublicationType>"
    "</PublicationTypeList></Article><MeshHeadingList>"
    + "<MeshHeading><DescriptorName>Heading</DescriptorName></MeshHeading>" * 10
    + "</MeshHeadingList></MedlineCitation></PubmedArticle>\n"
)


class Ingest(NamedTuple):
    documents: int
    seconds: float
    cpu_seconds: float
    peak_mb: float


class Corpus:
    """Abstracts whose words follow Zipf's law. Rare words are longer, and some hold digits or Greek."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        syllables = [first + vowel for first in "bcdfglmnprstv" for vowel in "aeiou"]
        picks = self._random.integers(len(syllables), size=(VOCABULARY, 5)).tolist()
        words = COMMON.split()
        for rank in range(len(words), VOCABULARY):
            stem = "".join(syllables[pick] for pick in picks[rank][: 3 + (rank > 500) + (rank > 20_000)])
            ending = "-α" if rank % 400 == 0 else str(rank % 97) if rank % 40 == 0 else "s" * (rank % 5 == 0)
            words.append(stem + ending)
        self._words = np.array(words, dtype=object)
        weights = 1 / (np.arange(VOCABULARY) + 2.7) ** 1.07
        # Drawing from a large pool is much quicker than drawing from the distribution each time.
        self._pool = self._random.choice(VOCABULARY, 8_000_000, p=weights / weights.sum()).astype(np.int32)

    def texts(self, count: int, length: int) -> list[str]:
        ranks = self._pool[self._random.integers(len(self._pool), size=(count, length))]
        return [" ".join(row) for row in self._words[ranks].tolist()]

    def records(self, first: int, count: int) -> Iterator[dict[str, object]]:
        pairs = zip(self.texts(count, TITLE_WORDS), self.texts(count, ABSTRACT_WORDS), strict=True)
        for number, (title, text) in enumerate(pairs, first + 1):
            yield {"pmid": number, "year": 1980 + number % 45, "title": title, "text": text}


def write_jsonl(corpus: Corpus, folder: Path, first: int, stop: int) -> list[Path]:
    files = []
    for start in range(first, stop, FILE_RECORDS):
        files.append(folder / f"{start}.jsonl")
        records = corpus.records(start, min(FILE_RECORDS, stop - start))
        files[-1].write_text("".join(json.dumps(record) + "\n" for record in records))
    return files


def write_xml(corpus: Corpus, folder: Path, count: int) -> Path:
    articles = "".join(ARTICLE.format(**record) for record in corpus.records(0, count))
    path = folder / "baseline.xml.gz"
    path.write_bytes(gzip.compress(f"<PubmedArticleSet>\n{articles}</PubmedArticleSet>".encode(), 1))
    return path


def ingest(library: Path, files: list[Path]) -> Ingest:
    """Peak memory leaves out the index's mapped files, which the system drops when it needs the room."""
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        process = psutil.Process()
        while not done.wait(0.1):
            memory = process.memory_info()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))

    threading.Thread(target=watch).start()
    started, cpu = time.perf_counter(), time.process_time()
    try:
        tally = add_files(library, files, print)
    finally:
        done.set()
    return Ingest(tally.added, time.perf_counter() - started, time.process_time() - cpu, peak / 1e6)


def ingest_apart(library: Path, files: list[Path]) -> Ingest:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = pool.submit(ingest, library, files).result()
    for file in files:
        file.unlink()
    return result


async def search_ms(library: Path, queries: list[Query]) -> list[float]:
    source = LibrarySource(library, library.parent)
    await source.prepare()
    times = []
    for query in queries:
        started = time.perf_counter()
        hits = await source.search(query)
        times.append((time.perf_counter() - started) * 1000)
        assert hits.documents
    return times


def describe(run: Ingest) -> str:
    return (
        f"{run.documents / run.seconds:,.0f} abstracts/s ({run.documents / run.cpu_seconds:,.0f} a CPU "
        f"second), peak memory {run.peak_mb:.0f} MB"
    )


def measure(folder: Path, sizes: list[int], xml_count: int) -> None:
    corpus, library = Corpus(), folder / "library"
    texts = [text for text in corpus.texts(QUERIES, QUERY_WORDS) if FILLER.sub("", text).strip()]
    plain = [Query(text) for text in texts]
    dated = [Query(text, published_before=date(2010, 1, 1)) for text in texts[: QUERIES // 4]]
    xml = ingest_apart(folder / "from-xml", [write_xml(corpus, folder, xml_count)])
    shutil.rmtree(folder / "from-xml")
    print(f"{xml_count:,} from gzipped PubMed XML: {describe(xml)}", flush=True)
    runs, medians = [], []
    for before, size in zip([0, *sizes], sizes, strict=False):
        runs.append(ingest_apart(library, write_jsonl(corpus, folder, before, size)))
        times = asyncio.run(search_ms(library, plain))
        medians.append(statistics.median(times))
        disk = sum(file.stat().st_size for file in library.rglob("*") if file.is_file())
        print(
            f"{size:,} from JSONL: {describe(runs[-1])}, {disk / 1e6:,.0f} MB on disk; search median "
            f"{medians[-1]:.1f} ms, 95th percentile {np.percentile(times, 95):.1f} ms, median with a date "
            f"window {statistics.median(asyncio.run(search_ms(library, dated))):.1f} ms",
            flush=True,
        )
    print(f"Peak memory, largest size over smallest: {runs[-1].peak_mb / runs[0].peak_mb:.2f}")
    # An XML record costs what it did above, plus what a JSONL record gained as the index grew.
    growth = max(0.0, runs[-1].seconds / runs[-1].documents - runs[0].seconds / runs[0].documents)
    hours = PUBMED_RECORDS * (xml.seconds / xml.documents + growth) / 3600
    scale = PUBMED_RECORDS / sizes[-1]
    print(
        f"All of PubMed ({PUBMED_RECORDS:,} records, each with an abstract), extrapolated: {hours:.1f} hours "
        f"to add, {disk * scale / 1e9:.0f} GB on disk, and up to {medians[-1] * scale:,.0f} ms a search with "
        f"the index in memory. Embeddings of 384 numbers would add {PUBMED_RECORDS * 1544 / 1e9:.0f} GB."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--xml", type=int, default=20_000, help="how many abstracts to add from PubMed XML")
    parser.add_argument("--folder", type=Path, help="where the temporary files go")
    arguments = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        measure(Path(folder), sorted(set(arguments.sizes)), arguments.xml)


if __name__ == "__main__":
    main()
