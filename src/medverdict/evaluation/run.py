"""A whole evaluation: check the cases, score them, and fill the run's folder."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

from medverdict.domain.documents import Document
from medverdict.domain.errors import BadInputError
from medverdict.domain.requests import Options
from medverdict.domain.results import Result
from medverdict.domain.usage import Usage
from medverdict.evaluation import audit, decomposition, folder, scores
from medverdict.evaluation.checking import Checked, OnProgress, Task, check_all
from medverdict.evaluation.compare import compare
from medverdict.evaluation.datasets import Case, Dataset
from medverdict.evaluation.datasets.cases import LABELS
from medverdict.evaluation.experiment import Experiment, stratified_sample
from medverdict.evaluation.judging import describe_judging, fit_threshold
from medverdict.evaluation.plots import PLOT_FILES, draw_plots
from medverdict.evaluation.predictions import SCHEMA_VERSION, predict
from medverdict.evaluation.readings import ranked_documents
from medverdict.evaluation.scores import Block
from medverdict.evaluation.summary import title_of
from medverdict.settings import Settings
from medverdict.settings.loading import override


@dataclass(frozen=True)
class Run:
    settings: Settings
    out: Path
    # Check every claim again, even if the folder has its result.
    fresh: bool = False
    on_progress: OnProgress = lambda done, total: None
    # Search no online source, although the settings are not offline: a model is hosted.
    library_only: bool = False

    def evaluate(
        self,
        dataset: Dataset,
        experiment: Experiment,
        library: Path | None = None,
        baseline: Path | None = None,
    ) -> Block:
        """`library` replaces the data set's corpus. `baseline` is the folder of a run to compare with."""
        cases = experiment.cases(dataset)
        earlier = folder.read_run(baseline) if baseline else None
        if earlier:
            _require_stage(earlier[0], experiment.stage)
        searched = sum(case.evidence is None for case in cases)
        settings = self._searching(dataset, searched, library)
        checked = self._check(
            settings, [Task(c.id, c.claim, c.evidence, self._options(experiment, c)) for c in cases]
        )

        foreign = bool(searched and library) and _has_other_ids(dataset, checked.results)
        if foreign and experiment.stage != "verdict":
            raise BadInputError(f"{library} does not use the document ids of {dataset.name}. Leave it out.")
        predictions = [
            predict(replace(case, gold=[]) if foreign else case, result, experiment.stage, dataset.sentences)
            for case, result in zip(cases, checked.results, strict=True)
        ]
        labels = [label for label in LABELS if any(case.label == label for case in cases)]
        named = {"dataset": dataset.name, "split": dataset.split, "setting": dataset.setting}
        metrics = {
            "schema_version": SCHEMA_VERSION,
            "run": named | asdict(experiment) | _conditions(settings, checked),
            "data": _audit(dataset, cases, experiment, corpus=bool(searched and not library))
            | {"foreign_ids": foreign},
            **scores.score(predictions, experiment.stage, labels),
        }
        metrics |= _chat_use(checked.results)
        if experiment.stage == "verdict" and (judging := describe_judging(checked.results)):
            gold = [case.label for case in cases]
            metrics |= {"judging": judging, "threshold": fit_threshold(checked.results, gold, labels)}
        if searched and experiment.stage != "abstention":
            metrics["retrieval"] = scores.score_retrieval(predictions)
        title = title_of(metrics)
        folder.write_predictions(self.out, predictions, title)
        if earlier:
            metrics["comparison"] = compare(earlier[1], predictions, experiment.stage)
        folder.write_summary(self.out, metrics, draw_plots(self.out, metrics, predictions, title))
        return metrics

    def evaluate_decomposition(self, path: Path, sample: int | None = None, seed: int = 0) -> Block:
        cases, bad_rows = decomposition.load_cases(path)
        cases = stratified_sample(cases, sample, seed, lambda case: case.kind)
        settings = self.settings if self.library_only else override(self.settings, offline=True)
        options = Options(stop_after="decomposition")
        checked = self._check(settings, [Task(case.id, case.claim, None, options) for case in cases])
        predictions = list(map(decomposition.predict, cases, checked.results))
        metrics = {
            "schema_version": SCHEMA_VERSION,
            "run": {"stage": "decomposition", "sample": sample, "seed": seed}
            | _conditions(settings, checked),
            "data": {"bad_rows": bad_rows},
            **decomposition.score(predictions),
            **_chat_use(checked.results),
        }
        folder.write_splits(self.out, predictions, title_of(metrics))
        folder.write_summary(self.out, metrics)
        return metrics

    def _options(self, experiment: Experiment, case: Case) -> Options:
        options, restricted = experiment.options(case), self.library_only and case.evidence is None
        return options.model_copy(update={"sources": ["library"]}) if restricted else options

    def _searching(self, dataset: Dataset, searched: int, library: Path | None) -> Settings:
        if not searched:
            return self.settings.model_copy(update={"library": None})
        if library is None and dataset.corpus:
            library = _corpus_file(dataset.name, dataset.corpus, self.settings.home)
        settings = override(self.settings, library=library)
        if settings.library is None and (settings.offline or self.library_only):
            raise BadInputError(
                f"{searched} of the claims have no evidence, and there is nothing to search. "
                "Give --library PATH, or --live for the online sources."
            )
        return settings

    def _check(self, settings: Settings, tasks: Sequence[Task]) -> Checked:
        if self.fresh and (self.out / folder.RESULTS).is_file():
            (self.out / folder.RESULTS).unlink()
        checked = check_all(settings, tasks, self.out, self.on_progress)
        for name in PLOT_FILES:  # an earlier run may have drawn some that this one does not
            (self.out / name).unlink(missing_ok=True)
        return checked


def compare_folders(baseline: Path, candidate: Path) -> Block:
    (first, before), (second, after) = folder.read_run(baseline), folder.read_run(candidate)
    _require_stage(first, second["run"]["stage"])
    return compare(before, after, second["run"]["stage"])


def _require_stage(baseline: Block, stage: str) -> None:
    if baseline["run"]["stage"] != stage:
        raise BadInputError(
            f"The baseline scores the {baseline['run']['stage']} stage, not the {stage} stage."
        )


def _corpus_file(name: str, corpus: Sequence[Document], home: Path) -> Path:
    """Named by its content and written once, so that its cached index serves every later run."""
    text = "".join(document.model_dump_json(exclude_defaults=True) + "\n" for document in corpus)
    path = home / "corpora" / f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.jsonl"
    if not path.exists():
        folder.write_text(path, text)
    return path


def _has_other_ids(dataset: Dataset, results: Sequence[Result]) -> bool:
    retrieved = {id_ for result in results for id_ in ranked_documents(result)}
    return bool(retrieved and dataset.corpus) and retrieved.isdisjoint(doc.id for doc in dataset.corpus or [])


def _conditions(settings: Settings, checked: Checked) -> Block:
    ran = [result.provenance for result in checked.results if result.status in ("completed", "partial")]
    return {
        "settings_hash": settings.settings_hash,
        "without": list(settings.evaluation.without),
        "strategy": settings.evaluation.refinement.strategy if settings.evaluation.chat_judges else None,
        "library": settings.library.name if settings.library else None,
        "offline": settings.offline,
        "version": ran[0].version if ran else None,
        "models": {role: name for provenance in ran for role, name in provenance.models.items()},
        "resumed": checked.resumed,
        "seconds_per_claim": checked.seconds_per_claim,
        "mean_latency_seconds": fmean(provenance.seconds for provenance in ran) if ran else None,
    }


def _chat_use(results: Sequence[Result]) -> Block:
    usage = sum((result.provenance.usage for result in results), Usage())
    roles = [{note.partition(":")[0] for note in result.provenance.fallbacks} for result in results]
    fallbacks = dict(sorted(Counter(role for found in roles for role in found).items()))
    return {"usage": usage.model_dump(), "fallbacks": fallbacks} if usage != Usage() or fallbacks else {}


def _audit(dataset: Dataset, cases: Sequence[Case], experiment: Experiment, *, corpus: bool) -> Block:
    found: Block = {"bad_rows": dataset.bad_rows, **audit.repeated_rows(cases)}
    if experiment.cutoff_year is not None:
        found["years"] = audit.count_years(dataset, cases, experiment.cutoff_year, corpus=corpus)
    return found
