"""How often the search plan fetches a gold abstract from a service that ANDs its terms.

    python benchmarks/query_recall.py PATH/TO/scifact

A stand-in for PubMed's E-utilities serves SciFact's corpus on loopback, and the real search graph and
PubMed connector ask it about the train claims that have evidence. No model is loaded.
"""

import argparse
import asyncio
import json
import math
import re
import statistics
import tempfile
import threading
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

from medverdict.agents.retrieval.search import build_search_graph
from medverdict.domain.claims import SubClaim
from medverdict.domain.requests import Options
from medverdict.settings import Settings
from medverdict.sources.registry import open_sources
from medverdict.text.terms import STOPWORDS, words

OTHER_SOURCES = ("europepmc", "uniprot", "clinicaltrials", "arxiv", "tavily", "jina")


def index_terms(text):
    """Words with only a plural "s" removed. PubMed's mapping to MeSH would find more."""
    return [
        word.removesuffix("s") if len(word) > 3 else word for word in words(text) if word not in STOPWORDS
    ]


class StandIn:
    """Boolean search as PubMed's: implicit AND, left to right, unknown words dropped, BM25 order."""

    def __init__(self, corpus):
        self.papers = {str(paper["doc_id"]): paper for paper in corpus}
        self.postings = defaultdict(dict)
        self.lengths = {}
        for pmid, paper in self.papers.items():
            terms = index_terms(" ".join([paper["title"], *paper["abstract"]]))
            self.lengths[pmid] = len(terms)
            for term, count in Counter(terms).items():
                self.postings[term][pmid] = count
        self.mean_length = statistics.mean(self.lengths.values())
        self.reviews = {
            pmid
            for pmid, paper in self.papers.items()
            if re.search("systematic review|meta-analysis|guideline", paper["title"], re.IGNORECASE)
        }

    def search(self, term, limit):
        used, dropped = set(), []
        found = self._evaluate(iter(re.findall(r"[()]|[^\s()]+", term)), used, dropped) or set()
        return sorted(found, key=lambda pmid: (-self._score(pmid, used), pmid))[:limit], dropped

    def _evaluate(self, tokens, used, dropped):
        result, operator = None, "AND"
        for token in tokens:
            if token == ")":
                break
            if token in ("AND", "OR"):
                operator = token
                continue
            operand = (
                self._evaluate(tokens, used, dropped) if token == "(" else self._match(token, used, dropped)
            )
            if operand is not None:
                result = (
                    operand if result is None else result | operand if operator == "OR" else result & operand
                )
            operator = "AND"
        return result

    def _match(self, token, used, dropped):
        if token.endswith("]"):
            return self.reviews
        terms = index_terms(token)
        if not terms or any(term not in self.postings for term in terms):
            dropped.append(token)
            return None
        used.update(terms)
        return set.intersection(*(set(self.postings[term]) for term in terms))

    def _score(self, pmid, terms):
        norm = 1.2 * (0.25 + 0.75 * self.lengths[pmid] / self.mean_length)
        return sum(
            math.log(1 + len(self.papers) / len(self.postings[term])) * count / (count + norm)
            for term in sorted(terms)
            if (count := self.postings[term].get(pmid))
        )

    def articles(self, pmids):
        records = "".join(
            f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
            f"<ArticleTitle>{escape(self.papers[pmid]['title'])}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(' '.join(self.papers[pmid]['abstract']))}</AbstractText>"
            "</Abstract></Article></MedlineCitation></PubmedArticle>"
            for pmid in pmids
        )
        return f"<PubmedArticleSet>{records}</PubmedArticleSet>"


def serve(stand_in):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            params = dict(parse_qsl(urlsplit(self.path).query))
            if "term" in params:
                pmids, dropped = stand_in.search(params["term"], int(params["retmax"]))
                body = json.dumps(
                    {"esearchresult": {"idlist": pmids, "errorlist": {"phrasesnotfound": dropped}}}
                )
            else:
                body = stand_in.articles(params["id"].split(","))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


async def measure(claims, port, retrieval):
    with tempfile.TemporaryDirectory() as home:
        sources = {name: {"enabled": False} for name in OTHER_SOURCES}
        sources["pubmed"] = {"base_url": f"http://127.0.0.1:{port}/", "requests_per_second": 10_000}
        settings = Settings(home=home, sources=sources | {"cache": {"hours": 0}}, retrieval=retrieval)
        opened = open_sources(settings, None)
        graph = build_search_graph([s for s in opened.sources if s.name == "pubmed"], settings.retrieval)
        rows = []
        for claim in claims:
            found = await graph.ainvoke(
                {"subclaim": SubClaim(id="s1", text=claim["claim"]), "options": Options()}
            )
            if found["outage"]:
                raise SystemExit(found["outage"].message)
            hit = any(document.pmid in claim["evidence"] for document in found["documents"])
            rows.append((hit, len(found["searches"]), len(found["documents"])))
        await opened.aclose()
    return [statistics.mean(column) for column in zip(*rows, strict=True)]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scifact", type=Path, help="the folder with corpus.jsonl and claims_train.jsonl")
    parser.add_argument("--limit", type=int, help="use only the first claims")
    arguments = parser.parse_args()
    stand_in = StandIn(read_lines(arguments.scifact / "corpus.jsonl"))
    claims = [claim for claim in read_lines(arguments.scifact / "claims_train.jsonl") if claim["evidence"]]
    claims = claims[: arguments.limit]
    server = serve(stand_in)
    print(f"{len(claims)} claims, {len(stand_in.papers)} abstracts")
    whole = statistics.mean(
        bool(set(stand_in.search(" ".join(words(claim["claim"])), 20)[0]) & set(claim["evidence"]))
        for claim in claims
    )
    print(f"{'the whole claim as one query':<36} gold fetched {whole:.1%}")
    for name, retrieval in (
        ("the strictest query alone", {"dynamic_coins": 0, "max_loosening_steps": 0}),
        # With every source on, PubMed's share of the dynamic coins can be as small as this.
        ("one coin, then loosening", {"dynamic_coins": 0}),
        ("the default budget", {}),
    ):
        recall, queries, documents = asyncio.run(measure(claims, server.server_port, retrieval))
        print(
            f"{name:<36} gold fetched {recall:.1%}, {queries:.1f} queries, {documents:.1f} documents a claim"
        )
    server.shutdown()


if __name__ == "__main__":
    main()
