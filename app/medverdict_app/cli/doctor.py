"""`medverdict doctor`."""

import json
from dataclasses import asdict

import typer
from rich.text import Text

from medverdict.reports.wording import one_line
from medverdict_app.cli import common

_COLOURS = {"ok": "green", "off": "dim", "failed": "bold red"}


def doctor(
    library: common.LibraryOption = None,
    offline: common.OfflineOption = False,
    config: common.ConfigOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Try the store, each source and each model, and say what to do about any that is unusable."""
    from medverdict.runs.diagnosis import diagnose

    findings = []
    with common.open_checker(config, library, offline) as checker:
        for finding in diagnose(checker.settings, checker.runs, checker.pipeline):
            findings.append(finding)
            if not as_json:
                status = (finding.status.ljust(8), _COLOURS[finding.status])
                line = Text.assemble(status, (f"{finding.name}: ", "bold"), one_line(finding.detail))
                common.out.print(line, soft_wrap=True)
    if as_json:
        common.write_utf8(json.dumps([asdict(finding) for finding in findings], indent=2) + "\n")
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(common.COULD_NOT_CHECK)
