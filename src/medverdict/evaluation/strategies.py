"""Several strategies on the same claims, side by side, over a grid of `top_k` and `threshold`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from medverdict.evaluation import folder
from medverdict.evaluation.compare import compare
from medverdict.evaluation.datasets import Dataset
from medverdict.evaluation.experiment import Experiment
from medverdict.evaluation.predictions import SCHEMA_VERSION
from medverdict.evaluation.run import Run
from medverdict.evaluation.scores import Block
from medverdict.evaluation.summary import Table, number
from medverdict.settings import Settings
from medverdict.settings.loading import override

METRICS, SUMMARY = "strategies.json", "strategies.md"
_MASKING = ("wordr", "wordcand")


def variants_of(
    settings: Settings, strategies: Sequence[str], top_ks: Sequence[int], thresholds: Sequence[float]
) -> dict[str, Settings]:
    """By name. Among several, `direct` comes first, asked for or not: the others are measured against it."""
    own = settings.evaluation.refinement
    chosen: dict[str, dict[str, Any]] = {}
    for strategy in strategies or [own.strategy]:
        if strategy not in _MASKING:
            chosen[strategy] = {"strategy": strategy}
            continue
        for top_k, threshold in product(top_ks or [own.top_k], thresholds or [own.threshold]):
            name = f"{strategy}-k{top_k}-t{threshold:g}"
            chosen[name] = {"strategy": strategy, "top_k": top_k, "threshold": threshold}
    variants = {
        name: override(settings, evaluation={"refinement": refinement})
        for name, refinement in (
            {"direct": {"strategy": "direct"}} | chosen if len(chosen) > 1 else chosen
        ).items()
    }
    if len(variants) == 1:
        return variants
    return {name: override(variant, evaluation={"mode": "llm"}) for name, variant in variants.items()}


def compare_strategies(
    run: Run, variants: dict[str, Settings], dataset: Dataset, experiment: Experiment, library: Path | None
) -> Block:
    """Each variant is a whole run, in a folder of its own. They share the chat model's cached replies."""
    rows: dict[str, Block] = {}
    for name, settings in variants.items():
        folder.refuse_to_destroy(run.out / name, library)
        metrics = replace(run, settings=settings, out=run.out / name).evaluate(dataset, experiment, library)
        (_, before), (_, after) = folder.read_run(run.out / "direct"), folder.read_run(run.out / name)
        both, verdicts = compare(before, after, "verdict"), metrics["verdicts"]
        rights = [
            (old.predicted == old.label, new.predicted == new.label)
            for old, new in zip(before, after, strict=True)
        ]
        rows[name] = {
            **settings.evaluation.refinement.model_dump(),
            **{key: verdicts[key] for key in ("accuracy", "macro_f1", "coverage")},
            "wrongly_supported": sum(row.predicted == "supported" != row.label for row in after),
            "wrong_to_right": rights.count((False, True)),
            "right_to_wrong": rights.count((True, False)),
            "against_direct": {key: both[key] for key in ("differences", "transitions")},
            **{key: metrics.get(key) for key in ("failed", "judging", "usage")},
        }
    compared = {
        "schema_version": SCHEMA_VERSION,
        "claims": metrics["claims"],
        "failed": sum(row["failed"] for row in rows.values()),
        "models": metrics["run"]["models"],
        # Of equals the first, which is the cheapest or the first asked for.
        "best": max(rows, key=lambda name: rows[name]["macro_f1"]["value"]),
        "strategies": rows,
    }
    folder.write_text(run.out / METRICS, json.dumps(compared, indent=2) + "\n")
    page = folder.markdown(title_of(compared), notes_of(compared), tables_of(compared))
    folder.write_text(run.out / SUMMARY, page)
    return compared


def title_of(compared: Block) -> str:
    return f"Strategies on {compared['claims']} claims"


def notes_of(compared: Block) -> list[str]:
    return [
        f"The best macro-F1 is {compared['best']}'s. Choose on a tune split, and report on another.",
        "Transitions and p, a paired bootstrap of macro-F1, are against direct.",
        "Calls include those that the cache answered.",
    ]


def tables_of(compared: Block) -> Iterator[Table]:
    rows = compared["strategies"]
    yield Table(
        "Verdicts",
        (
            "Strategy",
            "Accuracy",
            "Macro-F1",
            "p",
            "Wrong to right",
            "Right to wrong",
            "Wrongly Supported",
            "Calls",
        ),
        [
            (
                name,
                number(row["accuracy"]["value"]),
                number(row["macro_f1"]["value"]),
                number(row["against_direct"]["differences"]["macro_f1"]["p_value"]),
                *(str(row[key]) for key in ("wrong_to_right", "right_to_wrong", "wrongly_supported")),
                str(row["usage"]["calls"] + row["usage"]["cached_calls"] if row["usage"] else 0),
            )
            for name, row in rows.items()
        ],
    )
    judged = {name: row["judging"] for name, row in rows.items() if row["judging"]}
    counts = ("judgments", "revised", "changed")
    yield Table(
        "Judgments, one for each study",
        ("Strategy", *map(str.capitalize, counts)),
        [(name, *(str(judging[key]) for key in counts)) for name, judging in judged.items()],
    )
    if found := {name: judging["rationales"] for name, judging in judged.items() if judging["rationales"]}:
        shares = ("with_words", "words_each", "mean_drop", "flipping")
        yield Table(
            "Deciding words",
            ("Strategy", "With any", "Words each", "Mean drop", "Flipping", "Commonest"),
            [
                (name, *(number(words[key] or 0) for key in shares), ", ".join(list(words["commonest"])[:3]))
                for name, words in found.items()
            ],
        )
