"""What the search subgraph takes, keeps and gives."""

from operator import add
from typing import Annotated, TypedDict

from medverdict.agents.retrieval.search.asking import Answer
from medverdict.agents.retrieval.search.citations import Lookup
from medverdict.agents.retrieval.studies import Excluded
from medverdict.domain.claims import SubClaim
from medverdict.domain.documents import Document
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.requests import Options
from medverdict.domain.results import Citation, Search
from medverdict.sources.base import Query


class Subject(TypedDict):
    subclaim: SubClaim
    options: Options


class Findings(TypedDict):
    documents: list[Document]
    searches: list[Search]
    cited: list[Citation]
    outage: ErrorInfo | None
    excluded: list[Excluded]


class History(TypedDict):
    """What one round of search hands to the next."""

    answers: Annotated[list[Answer], add]
    lookups: list[Lookup]


class SearchInput(Subject, History):
    # By source, the queries to send now. A first round has none, and writes its own.
    pending: dict[str, list[Query]]


class SearchOutput(Findings, History):
    pass


class SearchState(SearchInput, SearchOutput):
    coins: dict[str, int]
    # By source, the queries that are held back.
    looser: dict[str, list[Query]]
    # Why a full text could not be read, by document id.
    unread: dict[str, str]
