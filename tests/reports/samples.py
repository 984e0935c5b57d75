"""Made-up results that hold one of everything, for the reports and the page."""

from datetime import UTC, datetime

from medverdict.domain.articles import ArticleClaim, ArticleResult, Skipped
from medverdict.domain.documents import DocumentInfo
from medverdict.domain.errors import ErrorInfo
from medverdict.domain.results import (
    Citation,
    DecidingWord,
    Evidence,
    Exclusion,
    Finding,
    Provenance,
    Result,
    Search,
    SubClaimResult,
    Verdict,
)
from medverdict.domain.reviews import Review
from medverdict.domain.run_requests import ArticleOptions
from medverdict.domain.scoring import scored

CHECKED = datetime(2026, 3, 4, 9, 30, tzinfo=UTC)
OUTAGE = ErrorInfo(code="source_unavailable", message="Europe PMC answered 503 four times.")
SYMBOLS = "Velotrin 50 μg lowered TNF-α by −12% (P ≤ 0.01; 10⁶ cells/mL at 37 °C)."
# Each of the first two characters is two UTF-16 units, so an offset taken for one lands in the wrong place.
ASTRAL = f"😀𝛼 We randomised 812 adults. {SYMBOLS} Follow-up lasted a year."
REVIEW = Review(
    label="not_enough_information",
    note="The trial was funded by the maker.\nAsk for the protocol.",
    reviewer="Desk 2",
    timestamp=CHECKED,
)
PROVENANCE = Provenance(version="1.2.3", models={"judge": "a/judge"}, settings_hash="abc123", seconds=2.5)


def quote(document, stance, text, passage=None, **fields):
    passage = passage or f"We studied adults in twelve hospitals. {text} Few people withdrew."
    start = passage.index(text)
    span = {"start": start, "end": start + len(text), "quote": text}
    return Evidence(document=document, passage=passage, stance=stance, probability=0.9, **span, **fields)


def study(title, design, site, number, **fields):
    known = {"year": 2014 + number, "journal": "Journal of Examples", "url": f"{site}/paper/{number}"}
    return DocumentInfo(title=title, design=design, **known | fields)


def documents(site):
    names = ["Smith JA", "van der Berg K", "The VELO Group"]
    return {
        "pmid:1": study("Velotrin and TNF-α: a trial", "randomized_trial", site, 1, pmid="1", authors=names),
        "pmid:2": study("Velotrin in a cohort", "observational", site, 2, flags=["preprint"]),
        "pmid:3": study("Velotrin in mice", "preclinical", site, 3, species="Mus musculus"),
        "pmid:4": study("Velotrin cures everything", "randomized_trial", site, 4, flags=["retracted"]),
        "pmid:5": study(
            "Cough with velotrin", "systematic_review", site, 5, doi="10.1000/5", flags=["erratum"]
        ),
        "pmid:6": study("The history of velotrin", "narrative_review", site, 6),
    }


def compound(site="http://127.0.0.1:9"):
    """Refuted and partial: a supported part, a denied one that is true, one that failed, and an opinion."""
    mice = Finding(kind="species", message="It was done in mice, and the claim is about people.")
    start = ASTRAL.index("lowered")
    lowers = SubClaimResult(
        id="s1",
        text="Velotrin lowers TNF-α.",
        verdict=Verdict(
            label="supported",
            confidence=0.82,
            certainty="moderate",
            explanation="Supported by a randomised trial. It outweighs an observational study.",
        ),
        evidence=[
            quote("pmid:1", "supports", SYMBOLS, ASTRAL, section="Results"),
            quote("pmid:2", "refutes", "TNF-α did not differ between users and non-users."),
            quote("pmid:3", "neutral", "Velotrin lowered TNF-α in mice.", findings=[mice]),
        ],
        deciding_words=[DecidingWord(text="lowered", start=start, end=start + 7, evidence_index=0, drop=0.6)],
        excluded=[Exclusion(document="pmid:4", reason="retracted")],
        cited=[Citation(reference="pmid:1", status="found", document="pmid:1", stance="supports")],
        retrieved=["pmid:1", "pmid:2", "pmid:3", "pmid:6"],
        searches=[Search(source="pubmed", query="velotrin AND tnf", status="ok", hits=12)],
    )
    coughs = SubClaimResult(
        id="s2",
        text="Velotrin causes cough.",
        verdict=Verdict(label="supported", confidence=0.93, explanation="Supported by a systematic review."),
        evidence=[quote("pmid:5", "supports", "Cough was twice as common with velotrin.")],
        searches=[Search(source="pubmed", query="cough", status="ok", hits=3, dropped_terms=["velotrin"])],
    )
    opinion = SubClaimResult(
        id="s4", text="Velotrin tastes great.", kind="non_verifiable", note="An opinion."
    )
    verdict = Verdict(
        label="refuted",
        confidence=0.999,
        certainty="moderate",
        certainty_reasons=["A systematic review", "Its authors rate the evidence low"],
        explanation='Refuted. "Velotrin causes cough", which the claim denies: supported by a review.',
    )
    return Result(
        id="run1",
        status="partial",
        error=OUTAGE,
        claim="Velotrin lowers TNF-α or prevents gout, does not cause cough, and tastes great.",
        verdict=verdict,
        logic={"and": [{"or": ["s1", "s3"]}, {"not": "s2"}]},
        subclaims=[lowers, coughs, _failed_part("s3", "Velotrin prevents gout."), opinion],
        documents=documents(site),
        provenance=PROVENANCE,
    )


def simple(claim, label, site="http://127.0.0.1:9"):
    stance = {"supported": "supports", "refuted": "refutes"}.get(label)
    why = f"{label.capitalize()} by a randomised trial." if stance else "No usable study was found."
    verdict = Verdict(label=label, confidence=0.8, explanation=why, reason=None if stance else "no_evidence")
    evidence = [quote("pmid:1", stance, f"What the trial found on: {claim}")] if stance else []
    part = SubClaimResult(id="s1", text=claim, verdict=verdict, evidence=evidence)
    fields = {"subclaims": [part], "documents": documents(site), "provenance": PROVENANCE}
    return Result(id="run1", status="completed", claim=claim, verdict=verdict, logic="s1", **fields)


def failed(claim="Velotrin prevents gout."):
    parts = [_failed_part("s1", claim)]
    return Result(id="run1", status="failed", error=OUTAGE, claim=claim, logic="s1", subclaims=parts)


def article(site="http://127.0.0.1:9"):
    """Two claims share a sentence, and one occurs twice."""
    both, gout, sleep = "Velotrin lowers TNF-α and cures colds.", "It prevents gout.", "It helps sleep."
    text = f"# Velotrin 😀𝛼\n\nHello 👋🏽! {both} {gout}\n\n{sleep} It was invented in Paris. {sleep}"

    def place(words, after=0):
        start = text.index(words, after)
        return {"start": start, "end": start + len(words)}

    def claim(result, *places, **fields):
        return ArticleClaim(**dict(result), **places[0], occurrences=places, **fields)

    def skipped(words, reason):
        return Skipped(text=words, reason=reason, **place(words))

    twice = place(sleep), place(sleep, text.index("Paris"))
    claims = [
        claim(simple("Velotrin lowers TNF-α.", "supported", site), place(both)),
        claim(simple("Velotrin cures colds.", "refuted", site), place(both), severity="medium"),
        claim(failed(), place(gout)),
        claim(simple("Velotrin helps sleep.", "not_enough_information", site), *twice),
    ]
    left = [skipped("Hello 👋🏽!", "greeting"), skipped("It was invented in Paris.", "out_of_domain")]
    fields = {"text": text, "claims": claims, "skipped": left, "provenance": PROVENANCE}
    result = ArticleResult(id="run1", status="partial", error=OUTAGE, title="About velotrin", **fields)
    return scored(result, ArticleOptions(fail_on="refuted"))


def _failed_part(id_, text):
    search = Search(source="europepmc", query="velotrin AND gout", status="failed", error=OUTAGE)
    return SubClaimResult(id=id_, text=text, error=OUTAGE, searches=[search])
