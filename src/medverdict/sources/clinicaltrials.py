"""ClinicalTrials.gov. Posted results are evidence; a registration without them is only a plan."""

import json
import re
from collections.abc import Iterator
from typing import Any

from medverdict.domain.documents import Design, Document
from medverdict.formats.markup import one_line
from medverdict.formats.xml import first_year
from medverdict.net.errors import RequestError
from medverdict.net.service import Reply
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import boolean_query, quoted
from medverdict.sources.topics import is_about_treatment

_FIELDS = (
    "IdentificationModule,StatusModule,BriefSummary,ConditionsModule,DesignModule,InterventionName,"
    "ReferencesModule,OutcomeMeasuresModule,HasResults"
)
_TRIAL_ID = re.compile(r"\bNCT\d{8}\b", re.IGNORECASE)
_MARKDOWN_ESCAPE = re.compile(r"\\([^\w\s])")
_MOST_TRIALS = 5
_MOST_CONCEPTS = 3
_MOST_LINES = 60


class ClinicalTrials:
    name = "clinicaltrials"
    kind: SourceKind = "registry"

    def __init__(self, context: SourceContext) -> None:
        self._service = context.service("ClinicalTrials.gov", "https://clinicaltrials.gov/api/v2/")

    def can_answer(self, query: Query) -> bool:
        return is_about_treatment(query.text) or bool(_TRIAL_ID.search(query.text))

    async def search(self, query: Query) -> Hits:
        named = " OR ".join(_TRIAL_ID.findall(query.text)).upper()
        term = named or boolean_query(Query(query.text, query.concepts[:_MOST_CONCEPTS]), quoted)
        if not term:
            return Hits([], term)
        size = min(query.limit, _MOST_TRIALS)
        found = await self._studies(term, size, {})
        trials, cached = found.value, found.cached
        # Most registrations have no results, so a full page of plans may hide the trials that have.
        if len(trials) >= size and any(trial.design == "protocol" for trial in trials):
            try:
                posted = await self._studies(term, size, {"aggFilters": "results:with"})
                trials, cached = posted.value + trials, cached and posted.cached
            except RequestError as error:
                if error.status != 400:  # the filter is not in the service's documentation
                    raise
        unique = {trial.id: trial for trial in trials}.values()
        return Hits(sorted(unique, key=lambda trial: trial.design == "protocol"), term, cached=cached)

    async def _studies(self, term: str, size: int, filters: dict[str, str]) -> Reply[list[Document]]:
        params = {"query.term": term, "sort": "@relevance", "pageSize": str(size), "fields": _FIELDS}
        return await self._service.request("studies", _read_search, params=params | filters)


def _read_search(content: bytes) -> list[Document]:
    return [_read_study(study) for study in json.loads(content)["studies"]]


def _read_study(study: dict[str, Any]) -> Document:
    protocol = study["protocolSection"]
    nct, status = protocol["identificationModule"]["nctId"], protocol.get("statusModule", {})
    measures = study.get("resultsSection", {}).get("outcomeMeasuresModule", {}).get("outcomeMeasures", [])
    findings = [line for measure in measures for line in _findings(measure)][:_MOST_LINES]
    randomized = protocol.get("designModule", {}).get("designInfo", {}).get("allocation") == "RANDOMIZED"
    design: Design = "protocol"
    if findings:
        design = "randomized_trial" if randomized else "observational"
        text = "\n".join([_setting(protocol, randomized), *findings])
    else:
        text = protocol.get("descriptionModule", {}).get("briefSummary", "")
    dates = (
        ["resultsFirstPostDateStruct", "completionDateStruct"] if findings else ["studyFirstPostDateStruct"]
    )
    references = protocol.get("referencesModule", {}).get("references", [])
    reports = [
        f"pmid:{paper['pmid']}" for paper in references if paper.get("type") == "RESULT" and "pmid" in paper
    ]
    return Document(
        id=f"nct:{nct}",
        text=_MARKDOWN_ESCAPE.sub(r"\1", text),
        title=protocol["identificationModule"].get("briefTitle"),
        year=first_year(
            " ".join(status.get(name, {}).get("date", "") for name in [*dates, "startDateStruct"])
        ),
        url=f"https://clinicaltrials.gov/study/{nct}",
        journal="ClinicalTrials.gov",
        design=design,
        # A trial and its report are one study. Where several papers are listed, they may be other trials'.
        versions=reports if findings and len(reports) == 1 else [],
    )


def _setting(protocol: dict[str, Any], randomized: bool) -> str:
    arms = [arm["name"] for arm in protocol.get("armsInterventionsModule", {}).get("interventions", [])]
    conditions = protocol.get("conditionsModule", {}).get("conditions", [])
    size = protocol.get("designModule", {}).get("enrollmentInfo", {}).get("count")
    parts = (
        "Posted results of a randomized trial" if randomized else "Posted results of a study",
        arms and f"of {', '.join(arms)}",
        size and f"in {size} participants",
        conditions and f"with {', '.join(conditions)}",
    )
    return " ".join(part for part in parts if part) + "."


def _findings(measure: dict[str, Any]) -> Iterator[str]:
    """An outcome's posted figures, a line each with its groups and unit. No conclusion is added to them."""
    groups = {group["id"]: group.get("title", group["id"]) for group in measure.get("groups", [])}
    sizes = {
        count["groupId"]: count["value"]
        for denominator in measure.get("denoms", [])[:1]
        for count in denominator.get("counts", [])
    }
    kind = measure.get("paramType", "").replace("_", " ").lower()
    details = ", ".join(filter(None, (kind, measure.get("unitOfMeasure"), measure.get("timeFrame"))))
    outcome = f"{measure.get('type', '').replace('_', ' ').capitalize()} outcome, {measure.get('title', '')}"
    tests = [test for analysis in measure.get("analyses", []) if (test := _analysis(analysis, groups))]
    rows = []
    for class_ in measure.get("classes", []):
        for category in class_.get("categories", []):
            name = ", ".join(filter(None, (outcome, class_.get("title"), category.get("title"))))
            values = [
                f"{groups.get(figure['groupId'], figure['groupId'])}: {figure['value']}"
                + (f" (n = {sizes[figure['groupId']]})" if figure["groupId"] in sizes else "")
                for figure in category.get("measurements", [])
                if "value" in figure
            ]
            if values:
                rows.append(f"{name}{f' ({details})' if details else ''}: {'; '.join(values)}")
    # A figure quoted without its test would make a chance difference look like an effect.
    lines = ["; ".join(rows + tests)] if len(rows) == 1 else rows + [f"{outcome}: {test}" for test in tests]
    yield from (one_line(line) + "." for line in lines)


def _analysis(analysis: dict[str, Any], groups: dict[str, str]) -> str:
    parts = []
    if "paramValue" in analysis:
        parts.append(f"{analysis.get('paramType', 'estimate')} {analysis['paramValue']}")
    if "ciLowerLimit" in analysis and "ciUpperLimit" in analysis:
        parts.append(
            f"{analysis.get('ciPctValue', 95)}% CI {analysis['ciLowerLimit']} to {analysis['ciUpperLimit']}"
        )
    if p_value := str(analysis.get("pValue", "")).strip():
        parts.append(f"p {p_value}" if p_value[0] in "<>=≤≥" else f"p = {p_value}")
    compared = " versus ".join(groups.get(id_, id_) for id_ in analysis.get("groupIds", []))
    return ", ".join(filter(None, [compared, *parts])) if parts else ""
