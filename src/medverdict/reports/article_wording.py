"""The words of an article's result, shared by the terminal and the reports. All are plain text."""

from typing import get_args

from medverdict.domain.articles import ArticleClaim, ArticleResult, Severity, SkipReason
from medverdict.domain.scoring import outcome_of
from medverdict.reports.wording import count, one_line

SKIP_REASONS: dict[SkipReason, str] = {
    "greeting": "greeting or courtesy",
    "reassurance": "reassurance",
    "referral": "advice to see a professional",
    "advice": "advice that names no treatment",
    "personal": "about one person",
    "opinion": "opinion",
    "question": "question",
    "heading": "heading or lead-in",
    "boilerplate": "boilerplate",
    "reference": "reference",
    "methods": "a paper's own methods",
    "no_statement": "states nothing",
    "vague": "names nothing that a study could test",
    "irrelevant": "not about the question",
    "type_filter": "not of a type that was asked for",
    "merged": "dropped by the merge function",
    "max_claims": "past the limit on claims",
    "out_of_domain": "not about health",
    "not_english": "not in English",
    "unreadable": "could not be read as a statement",
}
GATE_OUTCOMES = {"passed": "Gate passed", "failed": "Gate failed", "could_not_check": "Gate not passed"}


def false_claims(result: ArticleResult) -> list[ArticleClaim]:
    """The refuted claims: the most severe first, and then in the text's order."""
    order = [*get_args(Severity), None]
    refuted = [claim for claim in result.claims if outcome_of(claim) == "refuted"]
    return sorted(refuted, key=lambda claim: order.index(claim.severity))


def summary_lines(result: ArticleResult) -> list[str]:
    """The score, the counts, the other scores and the gate."""
    counts, scores = result.counts, result.scores
    if not counts.claims:
        lines = ["No claims to check." if result.status == "completed" else "No claims were checked."]
    else:
        tally = {name.replace("_", " "): number for name, number in scores.by_label.items()}
        tally |= {"unchecked": counts.unchecked, "prejudged, not checked": counts.prejudged}
        score = "No score" if result.score is None else f"Score {result.score:.2f}"
        lines = [
            f"{score}: {counts.supported} of {count(counts.claims, 'claim')} supported",
            "Verdicts: " + _tally(tally),
        ]
        if counts.by_type:
            lines.append("Types: " + _tally({str(name): n for name, n in counts.by_type.items()}))
        if scores.by_category:
            lines.append("Rubric: " + _tally(scores.by_category))
        measures = {"precision": scores.precision, "precision where decided": scores.decided_precision}
        if scores.k:
            measures |= {"recall": scores.recall, f"F1@{scores.k:g}": scores.f1_at_k}
        shown = [f"{name} {value:.2f}" for name, value in measures.items() if value is not None]
        lines.append(
            "Measures: " + ", ".join([*shown, f"{scores.claims_per_100_words:.1f} claims per 100 words"])
        )
    if result.gate:
        lines.append(f"{GATE_OUTCOMES[result.gate.outcome]}. {result.gate.explanation}")
    return list(map(one_line, lines))


def work_line(result: ArticleResult) -> str:
    usage = result.provenance.usage
    work = [
        f"{result.searches:,} search{'' if result.searches == 1 else 'es'}",
        count(usage.calls, "chat model call")
        + (f" ({usage.cached_calls:,} more cached)" * bool(usage.cached_calls)),
        count(usage.input_tokens + usage.output_tokens, "token"),
        *([] if usage.cost is None else [f"cost {usage.cost:.4f}"]),
        f"{result.provenance.seconds:.1f} s",
    ]
    return ", ".join(work)


def _tally(numbers: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number)
