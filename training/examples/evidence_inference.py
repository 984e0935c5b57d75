"""Evidence Inference: direction, null results and flipped comparisons in reports of trials."""

import csv
import html
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from medverdict.domain.results import Stance
from medverdict.text.terms import stems
from training.examples.base import Examples

# Each wording, with the directions of effect under which it is true.
_UP, _DOWN, _SAME = frozenset({1}), frozenset({-1}), frozenset({0})
_WORDINGS = {
    _UP: (
        "{i} increases {o}",
        "{i} raises {o} compared with {c}",
        "{o} is higher with {i} than with {c}",
        "{o} is higher with {i} than with {c}",
        "{o} is lower with {c} than with {i}",
        "{i} leads to greater {o} than {c}",
    ),
    _DOWN: (
        "{i} reduces {o}",
        "{i} lowers {o} compared with {c}",
        "{o} is lower with {i} than with {c}",
        "{o} is lower with {i} than with {c}",
        "{o} is higher with {c} than with {i}",
        "{i} decreases {o}",
    ),
    _SAME: (
        "{i} has no effect on {o}",
        "{o} is similar with {i} and {c}",
        "there is no difference in {o} between {i} and {c}",
    ),
    _SAME | _DOWN: ("{i} does not increase {o}",),
    _SAME | _UP: ("{i} does not reduce {o}",),
    _UP | _DOWN: ("{i} affects {o}",),
}


@dataclass(frozen=True)
class Finding:
    article: str
    intervention: str
    comparator: str
    outcome: str
    direction: int
    sentence: str

    def claim(self, true_for: frozenset[int], rng: random.Random) -> str:
        text = rng.choice(_WORDINGS[true_for]).format(i=self.intervention, c=self.comparator, o=self.outcome)
        return f"{text[0].upper()}{text[1:]}."


def read_findings(data: Path) -> list[Finding]:
    """One finding for each prompt of a Train article whose annotators agree."""
    folder = data / "evidence-inference"
    articles = set((folder / "ev2_train_article_ids.txt").read_text().split())
    prompts = {row["PromptID"]: row for row in _rows(folder / "prompts_merged.csv")}
    answers = defaultdict(list)
    for row in _rows(folder / "v2_annotations.csv"):
        if row["PMCID"] in articles and row["Valid Label"] == row["Valid Reasoning"] == "True":
            answers[row["PromptID"]].append(row)
    findings = []
    for prompt_id, rows in answers.items():
        names = [_clean(prompts[prompt_id][key]) for key in ("Intervention", "Comparator", "Outcome")]
        sentences = [_clean(row["Annotations"]) for row in rows]
        usable = [text for text in sentences if 40 < len(text) < 420 and _shares(names[2], text)]
        if usable and len({row["Label Code"] for row in rows}) == 1 and all(0 < len(n) < 90 for n in names):
            direction = int(rows[0]["Label Code"])
            findings.append(Finding(rows[0]["PMCID"], *names, direction, max(usable, key=len)))  # type: ignore[call-arg]
    return findings


def add_examples(examples: Examples, data: Path, rng: random.Random) -> None:
    findings = read_findings(data)
    by_article = defaultdict(list)
    for finding in findings:
        by_article[finding.article].append(finding)
    for finding in findings:
        elsewhere = [
            other
            for other in by_article[finding.article]
            if not _shares(finding.outcome, f"{other.outcome} {other.sentence}")
        ]
        sentences = [finding.sentence]
        if elsewhere and rng.random() < 0.25:
            sentences.insert(rng.randrange(2), rng.choice(elsewhere).sentence)
        premise = " ".join(sentences)
        for stance in ("supports", "refutes"):
            if finding.direction == 0 and stance == "supports" and rng.random() < 0.5:
                continue
            claim = finding.claim(_wording(finding.direction, stance, rng), rng)
            examples.stance(premise, claim, stance, "evidence inference")
        examples.relevance(claim, finding.sentence, 1.0, "evidence inference")

        claim = finding.claim(rng.choice((_UP, _DOWN, _UP, _DOWN, _SAME)), rng)
        if elsewhere:
            other = rng.choice(elsewhere).sentence
            examples.relevance(claim, other, 0.0, "evidence inference")
            if rng.random() < 0.55:
                examples.stance(other, claim, "neutral", "other outcome")
        stranger = rng.choice(findings).intervention
        named = _shares(finding.intervention, finding.sentence) and not _shares(stranger, finding.sentence)
        if named and rng.random() < 0.35:
            claim = replace(finding, intervention=stranger).claim(frozenset({finding.direction}), rng)
            examples.stance(finding.sentence, claim, "neutral", "other treatment")


def _wording(direction: int, stance: Stance, rng: random.Random) -> frozenset[int]:
    fitting = [true_for for true_for in _WORDINGS if (direction in true_for) == (stance == "supports")]
    return rng.choices(fitting, [len(_WORDINGS[true_for]) for true_for in fitting])[0]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _clean(text: str) -> str:
    return " ".join(html.unescape(text).split()).strip(" ,")


def _shares(name: str, text: str) -> bool:
    return not set(stems(name)).isdisjoint(stems(text))
