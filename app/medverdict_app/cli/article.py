"""`medverdict article`."""

import contextlib
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from medverdict.domain.articles import ArticleResult
from medverdict.domain.events import ClaimJudged, ClaimsExtracted, Event, RunFinished
from medverdict.domain.run_requests import LocalUrlRequest, parse_article_request
from medverdict.reports import render_json
from medverdict.reports.article_wording import GATE_OUTCOMES
from medverdict.reports.wording import count, one_line
from medverdict_app.cli import article_options as flags
from medverdict_app.cli import common
from medverdict_app.cli.article_display import claim_line, show_article
from medverdict_app.cli.common import err

# What is only found out once a URL has been fetched, and is still the user's to mend.
_BAD_INPUT_CODES = ("bad_input", "bad_url", "url_refused", "article_too_long", "not_english")


def article(
    file_or_url: Annotated[
        str, typer.Argument(help="A text, Markdown, HTML or PDF file, a URL, or - for standard input.")
    ],
    question: Annotated[str | None, typer.Option(help="The question that the text answers.")] = None,
    context: Annotated[str | None, typer.Option(help="What came before the text. It is not checked.")] = None,
    evidence: Annotated[
        list[Path] | None,
        typer.Option(
            "--evidence", metavar="FILE", help="Check against this file, and search nothing. Repeatable."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Save the text, claims, evidence, verdicts and report."),
    ] = None,
    article_class: Annotated[
        str | None,
        typer.Option(
            "--class", metavar="CLASS", help="Read it as academic, news, product, blog, policy or opinion."
        ),
    ] = None,
    domain: flags.DomainOption = flags.Domain.health,
    types: flags.TypeOption = None,
    max_claims: flags.MaxClaimsOption = None,
    examples: flags.ExamplesOption = None,
    k: flags.KOption = None,
    labels: flags.LabelsOption = 3,
    rubric: flags.RubricOption = None,
    fail_under: flags.FailUnderOption = None,
    fail_on: flags.FailOnOption = None,
    no_cache: flags.NoCacheOption = False,
    library: common.LibraryOption = None,
    source: common.SourceOption = None,
    published_before: common.BeforeOption = None,
    published_after: common.AfterOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Check every claim in an article or a chat model's answer."""
    from medverdict.runs.article_output import prepare_folder, save_article
    from medverdict.runs.evidence import read_evidence

    options = flags.read_article_options(
        common.read_options(source, published_before, published_after, no_cache=no_cache),
        rubric,
        question=question,
        context=context,
        article_class=article_class,
        domain=domain.value,
        types=types,
        k=k,
        labels=labels,
        fail_under=fail_under,
        fail_on=fail_on and fail_on.value,
    )
    documents = read_evidence(evidence) if evidence else None
    request = parse_article_request({**_read(file_or_url), "evidence": documents, "options": options})
    if request.url:
        request = LocalUrlRequest(**dict(request))
    if out:
        prepare_folder(out, [Path(file_or_url), *(evidence or [])])
    with common.open_checker(
        config, library, offline, **flags.article_settings(max_claims, examples)
    ) as checker:
        result = _follow(checker.stream_request(request))
    if as_json:
        common.write_utf8(render_json(result))
    else:
        show_article(result)
    if out:
        save_article(result, out)
        err.print(one_line(f"Saved in {out}."), soft_wrap=True)
    _exit(result, explain=as_json or not common.out.is_terminal)


def _read(file_or_url: str) -> dict[str, str]:
    from medverdict.formats.articles import read_article_file, read_article_stream
    from medverdict.formats.files import reading

    if re.match(r"[a-z][a-z+]+://", file_or_url, re.IGNORECASE):
        return {"url": file_or_url}
    if file_or_url == "-":
        return {"article": read_article_stream(sys.stdin.buffer, "standard input")}
    path = Path(file_or_url)
    with reading(path), path.open("rb") as stream:
        return {
            "article": read_article_file(path)
            if stream.seekable()
            else read_article_stream(stream, path.name)
        }


def _follow(events: Iterable[Event]) -> ArticleResult:
    """Each verdict goes to standard error as it is reached."""
    done = total = 0
    waiting = "Working. The first run downloads the models, and indexes a new library file."
    with err.status(waiting) if err.is_terminal else contextlib.nullcontext():
        for event in events:
            if isinstance(event, ClaimsExtracted):
                done, total = 0, len(event.claims)
                err.print(f"Checking {count(total, 'claim')}.", style="dim")
            elif isinstance(event, ClaimJudged):
                done += 1
                line = claim_line(event.claim, f"{done:>{len(str(total))}}/{total}")
                err.print(line, no_wrap=True, overflow="ellipsis", soft_wrap=not err.is_terminal)
    err.print()
    assert isinstance(event, RunFinished) and isinstance(event.result, ArticleResult)
    return event.result


def _exit(result: ArticleResult, *, explain: bool) -> None:
    if result.status not in ("completed", "partial"):
        if result.error and explain:
            err.print(one_line(f"Could not check: {result.error.message}"), soft_wrap=True)
        is_bad_input = result.error and result.error.code in _BAD_INPUT_CODES and not result.claims
        raise typer.Exit(common.BAD_INPUT if is_bad_input else common.COULD_NOT_CHECK)
    if (gate := result.gate) and not result.passed:
        if explain:
            err.print(one_line(f"{GATE_OUTCOMES[gate.outcome]}. {gate.explanation}"), soft_wrap=True)
        raise typer.Exit(flags.GATE_FAILED if gate.outcome == "failed" else common.COULD_NOT_CHECK)
