"""A row of a table or of JSON as a document."""

import hashlib
import json
import re
from typing import Any, get_args

from pydantic import ValidationError

from medverdict.domain.documents import Design, Document
from medverdict.formats.records import BadRecord
from medverdict.formats.tables import Row
from medverdict.formats.xml import first_year

# Headers of PubMed's, Zotero's, Scopus's and Web of Science's exports, and of common corpora.
_OTHER_NAMES = {
    "id": ("doc_id", "_id", "document_id"),
    "text": ("abstract", "abstract_note", "contents", "content", "body", "full_text", "summary"),
    "title": ("article_title", "document_title"),
    "year": ("publication_year", "pub_year", "date", "publication_date"),
    "url": ("link",),
    "pmid": ("pubmed_id",),
    "authors": ("author",),
    "journal": ("journal/book", "source_title", "publication_title"),
    "publication_types": ("publication_type",),
    "mesh": ("mesh_terms",),
}
COLUMNS = ("id", "doc_id", "title", "pmid", "doi", "text", *_OTHER_NAMES["text"], *_OTHER_NAMES["title"])

_LISTS = ("authors", "publication_types", "mesh", "flags", "versions")
_OPTIONAL = ("year", "url", "pmid", "pmcid", "doi", "journal", *_LISTS)
_NO_VALUE = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "n.d.", "unknown", "\\n"}
_PMID = re.compile(r"(?:pmid:?\s*|https?://pubmed\.ncbi\.nlm\.nih\.gov/)?(\d+)(?:[.,]0+|/)?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"\d{1,3}([,.'\s]\d{3})+")
_EXPONENT = re.compile(r"(\d)[.,](\d+)E\+(\d\d?)", re.IGNORECASE)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def document_from_row(row: Row) -> Document | BadRecord:
    """The row's document. Without an `id`, it is known by its PMID, its DOI or its content."""
    try:
        fields = _tidy(row.fields)
        if not fields.get("text") and not fields.get("title") and not fields.get("sections"):
            return BadRecord(row.place, 'it has no "text", "abstract" or "title"')
        # Giving the empty lists spares pydantic a deep copy of each default.
        empty: dict[str, Any] = {name: [] for name in (*_LISTS, "sections")}
        document = Document.model_validate({"id": "", "text": "", **empty, **fields})
    except ValidationError as error:
        fault = error.errors()[0]
        return BadRecord(row.place, f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}")
    except ValueError as error:
        return BadRecord(row.place, str(error))
    document.id = document.id.strip() or natural_id(document)
    return document


def natural_id(document: Document) -> str:
    """The same id for the same paper, whichever file it comes in."""
    if document.pmid:
        return f"pmid:{document.pmid}"
    if document.doi:
        return f"doi:{document.doi}"
    return f"doc:{content_hash(document)}"


def content_hash(document: Document) -> str:
    parts = [document.title or "", document.text, *(section.text for section in document.sections)]
    return hashlib.sha256(" ".join(" ".join(parts).split()).encode()).hexdigest()[:12]


def _tidy(given: dict[str, Any]) -> dict[str, Any]:
    fields = {name: _clean(value) for name, value in given.items() if value is not None and value != ""}
    for name in _OPTIONAL:
        if isinstance(fields.get(name), str) and fields[name].lower() in _NO_VALUE:
            del fields[name]
    if "year" in fields:
        fields["year"] = _year(fields["year"])
    for name, others in _OTHER_NAMES.items():
        if name not in fields and not fields.keys().isdisjoint(others):
            other = next(other for other in others if other in fields)
            fields[name] = first_year(str(fields[other])) if name == "year" else fields[other]
    if isinstance(fields.get("id"), float) and fields["id"].is_integer():
        fields["id"] = int(fields["id"])
    if "pmid" in fields:
        fields["pmid"] = _pmid(fields["pmid"])
    for name in _LISTS:
        if isinstance(fields.get(name), str):
            fields[name] = _items(fields[name])
    _read_own_columns(fields)
    return {name: value for name, value in fields.items() if value is not None}


def _read_own_columns(fields: dict[str, Any]) -> None:
    """An evidence table often has a "design" in its author's words."""
    if isinstance(design := fields.get("design"), str):
        name = design.lower().replace(" ", "_")
        fields["design"] = name if name in get_args(Design) else None
        if fields["design"] is None:
            fields.setdefault("publication_types", [design])


def _clean(value: Any) -> Any:
    if isinstance(value, float) and value != value:  # pandas writes NaN for an empty cell
        return None
    if isinstance(value, list):
        return [_clean(item) for item in value]
    if isinstance(value, str):
        return (value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)).strip()
    return value


def _digits(value: object) -> str:
    """A spreadsheet may show a year or an id as "2,019" or "2.019E+03"."""
    text = str(value)
    # With fewer digits than its size needs, as in "3.08E+07", the number was rounded and is lost.
    if (found := _EXPONENT.fullmatch(text)) and len(found[2]) == int(found[3]):
        return found[1] + found[2]
    return re.sub(r"\D", "", text) if _GROUPED_NUMBER.fullmatch(text) else text


def _year(value: object) -> int | None:
    if value is None:
        return None
    if (year := first_year(_digits(value))) is None and str(value).lower() != "in press":
        raise ValueError(f"year: {str(value)[:40]!r} holds no four-digit year")
    return year


def _pmid(value: object) -> str | None:
    if value is None or str(value).lower() in _NO_VALUE:
        return None
    if found := _PMID.fullmatch(_digits(value)):
        return str(int(found.group(1)))
    raise ValueError(f"pmid: {str(value)[:40]!r} is not a PubMed id")


def _items(cell: str) -> Any:
    """A list in one cell: JSON, a Python list as pandas writes it, or items between semicolons."""
    if cell.startswith("[") and cell.endswith("]"):
        try:
            return json.loads(cell)
        except ValueError:
            if quoted := re.findall(r"""(['"])(.*?)\1(?=,|\])""", cell):
                return [item for _, item in quoted]
    return [item.strip() for item in re.split(r"[;|\n]", cell) if item.strip()]
