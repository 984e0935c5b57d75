"""From documents to studies: one for each paper, none that was retracted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, combinations, product
from typing import NamedTuple

from medverdict.domain.documents import Document, Flag, Section
from medverdict.domain.requests import Options
from medverdict.formats.records import RetractionNotice
from medverdict.text.terms import words

_MARK = r"(?:retracted|withdrawn)(?: (?:article|paper|publication|chapter|manuscript))?"
# A mark, not the mere word: "Retracted nipples in ..." and "Withdrawn behaviour ..." are ordinary titles.
_RETRACTED_TITLE = re.compile(
    rf"^\W*{_MARK}\s*(?::|[-–—]\s|[–—]|\.\s|\.?$)|[\[(]\s*{_MARK}\s*(?:[\])]|[.:,;]|in\b)|[:–—]\s*{_MARK}\W*$",
    re.IGNORECASE,
)
_SHOUTED_MARK = re.compile(r"^\W*(?:RETRACTED|WITHDRAWN)\b.*[a-z]")
_NOTICE_TITLE = re.compile(
    r"^\W*(?:(?:notice|statement) of (?:retraction|withdrawal)\b|retraction (?:notice|note|statement)\b"
    r"|(?:editorial |author )?retraction\s*(?::|[-–—]\s|[–—]|\.\s|\.?$|(?:of|for|to)\s*[:\"“'‘]))"
    r"|\[retraction of\b",
    re.IGNORECASE,
)
_NOTICE_TYPES = frozenset({"retraction of publication", "retraction notice", "retraction"})
_FLAG_BY_TYPE: dict[str, Flag] = {
    "retracted publication": "retracted",
    "expression of concern": "concern",
    "published erratum": "erratum",
    "preprint": "preprint",
}
_PREPRINT_DOI = re.compile(r"10\.(?:1101/\d|64898/|21203/rs\.|48550/arxiv|20944/preprints|2139/ssrn)")
_PREPRINT_SERVER = re.compile(r"(?:med|bio|chem|psya|a)rxiv\b|research square|ssrn\b", re.IGNORECASE)
_COCHRANE_DOI = re.compile(r"(10\.1002/14651858\.\w+)(?:\.pub(\d+))?$")
# Shorter titles and texts, such as "Editorial" or "No abstract available", recur by chance.
_DISTINCTIVE_WORDS = 5


class Excluded(NamedTuple):
    document: Document
    reason: str


class Studies(NamedTuple):
    kept: list[Document]
    excluded: list[Excluded]


def merge_studies(
    documents: Sequence[Document], options: Options | None = None, *, searched: bool = False
) -> Studies:
    """One document for each study, at the place of its first copy. Ids in the result are unique.

    Searches find one record again and again, so `searched` copies merge without a word. A given document
    that repeats another is listed.
    """
    options = options or Options()
    unwanted = {name.lower() for name in options.exclude_documents}
    named = {name.lower() for doc in documents if isinstance(doc, RetractionNotice) for name in doc.retracts}
    flagged = [_with_flags(document, named) for document in documents]
    copy_groups = _groups(flagged, _same_records(flagged, searched))
    papers = _with_unique_ids(_join_copies(copies, searched) for copies in copy_groups)
    notices = [paper for paper in papers if _is_notice(paper)]
    papers = [paper for paper in papers if not _is_notice(paper)]
    # A copy's own id may be gone after merging.
    unwanted |= {name for doc in flagged if doc.id.lower() in unwanted for name in identifiers(doc)}
    studies = Studies([], [])
    for versions in _groups(papers, _same_works(papers)):
        if any(unwanted & {paper.id.lower(), *identifiers(paper)} for paper in versions):
            studies.excluded.extend(Excluded(paper, "left out as asked") for paper in versions)
        else:
            _choose_version(versions, options, studies, searched)
    studies.excluded.extend(Excluded(notice, "retraction notice") for notice in notices)
    return studies


def identifiers(document: Document) -> set[str]:
    """The public names of a paper, in the form in which claims cite them: "pmid:1", "doi:10.1/x"."""
    named = {"pmid": document.pmid, "doi": document.doi, "pmcid": document.pmcid}
    found = {f"{scheme}:{value.strip()}".lower() for scheme, value in named.items() if value}
    if document.id.lower().startswith(("pmid:", "doi:", "arxiv:", "nct:")):
        found.add(document.id.lower())
    return found


def _choose_version(versions: list[Document], options: Options, studies: Studies, searched: bool) -> None:
    versions = sorted(versions, key=_authority, reverse=True)
    # A retraction takes earlier versions with it, but a withdrawn preprint does not take the journal's.
    work_retracted = "retracted" in versions[0].flags
    kept = None
    for paper in versions:
        repeats_retracted = any(
            "retracted" in other.flags
            and _text_key(other) == _text_key(paper) != ""
            and not identifiers(paper)
            for other in versions
        )
        if work_retracted or repeats_retracted or "retracted" in paper.flags:
            flags = sorted({*paper.flags, "retracted"})
            studies.excluded.append(Excluded(paper.model_copy(update={"flags": flags}), "retracted"))
        elif not _in_window(paper, options):
            studies.excluded.append(
                Excluded(paper, f"published in {paper.year}, outside the dates asked for")
            )
        elif kept is None:
            kept = paper
        elif _supersedes(kept, paper):
            what = "preprint" if "preprint" in paper.flags else "version"
            studies.excluded.append(Excluded(paper, f"{what} superseded by {kept.id}"))
        else:
            kept = _with_text_of(kept, paper, searched)
            studies.excluded.append(Excluded(paper, f"duplicate of {kept.id}"))
    if kept:
        studies.kept.append(kept)


def _supersedes(kept: Document, paper: Document) -> bool:
    """Whether `paper` is an outdated version of `kept`, rather than a copy or another passage of it."""
    own, others = identifiers(paper), identifiers(kept)
    return _authority(paper)[0] < _authority(kept)[0] or bool(own and others and not own & others)


def _authority(paper: Document) -> tuple[int, ...]:
    """Higher for the version that counts: from a journal, and the latest."""
    edition = _COCHRANE_DOI.match(paper.doi or "")
    standing = (
        0 if paper.design == "web" or paper.id.startswith("nct:") else 1 if "preprint" in paper.flags else 2
    )
    return standing, int(edition[2] or 1) if edition else 0, paper.year or 0, len(identifiers(paper))


def _in_window(paper: Document, options: Options) -> bool:
    if paper.year is None or not date.min.year <= paper.year <= date.max.year:
        return True
    before, after = options.published_before, options.published_after
    return (before is None or date(paper.year, 12, 31) < before) and (
        after is None or date(paper.year, 1, 1) > after
    )


def _is_notice(paper: Document) -> bool:
    types = {name.lower() for name in paper.publication_types}
    return bool(types & _NOTICE_TYPES or _NOTICE_TITLE.search(paper.title or ""))


def _with_flags(document: Document, named_in_notices: set[str]) -> Document:
    types = (name.lower() for name in document.publication_types)
    flags = {*document.flags, *(_FLAG_BY_TYPE[name] for name in types if name in _FLAG_BY_TYPE)}
    title = document.title or ""
    if _RETRACTED_TITLE.search(title) or _SHOUTED_MARK.match(title or document.text):
        flags.add("retracted")
    if identifiers(document) & named_in_notices:
        flags.add("retracted")
    if _PREPRINT_DOI.match(document.doi or "") or _PREPRINT_SERVER.match(document.journal or ""):
        flags.add("preprint")
    return document.model_copy(update={"flags": sorted(flags)})


def _groups(documents: Sequence[Document], links: Iterable[tuple[int, int]]) -> list[list[Document]]:
    """The connected groups, each at the place of its first member."""
    parent = list(range(len(documents)))

    def root(index: int) -> int:
        while parent[index] != index:
            index = parent[index]
        return index

    for one, other in links:
        parent[root(one)] = root(other)
    groups: dict[int, list[Document]] = {}
    for index, document in enumerate(documents):
        groups.setdefault(root(index), []).append(document)
    return list(groups.values())


def _sharing_a_key(keys: Iterable[Iterable[str]]) -> Iterator[tuple[int, int]]:
    first: dict[str, int] = {}
    for index, own in enumerate(keys):
        yield from ((first.setdefault(key, index), index) for key in own if key)


def _same_records(documents: Sequence[Document], searched: bool) -> Iterator[tuple[int, int]]:
    """Copies of one record. A bare id such as "12" means something only within its source."""
    return _sharing_a_key(
        {*identifiers(document), f"{document.source}\n{document.id}"}
        if searched
        else {f"\n{document.id}"}  # given documents are merged later, where it is reported
        for document in documents
    )


def _same_works(papers: Sequence[Document]) -> Iterator[tuple[int, int]]:
    """Versions of one work, and repeats of it under another id."""
    yield from _sharing_a_key(map(_work_keys, papers))
    titles = [_title_words(paper) for paper in papers]
    titled = [index for index, title in enumerate(titles) if len(title) >= _DISTINCTIVE_WORDS]
    # Given evidence may be thousands of papers, so only pairs that can match are tried.
    by_title: dict[tuple[str, ...], list[int]] = {}
    for index in titled:
        by_title.setdefault(tuple(titles[index]), []).append(index)
    preprints = [index for index in titled if "preprint" in papers[index].flags]
    published = [index for index in titled if "preprint" not in papers[index].flags]
    same_titles = (combinations(indices, 2) for indices in by_title.values())
    for one, other in chain(product(preprints, published), *same_titles):
        if _is_same_title(papers[one], papers[other], titles[one], titles[other]):
            yield one, other


def _work_keys(paper: Document) -> set[str]:
    keys = {*identifiers(paper), _text_key(paper)}
    for version in map(str.lower, paper.versions):
        keys.add(f"doi:{version}" if version.startswith("10.") else version)
    keys.add(paper.id.lower())
    if review := _COCHRANE_DOI.match(paper.doi or ""):
        keys.add(review[1])
    return keys


def _text_key(paper: Document) -> str:
    """The text, but for case and spacing. Signs stay: "-5%" is not "5%"."""
    pieces = paper.text.casefold().split()
    return "text:" + "".join(pieces) if len(pieces) >= _DISTINCTIVE_WORDS else ""


def _title_words(paper: Document) -> list[str]:
    title = re.sub(
        rf"^\W*{_MARK}\s*:|[\[(]\s*(?:{_MARK}|preprint)\s*[\])]", "", paper.title or "", flags=re.I
    )
    return words(title)


def _is_same_title(one: Document, other: Document, title: list[str], other_title: list[str]) -> bool:
    if {one.design, other.design} & {"database", "protocol"}:
        return False
    if ("preprint" in one.flags) == ("preprint" in other.flags):
        # Two journal papers can share a title: their ids or years tell them apart.
        pairs = ((one.pmid, other.pmid), (one.doi, other.doi), (one.year, other.year))
        known = bool(identifiers(one) or identifiers(other))
        return title == other_title and known and not any(a and b and a != b for a, b in pairs)
    if title == other_title:
        return True
    # Journals often change a few words of a preprint's title.
    overlap = len(set(title) & set(other_title)) / len(set(title) | set(other_title))
    return overlap >= 0.75 and bool(_first_author(one) & _first_author(other))


def _first_author(paper: Document) -> set[str]:
    return {name for author in paper.authors[:1] for name in words(author) if len(name) > 2}


def _join_copies(copies: list[Document], searched: bool) -> Document:
    """The fullest copy, with what only the others know."""
    if len(copies) == 1:
        return copies[0]
    copies = sorted(copies, key=lambda copy: (not copy.sections, -len(copy.text), copy.source or ""))
    paper = copies[0]
    for copy in copies[1:]:
        missing = {name: value for name, value in copy if value and not getattr(paper, name, True)}
        for name in ("publication_types", "mesh", "flags", "versions"):
            missing[name] = list(dict.fromkeys([*getattr(paper, name), *getattr(copy, name)]))
        if copy.id.startswith("pmid:"):
            missing["id"] = copy.id
        paper = _with_text_of(paper.model_copy(update=missing), copy, searched)
    return paper


def _with_text_of(paper: Document, copy: Document, searched: bool) -> Document:
    """Keeps a copy's text where it is another passage of the paper, not the same abstract again."""
    known = words(" ".join([paper.text, *(section.text for section in paper.sections)]))
    own = words(copy.text)
    # Services format one abstract differently, while a user's passages can differ by a single "not".
    if searched:
        repeats = len(set(own) - set(known)) <= 0.2 * len(set(own))
    else:
        repeats = " ".join(own) in " ".join(known)
    if repeats:
        return paper
    return paper.model_copy(update={"sections": [*paper.sections, Section(name="Excerpt", text=copy.text)]})


def _with_unique_ids(papers: Iterable[Document]) -> list[Document]:
    by_id: dict[str, Document] = {}
    for paper in papers:
        id_ = f"{paper.source}:{paper.id}" if paper.id in by_id else paper.id
        by_id[id_] = paper if id_ == paper.id else paper.model_copy(update={"id": id_})
    return list(by_id.values())
