"""Tagged citation files: PubMed's MEDLINE text (.nbib) and reference managers' RIS."""

import re
from collections.abc import Iterable, Iterator

from medverdict.domain.documents import Document, Flag
from medverdict.formats.document_rows import natural_id
from medverdict.formats.records import BadRecord, RetractionNotice
from medverdict.formats.xml import first_year

MEDLINE_START = re.compile(r"^PMID[-–]\s", re.MULTILINE)
RIS_START = re.compile(r"^TY[ \xa0]{1,2}[-–]\s", re.MULTILINE)

# Pasting through a mail or word processor brings no-break spaces and dashes.
_MEDLINE_TAG = re.compile(r"(?=.{4}[-–])([A-Z][A-Z\d]{1,3})\s*[-–](?:\s|$)")
_RIS_TAG = re.compile(r"([A-Z][A-Z\d])(?:\s\s[-–]|\s[-–](?=\s|$))")
_MEDLINE_FLAGS: dict[str, Flag] = {"RIN": "retracted", "ECI": "concern", "EIN": "erratum"}
_PUBMED_URL = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/(\d+)")
_PMID = re.compile(r"\bPMID:? *(\d+)")
_DOI = re.compile(r"\b10\.\d+/\S*[^\s.,;]")
# EndNote keeps PubMed's publication types in its notes, one a line.
_TYPE_IN_NOTES = re.compile(
    r"(?:Randomized Controlled|Controlled Clinical|Clinical) Trial(?:, Phase [IV]+| Protocol)?|Case Reports"
    r"|(?:Systematic )?Review|(?:Network )?Meta-Analysis|(?:Practice )?Guideline|Observational Study"
    r"|Journal Article|Editorial|Letter|Comment|Preprint|Retracted Publication|Published Erratum"
    r"|Retraction (?:of Publication|Notice)"
)


class _Entry:
    """A record's values by tag. A value is a list of lines."""

    def __init__(self, line_number: int) -> None:
        self.place = f"line {line_number}"
        self.values: dict[str, list[list[str]]] = {}

    def all(self, *tags: str) -> list[str]:
        found = (" ".join(" ".join(lines).split()) for tag in tags for lines in self.values.get(tag, []))
        return [value for value in found if value]

    def first(self, *tags: str) -> str | None:
        return next(iter(self.all(*tags)), None)

    def lines(self, tag: str) -> list[str]:
        return [line for lines in self.values.get(tag, []) for line in lines if line]


def read_medline(lines: Iterable[str]) -> Iterator[Document | BadRecord]:
    for entry in _entries(lines, _MEDLINE_TAG, first="PMID", last=None):
        yield _checked(entry, _from_medline(entry))


def read_ris(lines: Iterable[str]) -> Iterator[Document | BadRecord]:
    for entry in _entries(lines, _RIS_TAG, first="TY", last="ER"):
        if "ER" in entry.values:
            yield _checked(entry, _from_ris(entry))
        else:
            yield BadRecord(entry.place, 'the record is cut short: it has no closing "ER" line')


def _entries(
    lines: Iterable[str], pattern: re.Pattern[str], first: str, last: str | None
) -> Iterator[_Entry]:
    entry: _Entry | None = None
    value: list[str] = []
    for number, line in enumerate(lines, 1):
        if tagged := pattern.match(line):
            tag = tagged.group(1)
            # A MEDLINE record that lost its PMID line must not join the one before it.
            starts_again = last is None and entry and tag in ("OWN", "TI") and tag in entry.values
            if entry and (tag == first or starts_again):
                yield entry
                entry = None
            entry = entry or _Entry(number)
            value = [line[tagged.end() :].strip()]
            entry.values.setdefault(tag, []).append(value)
            if tag == last:
                yield entry
                entry = None
        elif entry:
            value.append(line.strip())
    if entry:
        yield entry


def _checked(entry: _Entry, document: Document) -> Document | BadRecord:
    if not document.title and not document.text:
        return BadRecord(entry.place, "the record has neither a title nor an abstract")
    document.id = natural_id(document)
    if document.pmid:
        document.url = f"https://pubmed.ncbi.nlm.nih.gov/{document.pmid}/"
    if "Retracted Publication" in document.publication_types and "retracted" not in document.flags:
        document.flags.append("retracted")
    return document


def _from_medline(entry: _Entry) -> Document:
    pmid = entry.first("PMID") or ""
    dois = [value.removesuffix("[doi]") for value in entry.all("LID", "AID") if value.endswith("[doi]")]
    document = Document(
        id="",
        text=" ".join(entry.all("AB")),
        title=entry.first("TI", "BTI"),
        year=first_year(entry.first("DP") or ""),
        pmid=pmid if pmid.isdigit() else None,
        pmcid=entry.first("PMC"),
        doi=dois[0] if dois else None,
        authors=entry.all("AU", "CN"),
        journal=entry.first("JT", "TA"),
        publication_types=entry.all("PT"),
        mesh=_headings(entry.all("MH")),
        flags=[flag for tag, flag in _MEDLINE_FLAGS.items() if tag in entry.values],
    )
    if links := " ".join(entry.all("ROF")):
        papers = [f"pmid:{one}" for one in _PMID.findall(links)] + [
            f"doi:{one}" for one in _DOI.findall(links)
        ]
        return RetractionNotice(**dict(document), retracts=papers)
    return document


def _from_ris(entry: _Entry) -> Document:
    from_pubmed = bool(re.search(r"\b(nlm|pubmed|medline)\b", " ".join(entry.all("DP", "DB")), re.IGNORECASE))
    doi = _DOI.search(entry.first("DO", "DI") or "")
    keywords = _headings(entry.lines("KW"))
    types = [line for line in entry.lines("N1") + entry.lines("M3") if _TYPE_IN_NOTES.fullmatch(line)]
    return Document(
        id="",
        text=" ".join(entry.all("AB") or entry.all("N2")),
        title=entry.first("TI", "T1", "CT", "BT"),
        year=first_year(" ".join(entry.all("PY", "Y1", "DA"))),
        url=next(iter(entry.lines("UR")), None),
        pmid=_ris_pmid(entry, from_pubmed),
        pmcid=next((value for value in entry.all("C2") if re.fullmatch(r"PMC\d+", value)), None),
        doi=doi.group() if doi else None,
        authors=entry.lines("AU") or entry.lines("A1"),
        journal=entry.first("T2", "JF", "JO", "JA", "J2"),
        publication_types=types,
        mesh=keywords if from_pubmed else [],
    )


def _ris_pmid(entry: _Entry, from_pubmed: bool) -> str | None:
    """`AN` is any database's own number, and a wrong PMID would merge two papers."""
    number = entry.first("AN") or ""
    if from_pubmed and number.isdigit():
        return number
    found = _PUBMED_URL.search(" ".join(entry.all("UR", "L2"))) or _PMID.fullmatch(number)
    return found.group(1) if found else None


def _headings(terms: list[str]) -> list[str]:
    """MeSH headings without their qualifiers and the star of a major topic."""
    return list(dict.fromkeys(term.split("/")[0].lstrip("*") for term in terms))
