"""An example source: US drug labels from openFDA. It was tested on a made-up reply, not live."""

import json

from medverdict.domain.documents import Document, Section
from medverdict.net.errors import RequestError
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import plain_term
from medverdict.sources.topics import is_clinical

PARTS = ("contraindications", "warnings", "adverse_reactions", "clinical_studies")


class DrugLabels:
    name = "openfda"  # the same as the entry point's
    kind: SourceKind = "database"

    def __init__(self, context: SourceContext) -> None:
        # The client brings the rate limit, retries, cache, and the user's base_url and timeout.
        self._service = context.service("openFDA", "https://api.fda.gov/", per_second=2)

    def can_answer(self, query: Query) -> bool:
        return bool(query.concepts) and is_clinical(query.text)

    async def search(self, query: Query) -> Hits:
        names = [plain_term(name) for concept in query.concepts[:2] for name in concept]
        text = " OR ".join(f'openfda.generic_name:"{name}"' for name in names)
        try:
            reply = await self._service.request(
                "drug/label.json", read_labels, params={"search": text, "limit": 2}
            )
        except RequestError as error:
            if error.status == 404:  # how openFDA says "no hits"; any other failure must stay one
                return Hits([], text)
            raise
        return Hits(reply.value, text, cached=reply.cached)


def read_labels(content: bytes) -> list[Document]:
    return [
        Document(
            id=f"openfda:{label['set_id']}",
            title=f"Drug label: {', '.join(label['openfda']['generic_name'])}",
            text="\n".join(label.get("indications_and_usage", [])),
            sections=[
                Section(name=part.replace("_", " ").capitalize(), text="\n".join(label[part]))
                for part in PARTS
                if part in label
            ],
            url=f"https://dailymed.nlm.nih.gov/dailymed/lookup.cfm?setid={label['set_id']}",
            design="database",
        )
        for label in json.loads(content)["results"]
    ]
