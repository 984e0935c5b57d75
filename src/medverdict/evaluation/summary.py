"""Metrics as tables of text, for the terminal and for Markdown alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from medverdict.evaluation.datasets.cases import LABELS
from medverdict.evaluation.predictions import ERROR_KINDS, FAILED
from medverdict.evaluation.scores import Block

_NAMES = {
    "macro_f1": "Macro-F1",
    "answered_accuracy": "Accuracy on answered claims",
    "refuted_called_supported": "Refuted claims called Supported",
    "confident_half_accuracy": "Accuracy on the more confident half",
    "ndcg@10": "nDCG@10",
    "not_enough_information": "Not enough info",
    "abstract_label_only": "Abstract, label only",
    "abstract_rationalized": "Abstract, rationalized",
    "sentence_selection": "Sentence, selection only",
    "sentence_label": "Sentence, selection and label",
    "wrongly_supported": "Wrongly Supported",
}
_HEADLINES = (
    "macro_f1",
    "macro_precision",
    "macro_recall",
    "accuracy",
    "abstention_rate",
    "coverage",
    "answered_accuracy",
    "refuted_called_supported",
)
_ESTIMATES = ("Measure", "Value", "95% interval")
_IDS_SHOWN = 5


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def title_of(metrics: Block) -> str:
    run = metrics["run"]
    words = [run["dataset"], f"split {run['split']}", f"setting {run['setting']}"] if "split" in run else []
    words += [run["stage"]] if run["stage"] != "verdict" else []
    words += [f"without {', '.join(run['without'])}"] if run["without"] else []
    words += [f"strategy {run['strategy']}"] if run.get("strategy") else []
    words += [f"published by {run['cutoff_year']}"] if run.get("cutoff_year") else []
    words += [f"sample with seed {run['seed']}"] if run["sample"] else []
    return ", ".join([*words, f"{metrics['claims']} claims"])


def notes_of(metrics: Block) -> list[str]:
    """What a reader must know to judge the figures."""
    run, data = metrics["run"], metrics["data"]
    speed = "" if run["seconds_per_claim"] is None else f", {run['seconds_per_claim']:.2f} s a claim"
    notes = [f"settings_hash {run['settings_hash']}{speed}."]
    if run.get("resumed"):
        notes.append(f"{run['resumed']} results come from an earlier run; --fresh checks them again.")
    if metrics["failed"]:
        notes.append(f"Checks that failed, and count as wrong: {metrics['failed']}.")
    if metrics.get("partial"):
        notes.append(f"Verdicts given although something failed: {metrics['partial']}.")
    if bad := data["bad_rows"]:
        notes.append(f"Rows that could not be read, and are not scored: {len(bad)}. The first is {bad[0]}")
    for kind, wording in (("duplicates", "the same label"), ("conflicts", "different labels")):
        if groups := data.get(kind):
            ids = _some(["/".join(group) for group in groups])
            notes.append(f"Groups of repeated rows with {wording}, all scored: {len(groups)} ({ids}).")
    if (years := data.get("years")) and years["documents"]:
        notes.append(
            f"Of the data set's {years['documents']} documents, {years['later']} are later than "
            f"{run['cutoff_year']} and {years['without_year']} have no year, and so are used."
        )
    if data.get("foreign_ids"):
        notes.append("The library's ids are not the data set's, so nothing is scored by document.")
    notes += _chat_notes(metrics)
    if both := metrics.get("comparison"):
        notes += comparison_notes(both)
    return notes


def _chat_notes(metrics: Block) -> Iterator[str]:
    if usage := metrics.get("usage"):
        cost = "" if usage["cost"] is None else f", cost {usage['cost']:g}"
        yield (
            f"Chat model: {usage['calls']} calls and {usage['cached_calls']} from the cache, "
            f"{usage['input_tokens']} tokens in and {usage['output_tokens']} out{cost}."
        )
    if fell := metrics.get("fallbacks"):
        counts = ", ".join(f"{role} {count}" for role, count in fell.items())
        yield f"Claims with a fallback, by role: {counts}."
    if (judging := metrics.get("judging")) and judging["revised"]:
        yield "Of {judgments} judgments, {revised} were revised and {changed} changed.".format(**judging)
    if fit := metrics.get("threshold"):
        yield (
            f"evaluation.min_log_probability = {fit['min_log_probability']:g} fits these claims best: "
            f"macro-F1 {fit['macro_f1']:.3f}, against {fit['macro_f1_without']:.3f} with no threshold."
        )


def comparison_notes(both: Block) -> list[str]:
    notes = [
        f"{word} since the baseline: {len(ids)} ({_some(ids)})."
        for word, ids in (("Mended", both["mended"]), ("Broken", both["broken"]))
        if ids
    ]
    if alone := both["only_in_baseline"] + both["only_in_candidate"]:
        notes.append(f"Claims that only one run has, and are not compared: {alone}.")
    return notes


def tables_of(metrics: Block) -> Iterator[Table]:
    if counts := metrics.get("expectations"):
        rows = [
            (_name(name), str(count), f"{count / metrics['claims']:.0%}") for name, count in counts.items()
        ]
        yield Table("Expectations", ("Cases", "Number", "Share"), rows)
    if "verdicts" in metrics:
        yield from _verdict_tables(metrics)
    if found := metrics.get("abstention"):
        rows = [
            _estimate("still_decided", found["still_decided"]),
            ("Decided as labelled", str(found["as_labelled"]), ""),
            ("Decided backwards", str(found["backwards"]), ""),
        ]
        yield Table("Without the documents that decide them", _ESTIMATES, rows)
    if found := metrics.get("scifact"):
        yield Table(
            "SciFact's official scores",
            ("Level", "Precision", "Recall", "F1", "95% interval"),
            [
                (_name(name), number(level["precision"]), number(level["recall"]), *_cells(level["f1"]))
                for name, level in found.items()
            ],
        )
    if found := metrics.get("retrieval"):
        title = f"Retrieval: {found['claims']} claims, {found['mean_documents']:.1f} documents each"
        yield Table(title, _ESTIMATES, [_estimate(*item) for item in found["scores"].items()])
    if found := metrics.get("decomposition"):
        yield Table("Decomposition", _ESTIMATES, [_estimate(*item) for item in found["scores"].items()])
        kinds = [(kind, str(held["right"]), str(held["claims"])) for kind, held in found["kinds"].items()]
        yield Table("By kind of claim", ("Kind", "Right", "Claims"), kinds)
    if found := metrics.get("errors"):
        yield Table("Errors", ("Kind", "Claims"), [(ERROR_KINDS[kind], str(n)) for kind, n in found.items()])
    if found := metrics.get("comparison"):
        yield from comparison_tables(found)


def comparison_tables(both: Block) -> Iterator[Table]:
    yield Table(
        f"Against the baseline, on {both['claims']} claims",
        ("Measure", "Baseline", "This run", "Change", "95% interval", "p"),
        [
            (
                _name(name),
                number(found["baseline"]),
                number(found["candidate"]),
                *_cells(found["difference"], sign="+"),
                number(found["p_value"]),
            )
            for name, found in both["differences"].items()
        ],
    )
    if moves := both["transitions"]:
        names = ("label", "baseline", "candidate")
        rows = [(*(_name(move[name]) for name in names), str(move["claims"])) for move in moves]
        yield Table("Verdicts that changed", ("Label", "Baseline", "This run", "Claims"), rows)


def _verdict_tables(metrics: Block) -> Iterator[Table]:
    verdicts = metrics["verdicts"]
    guess = verdicts["majority_baseline"]
    rows = [_estimate(name, verdicts[name]) for name in _HEADLINES]
    if confidence := metrics["confidence"]:
        rows.append(("Calibration error (10 bins)", number(confidence["calibration_error"]), ""))
        rows.append(_estimate("confident_half_accuracy", confidence["confident_half_accuracy"]))
    rows.append((f"Always {_name(guess['label'])}: macro-F1", number(guess["macro_f1"]), ""))
    rows.append((f"Always {_name(guess['label'])}: accuracy", number(guess["accuracy"]), ""))
    for subset, found in metrics["subsets"].items():
        for name, wording in (("macro_f1", "macro-F1"), ("accuracy", "accuracy")):
            rows.append((f"The {found['claims']} {subset} claims: {wording}", *_cells(found[name])))
    yield Table("Verdicts", _ESTIMATES, rows)

    columns = [*LABELS, *([FAILED] if metrics["failed"] else [])]
    yield Table(
        "Confusion matrix: labels down, verdicts across",
        ("Label", *map(_name, columns), "F1"),
        [
            (_name(label), *(str(row[name]) for name in columns), number(verdicts["labels"][label]["f1"]))
            for label, row in verdicts["confusion"].items()
        ],
    )


def _name(key: str) -> str:
    return _NAMES.get(key) or key.replace("_", " ").capitalize()


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign}.3f}"


def _cells(found: Mapping[str, float] | None, sign: str = "") -> tuple[str, str]:
    if found is None:
        return "none", ""
    return number(found["value"], sign), f"{number(found['low'], sign)} to {number(found['high'], sign)}"


def _estimate(key: str, found: Mapping[str, float] | None) -> tuple[str, str, str]:
    return _name(key), *_cells(found)


def _some(ids: Sequence[str]) -> str:
    return ", ".join([*ids[:_IDS_SHOWN], *(["..."] if len(ids) > _IDS_SHOWN else [])])
