"""JATS articles: the abstract, named sections with their roles, and tables a row a line."""

import hashlib
import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from medverdict.domain.documents import Document, Flag, Section
from medverdict.domain.errors import BadInputError
from medverdict.formats.records import RetractionNotice
from medverdict.formats.xml import Element, first_year, local_name, parse_xml, text_of

Role = Literal["background", "methods", "results", "discussion", "conclusions", "other"]

# The first match counts, so "Results and Discussion" is results.
_ROLES: dict[Role, re.Pattern[str]] = {
    "results": re.compile(r"\bresults?\b|\bfindings\b|^case (?:report|presentation|description)"),
    "conclusions": re.compile(r"conclu|^summary$|^interpretation$"),
    "discussion": re.compile(r"discussion|limitations|^comments?$"),
    "methods": re.compile(r"method|materials|study design|experimental (?:procedures|section)"),
    "background": re.compile(r"\bintro|background|related work|literature review|^main$|^rationale"),
}
_NOT_FINDINGS = re.compile(
    r"acknowledg|^funding|(?:conflicts?|declarations?) of|competing interest|contributions?$|^references?$"
    r"|^abbreviations|^supplementa|^supporting information|data availability|availability of data"
    r"|^ethics|^disclosures?|publisher.s note|^footnotes|^associated data|^contributor information"
)
_NOT_TEXT = frozenset(
    {"xref", "table-wrap", "table-wrap-group", "fig", "fig-group", "ref-list", "fn", "fn-group"}
    | {"supplementary-material", "disp-formula", "graphic", "media", "object-id"}
)
# What is left of "[3, 4]" or "(see Fig. 1)" once the links are gone.
_EMPTY_BRACKETS = re.compile(
    r"\s*(?:\[[\s,;–−-]*\]|\((?:[\s,;–−-]|see|and|e\.g\.|Fig(?:ure)?s?\.?|Tables?)*\))"
)
_SPACE_BEFORE_STOP = re.compile(r"\s+(?=[,.;](?:\s|$)|\))")
_TYPES = {
    "review-article": "Review",
    "systematic-review": "Systematic Review",
    "case-report": "Case Reports",
    "editorial": "Editorial",
    "letter": "Letter",
    "article-commentary": "Comment",
    "retraction": "Retraction of Publication",
    "correction": "Published Erratum",
    "expression-of-concern": "Expression of Concern",
    "preprint": "Preprint",
}
_FLAG_BY_LINK: dict[str | None, Flag] = {
    "retraction-forward": "retracted",
    "correction-forward": "erratum",
    "expression-of-concern": "concern",
}
_HREF = "{http://www.w3.org/1999/xlink}href"
_DOI = re.compile(r"\b10\.\d+/\S*[^\s.,;]")
_PMC_ID = re.compile(r"(?:PMC)?(\d+)")
_MAX_SPAN = 100


def read_jats(data: bytes) -> Document:
    """Raises `BadInputError` unless the data is a JATS article."""
    root = parse_xml(data)
    article = root if root.tag == "article" else root.find("article")
    meta = None if article is None else article.find("front/article-meta")
    if article is None or meta is None:
        raise BadInputError(f"This is not a JATS article: <{local_name(root)}> has no article front matter.")
    ids = {id_.get("pub-id-type"): text_of(id_) for id_ in meta.findall("article-id")}
    pmid, doi, pmc = ids.get("pmid"), ids.get("doi"), ids.get("pmcid") or ids.get("pmc")
    pmcid = f"PMC{pmc.removeprefix('PMC')}" if pmc else None
    named = [
        ("pmid", pmid),
        ("doi", doi and doi.lower()),
        ("pmc", pmcid),
        ("jats", hashlib.sha256(data).hexdigest()[:16]),
    ]
    links = (link.get("related-article-type") for link in meta.findall("related-article"))
    years = [year for date in meta.findall("pub-date") if (year := first_year(text_of(date.find("year"))))]
    kind = article.get("article-type", "")
    retracts = _retracted_papers(kind, meta)
    # Publishers also file a notice as a correction. A paper that replaces a retracted one is no notice.
    type_ = _TYPES.get("retraction" if retracts and kind != "research-article" else kind)
    body = article.find("body")
    sections = [] if body is None else list(_body(body))
    sections += [table for wrap in article.findall("floats-group//table-wrap") for table in _table(wrap)]
    url = f"https://europepmc.org/article/PMC/{pmcid}" if pmcid else f"https://doi.org/{doi}" if doi else None
    document = Document(
        id=next(f"{scheme}:{value}" for scheme, value in named if value),
        text=_abstract(meta),
        title=text_of(meta.find("title-group/article-title"), _NOT_TEXT) or None,
        year=min(years, default=None),
        url=url,
        pmid=pmid or None,
        pmcid=pmcid,
        doi=doi,
        authors=[
            f"{text_of(name.find('surname'))} {text_of(name.find('given-names'))}".strip()
            for author in meta.findall("contrib-group/contrib")
            if author.get("contrib-type", "author") == "author"
            and (name := author.find(".//name")) is not None
        ],
        journal=text_of(article.find("front/journal-meta//journal-title")) or None,
        publication_types=[type_] if type_ else [],
        sections=sections,
        flags=sorted({_FLAG_BY_LINK[link] for link in links if link in _FLAG_BY_LINK}),
    )
    return RetractionNotice(**dict(document), retracts=retracts) if retracts else document


def _retracted_papers(kind: str, meta: Element) -> list[str]:
    """The names of the papers that a notice retracts. A partial retraction leaves its paper standing."""
    if kind == "partial-retraction":
        return []
    relations = ("retracted-article", "corrected-article") if kind == "retraction" else ("retracted-article",)
    names: list[str] = []
    for link in meta.findall("related-article"):
        if link.get("related-article-type") in relations:
            ids = [(link.get("ext-link-type"), unquote(link.get(_HREF, "")))]
            ids += [(id_.get("pub-id-type"), text_of(id_)) for id_ in link.iter("pub-id")]
            names += filter(None, (_paper_name(scheme, value.strip()) for scheme, value in ids))
    return list(dict.fromkeys(names))


def _paper_name(scheme: str | None, value: str) -> str | None:
    if scheme in ("pubmed", "pmid") and value.isdecimal():
        return f"pmid:{value}"
    if scheme in ("pmc", "pmcid") and (number := _PMC_ID.fullmatch(value)):
        return f"pmcid:PMC{number[1]}"
    return f"doi:{doi.group().lower()}" if (doi := _DOI.search(value)) else None


def _prose(element: Element | None) -> str:
    if element is None:
        return ""
    # Reference numbers are often raised, with their commas outside the links.
    for raised in element.findall(".//sup[xref]"):
        raised.tag = "xref"
    return _SPACE_BEFORE_STOP.sub("", _EMPTY_BRACKETS.sub("", text_of(element, _NOT_TEXT)))


def _paragraphs(parent: Element) -> Iterator[str]:
    """The paragraphs directly in a section, those of its lists and boxes included."""
    for child in parent:
        if child.tag == "p":
            yield from filter(None, [_prose(child)])
        elif child.tag in ("list", "list-item", "boxed-text", "disp-quote", "statement"):
            yield from _paragraphs(child)


def _abstract(meta: Element) -> str:
    # Teasers and graphical abstracts have a type; the abstract proper has none.
    abstracts = sorted(meta.findall("abstract"), key=lambda abstract: "abstract-type" in abstract.attrib)
    lines = []
    for part in abstracts[0].iter("abstract", "sec") if abstracts else ():
        label = text_of(part.find("title")).rstrip(":. ") if part.tag == "sec" else ""
        if text := "\n".join(_paragraphs(part)):
            lines.append(f"{label}: {text}" if label else text)
    return "\n".join(lines)


def _body(body: Element) -> Iterator[Section]:
    # Untitled text before the first section is an introduction. With no sections, it is the whole paper.
    parts = body.findall("sec")
    yield from _own_text(body, *(("Introduction", "background") if parts else ("Text", "other")))
    for part in parts:
        yield from _section(part, "", "other")


def _section(section: Element, parent_name: str, parent_role: Role) -> Iterator[Section]:
    title = re.sub(r"^(?:\d+(?:\.\d+)*\.?|[IVX]+\.)\s+", "", _prose(section.find("title"))).rstrip(":. ")
    role = parent_role
    if role == "other":
        role = _role(title.lower()) or _role(section.get("sec-type", "")) or "other"
        if not parent_name and role != "results" and _NOT_FINDINGS.search(title.lower()):
            return
    elif role == "discussion" and _role(title.lower()) == "conclusions":
        role = "conclusions"
    name = " > ".join(filter(None, (parent_name, title))) or role.capitalize()
    yield from _own_text(section, name, role)
    for child in section.findall("sec"):
        yield from _section(child, name, role)


def _role(heading: str) -> Role | None:
    return next((role for role, pattern in _ROLES.items() if pattern.search(heading)), None)


def _own_text(section: Element, name: str, role: Role) -> Iterator[Section]:
    if text := "\n".join(_paragraphs(section)):
        yield Section(name=name, text=text, role=role)
    for child in section:
        if child.tag != "sec":
            for wrap in child.iter("table-wrap"):
                yield from _table(wrap)


def _table(wrap: Element) -> Iterator[Section]:
    label = text_of(wrap.find("label")).rstrip(":. ") or "Table"
    caption = _prose(wrap.find("caption"))
    if rows := [row for table in wrap.iter("table") for row in _rows(table)]:
        name = f"{label}: {caption[:200]}" if caption else label
        yield Section(name=name, text="\n".join(rows), role="table")


def _rows(table: Element) -> Iterator[str]:
    """Each row as "header: cell; header: cell.", so that it can be quoted alone."""
    rows = list(table.iter("tr"))
    grid = _grid(rows)
    head = len(table.findall("thead/tr"))
    if not head:
        head = next((n for n, row in enumerate(rows) if row.find("td") is not None), 0) or 1
    headers = [
        " ".join(dict.fromkeys(filter(None, (_prose(row.get(column)) for row in grid[:head]))))
        for column in range(max((max(row, default=0) + 1 for row in grid), default=0))
    ]
    group = ""
    for row in grid[head:]:
        # A cell that spans columns is read once, under the first of them.
        cells = [
            (headers[column], text)
            for column, cell in sorted(row.items())
            if cell is not row.get(column - 1) and (text := _prose(cell))
        ]
        if len(cells) == 1 and len(headers) > 1 and _prose(row.get(0)):
            group = f"{cells[0][1].rstrip(':.')}; "  # a heading over the rows that follow
        elif cells:
            line = "; ".join(f"{header}: {text}" if header else text for header, text in cells)
            yield f"{group}{line.rstrip('.')}."


def _grid(rows: list[Element]) -> list[dict[int, Element]]:
    """The cell at each row and column, with spans filled in."""
    grid: list[dict[int, Element]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in grid[number]:
                column += 1
            columns = range(column, column + _span(cell, "colspan"))
            for covered in grid[number : number + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(columns, cell))
    return grid


def _span(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "1").strip()
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() else 1
