"""How well the rules extract claims, against the claims that Factcheck-Bench's annotators drew.

    python benchmarks/extraction.py --data factcheck-GPT-benchmark.jsonl --split report

Matching is model-judged: by the stock NLI model, without our adapter, at a probability of 0.5 or more.
A gold claim is covered if our nearest claim entails it, or else if our three nearest do together; nearness
is the share of its word stems. A claim of ours is faithful if its answer entails it.
"""

import argparse
import asyncio
import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from medverdict.domain.run_requests import ArticleOptions
from medverdict.graphs.article import build_extractor
from medverdict.graphs.parts import Parts
from medverdict.models import catalog
from medverdict.models.cross_encoders import NliJudge
from medverdict.models.runtime import ModelSpec
from medverdict.settings import Settings
from medverdict.text.terms import stems, words

TUNE_ANSWERS, NEAREST, ENTAILED = 30, 3, 0.5


class Matcher:
    """Remembers its answers in a file, so that a run can be stopped and resumed."""

    def __init__(self, cache: Path) -> None:
        self.judge, self.cache = NliJudge(ModelSpec(catalog.JUDGE)), cache
        self.known = json.loads(cache.read_text()) if cache.exists() else {}

    async def entails(self, pairs: Sequence[tuple[str, str]]) -> list[bool]:
        keys = {pair: hashlib.sha256(repr(pair).encode()).hexdigest()[:16] for pair in pairs}
        self.known |= {key: 1.0 for pair, key in keys.items() if words(pair[0]) == words(pair[1])}
        new = [pair for pair, key in keys.items() if key not in self.known]
        for pair, found in zip(new, await self.judge.judge(new), strict=True):
            self.known[keys[pair]] = found.supports
        self.cache.write_text(json.dumps(self.known))
        return [self.known[keys[pair]] >= ENTAILED for pair in pairs]


def nearest(gold: str, ours: Sequence[str], count: int) -> str:
    wanted = set(stems(gold))
    ranked = sorted(ours, key=lambda claim: (-len(wanted & set(stems(claim))), len(claim)))[:count]
    return " ".join(claim for claim in ours if claim in ranked)


async def measure(rows: Sequence[dict], matcher: Matcher, *, show_errors: bool) -> dict[str, float]:
    extractor = build_extractor(Parts(Settings(offline=True)))
    graph = replace(extractor, chat=None).graph()
    totals = dict.fromkeys(("sentences", "gold", "ours", "by_one", "by_three", "faithful", "copied"), 0)
    for row in rows:
        options = ArticleOptions(question=row["prompt"], domain="general")
        found = await graph.ainvoke({"text": row["response"], "options": options, "grounded": False})
        ours = [claim.claim for claim in found["claims"]]
        sentences = row["sentences"].values()
        gold = [claim for sentence in sentences for claim in sentence["claims"]]
        by_one = await matcher.entails([(nearest(claim, ours, 1), claim) for claim in gold if ours])
        rest = [claim for claim, covered in zip(gold, by_one, strict=False) if not covered]
        by_three = await matcher.entails([(nearest(claim, ours, NEAREST), claim) for claim in rest])
        faithful = await matcher.entails([(row["response"], claim) for claim in ours])
        whole = [words(sentence["text"]) for sentence in sentences]
        for name, number in {
            "sentences": len(sentences),
            "gold": len(gold),
            "ours": len(ours),
            "by_one": sum(by_one),
            "by_three": sum(by_one) + sum(by_three),
            "faithful": sum(faithful),
            "copied": sum(words(claim) in whole for claim in ours),
        }.items():
            totals[name] += number
        if show_errors:
            for what, claims, right in (("missed", rest, by_three), ("not entailed", ours, faithful)):
                for claim in (claim for claim, is_right in zip(claims, right, strict=True) if not is_right):
                    print(f"{what}: {claim}", flush=True)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("tune", "report"), default="tune", help="Tune also lists errors.")
    parser.add_argument("--cache", type=Path, default=Path("extraction-matches.json"))
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.data.read_bytes().splitlines()]
    is_tune = arguments.split == "tune"
    rows = rows[:TUNE_ANSWERS] if is_tune else rows[TUNE_ANSWERS:]
    total = asyncio.run(measure(rows, Matcher(arguments.cache), show_errors=is_tune))
    print(
        f"{len(rows)} answers, {total['sentences']} sentences, "
        f"{total['gold']} gold claims, {total['ours']} of ours"
    )
    print(
        f"Gold claims covered: {total['by_three'] / total['gold']:.1%} "
        f"({total['by_one'] / total['gold']:.1%} by one claim)"
    )
    print(f"Our claims entailed by their answer: {total['faithful'] / total['ours']:.1%}")
    print(
        f"Claims per sentence: {total['ours'] / total['sentences']:.2f}, "
        f"gold {total['gold'] / total['sentences']:.2f}"
    )
    print(f"Our claims that copy a whole sentence: {total['copied'] / total['ours']:.1%}")


if __name__ == "__main__":
    main()
