"""One loopback server that stands in for every remote source, and made-up replies in their formats."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

NAMES = ("pubmed", "europepmc", "uniprot", "clinicaltrials", "arxiv", "tavily", "jina")
ESEARCH, EFETCH, EUROPE = "/pubmed/esearch.fcgi", "/pubmed/efetch.fcgi", "/europepmc/search"
UNIPROT, TRIALS, ARXIV = "/uniprot/uniprotkb/search", "/clinicaltrials/studies", "/arxiv/query"
TAVILY, JINA = "/tavily/search", "/jina/"


@dataclass
class Request:
    path: str
    params: dict
    headers: object
    body: dict | None
    at: float


@dataclass
class Response:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def esearch(*pmids, dropped=()):
    result = {"count": str(len(pmids)), "idlist": [str(pmid) for pmid in pmids]}
    return {"esearchresult": result | ({"errorlist": {"phrasesnotfound": dropped}} if dropped else {})}


def article(pmid, abstract, title="A study", year=2020, types=("Randomized Controlled Trial",), links=""):
    listed = "".join(f"<PublicationType>{name}</PublicationType>" for name in types)
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><Journal><JournalIssue><PubDate>"
        f"<Year>{year}</Year></PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>"
        f"<PublicationTypeList>{listed}</PublicationTypeList></Article>"
        f"<CommentsCorrectionsList>{links}</CommentsCorrectionsList></MedlineCitation></PubmedArticle>"
    )


def article_set(*articles):
    return "<PubmedArticleSet>\n{}\n</PubmedArticleSet>".format("\n".join(articles))


def record(pmid, abstract, title="A study", **fields):
    return {
        "source": "MED",
        "id": str(pmid),
        "title": title,
        "abstractText": abstract,
        "pubYear": "2020",
        "pubTypeList": {"pubType": ["Randomized Controlled Trial"]},
    } | fields


def europe(*records):
    return {"hitCount": len(records), "resultList": {"result": list(records)}}


def jats(body):
    return f"<article><front><article-meta/></front><body>{body}</body></article>"


def protein(accession, gene, function, species="Homo sapiens", common="Human"):
    return {
        "primaryAccession": accession,
        "proteinDescription": {"recommendedName": {"fullName": {"value": f"Protein {gene}"}}},
        "genes": [{"geneName": {"value": gene}}],
        "organism": {"scientificName": species, "commonName": common},
        "comments": [{"commentType": "FUNCTION", "texts": [{"value": function}]}],
    }


def trial(nct, title, summary, **sections):
    protocol = {
        "identificationModule": {"nctId": nct, "briefTitle": title},
        "descriptionModule": {"briefSummary": summary},
        "designModule": {"designInfo": {"allocation": "RANDOMIZED"}},
    }
    return {"protocolSection": protocol} | sections


NO_HITS = {
    ESEARCH: esearch(),
    EFETCH: article_set(),
    EUROPE: europe(),
    UNIPROT: {"results": []},
    TRIALS: {"studies": []},
    ARXIV: '<feed xmlns="http://www.w3.org/2005/Atom"/>',
    TAVILY: {"results": []},
    JINA: {"data": []},
}


class Services:
    """Every source finds nothing until a test says otherwise."""

    def __init__(self):
        self.requests = []
        self._replies = {path: [reply] for path, reply in NO_HITS.items()}
        self._stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def on(self, path, *replies):
        """Replies are given in turn, and the last for ever. Each is a body, a Response or a function."""
        self._replies[path] = list(replies)

    def pubmed_has(self, articles):
        self.on(ESEARCH, esearch(*articles))
        self.on(
            EFETCH, lambda asked: article_set(*(articles[int(id_)] for id_ in asked.params["id"].split(",")))
        )

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def source_settings(self, **overrides):
        """Every source points here, so that no test can reach a real one."""
        return {
            name: {"base_url": f"{self.url}/{name}/", "requests_per_second": 1000, "retries": 0}
            | overrides.get(name, {})
            for name in NAMES
        } | {name: value for name, value in overrides.items() if name not in NAMES}

    def stop(self):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        self.requests.append(request)
        replies = self._replies.get(request.path, [Response(status=404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Response) else Response(reply)
        self._stopped.wait(reply.delay)
        body = json.dumps(reply.body) if isinstance(reply.body, dict) else reply.body
        return reply, body.encode() if isinstance(body, str) else body

    def _handler(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                params = dict(parse_qsl(url.query, keep_blank_values=True))
                reply, body = answer(
                    Request(url.path, params, self.headers, json.loads(sent or "null"), time.monotonic())
                )
                with contextlib.suppress(ConnectionError):
                    self.send_response(reply.status)
                    for name, value in ({"Content-Length": len(body)} | reply.headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        return Handler
