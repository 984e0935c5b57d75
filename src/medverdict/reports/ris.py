"""The quoted studies as RIS, for a reference manager."""

from collections.abc import Iterator

from medverdict.domain.articles import AnyResult
from medverdict.reports import wording
from medverdict.reports.references import Reference, by_study, claims_of, quoted_studies

_TYPES = {"web": "ELEC", "database": "DBASE"}
_STANCES = {"supports": "Supports", "refutes": "Refutes", "neutral": "Does not decide"}


def render_ris(result: AnyResult) -> str:
    """Empty where no study is quoted."""
    notes: dict[str, list[str]] = {}
    for claim in claims_of(result):
        for part in claim.subclaims:
            for document_id, quotes in by_study(part).items():
                said = " ".join(f"“{evidence.quote}”" for evidence in quotes)
                stance = _STANCES[quotes[0].stance]
                notes.setdefault(document_id, []).append(f"MedVerdict: {stance} “{part.text}” Quoted: {said}")
    return "".join(_record(study, notes[study.id]) for study in quoted_studies(result))


def _record(study: Reference, notes: list[str]) -> str:
    # One line a value: a line break in a title would otherwise start a field of its own.
    lines = [f"{tag}  - {wording.one_line(value).strip()}" for tag, value in _fields(study, notes) if value]
    return "\r\n".join([*lines, "ER  - ", "", ""])


def _fields(study: Reference, notes: list[str]) -> Iterator[tuple[str, str | None]]:
    info = study.info
    published = "JOUR" if info.journal or info.pmid or info.doi else "GEN"
    yield "TY", "UNPB" if "preprint" in info.flags else _TYPES.get(info.design, published)
    yield "TI", info.title or study.id
    yield from (("AU", _surname_first(author)) for author in info.authors)
    yield "T2", info.journal
    yield "PY", str(info.year or "")
    yield "DO", info.doi
    yield "AN", info.pmid
    yield "DB", info.pmid and "PubMed"
    yield "UR", study.url
    yield "M3", None if info.design == "unknown" else wording.spoken(info.design)
    yield from (("N1", f"Flag: {flag}") for flag in wording.flag_names(info))
    yield from (("N1", note) for note in dict.fromkeys(notes))


def _surname_first(author: str) -> str:
    """PubMed's "Smith JA" as "Smith, J.A.". Without the comma, reference managers take JA for the surname."""
    surname, _, initials = author.rpartition(" ")
    if surname and "," not in author and initials.isalpha() and initials.isupper() and len(initials) <= 3:
        return f"{surname}, {'.'.join(initials)}."
    return author
