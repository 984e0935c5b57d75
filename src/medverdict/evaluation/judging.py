"""What a chat judge did over a run: its revisions, its deciding words, and the threshold that fits best."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from medverdict.domain import logic as kleene
from medverdict.domain.judging import Judgment
from medverdict.domain.results import Result
from medverdict.evaluation.datasets.cases import REFUTED, SUPPORTED, UNDECIDED
from medverdict.evaluation.metrics.classification import macro_scores
from medverdict.evaluation.predictions import FAILED
from medverdict.evaluation.scores import Block

_TRUTH = {SUPPORTED: True, REFUTED: False, UNDECIDED: None}
_LABEL = {truth: label for label, truth in _TRUTH.items()}
_COMMONEST = 10


def describe_judging(results: Sequence[Result]) -> Block | None:
    """None where no chat model judged. A judgment is one study's on one sub-claim."""
    judgings = [part.judging for result in results for part in result.subclaims if part.judging]
    if not judgings:
        return None
    studies = [steps for judging in judgings for steps in judging.studies.values()]
    masks = judgings[0].strategy in ("wordr", "wordcand")
    return {
        "judgments": len(studies),
        "revised": sum(len(steps) > 1 for steps in studies),
        "changed": sum(steps[0].label != steps[-1].label for steps in studies),
        "revisions": sum(len(steps) - 1 for steps in studies),
        "rationales": _rationales(studies) if masks and studies else None,
    }


def _rationales(studies: Sequence[Sequence[Judgment]]) -> Block:
    """Of each judgment's first revision."""
    lists = [steps[1].words if len(steps) > 1 else [] for steps in studies]
    words = [word for found in lists for word in found]
    return {
        "with_words": fmean(map(bool, lists)),
        "words_each": len(words) / len(lists),
        "mean_drop": fmean(word.drop for word in words) if words else None,
        "flipping": fmean(word.flips for word in words) if words else None,
        "kinds": dict(Counter(word.kind for word in words).most_common()),
        "commonest": dict(Counter(word.text.lower() for word in words).most_common(_COMMONEST)),
    }


def fit_threshold(results: Sequence[Result], gold: Sequence[str], labels: Sequence[str]) -> Block | None:
    """The `min_log_probability` with the best macro-F1. Of equals the strictest, which decides least."""
    found = {
        part.judging.log_probability
        for result in results
        for part in result.subclaims
        if part.judging and part.judging.label != UNDECIDED and part.judging.log_probability is not None
    }
    if not found:
        return None

    def score(threshold: float) -> float:
        pairs = [(label, _label_at(result, threshold)) for label, result in zip(gold, results, strict=True)]
        return macro_scores(pairs, labels).f1

    best = max(sorted(found, reverse=True), key=score)
    return {"min_log_probability": best, "macro_f1": score(best), "macro_f1_without": score(min(found))}


def _label_at(result: Result, threshold: float) -> str:
    if result.verdict is None or result.logic is None:
        return result.verdict.label if result.verdict else FAILED
    values = {
        part.id: _TRUTH[part.judging.label]
        for part in result.subclaims
        if part.verdict and part.judging and (part.judging.log_probability or 0) >= threshold
    }
    return _LABEL[kleene.evaluate(result.logic, values)]
