"""How long an article takes against a local library, and how that grows with its length.

    python benchmarks/articles.py --library LIBRARY.jsonl

article.md was written for this benchmark, by a model, and is not health advice. Times leave out loading the
models and indexing the library. The longer texts are the library's own first words, taken as far as
decomposition: that is all the work that could grow faster than the number of claims.
"""

import argparse
import json
import tempfile
import time
from itertools import islice
from pathlib import Path

from medverdict import Checker

ARTICLE = (Path(__file__).parent / "article.md").read_text(encoding="utf-8")


def measure(checker: Checker, name: str, text: str, **options: str) -> None:
    started = time.perf_counter()
    result = checker.check_article(text, options=options)
    seconds, claims = time.perf_counter() - started, len(result.claims)
    print(
        f"{name}: {result.scores.words:,} words, {claims} claims, {result.status}, {seconds:.1f} s, "
        f"{seconds / claims:.2f} s a claim (run {result.id})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--library", type=Path, required=True, help="JSONL, with a `text` in each line.")
    parser.add_argument("--home", type=Path, help="Keep the index and the runs here.")
    arguments = parser.parse_args()
    with arguments.library.open(encoding="utf-8") as lines:
        words = " ".join(json.loads(line)["text"] for line in islice(lines, 500)).split()
    settings = {"library": arguments.library, "offline": True, "articles": {"max_claims": 2000}}
    with tempfile.TemporaryDirectory() as home, Checker(home=arguments.home or home, **settings) as checker:
        started = time.perf_counter()
        checker.check_article("Folic acid prevents neural tube defects.")
        print(f"Starting, with a first claim: {time.perf_counter() - started:.1f} s", flush=True)
        measure(checker, "Its opening", ARTICLE.partition("## The sunshine")[0])
        measure(checker, "The article", ARTICLE)
        for length in (1_000, 10_000):
            measure(checker, "Without verdicts", " ".join(words[:length]), stop_after="decomposition")


if __name__ == "__main__":
    main()
