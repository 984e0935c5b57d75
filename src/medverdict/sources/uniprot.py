"""UniProt's reviewed entries: what a protein does, and the diseases that it is involved in."""

import json
import re
from collections.abc import Iterator
from typing import Any

from medverdict.domain.documents import Document
from medverdict.sources.base import Hits, Query, SourceKind
from medverdict.sources.context import SourceContext
from medverdict.sources.syntax import plain_term, quoted
from medverdict.text.sentences import split_sentences
from medverdict.text.terms import word_set

_FIELDS = (
    "accession,protein_name,gene_names,organism_name,cc_function,cc_disease,cc_subcellular_location,"
    "cc_subunit,cc_tissue_specificity,cc_catalytic_activity"
)
_MOST_ENTRIES = 5
_MOST_NAMES = 2
_PROTEIN_TALK = re.compile(
    r"\b(?:proteins?|genes?|enzymes?|receptors?|encod\w+|binds?|binding|phosphorylat\w+|cataly[sz]\w+"
    r"|transcription\w*|mutations?|locali[sz]\w+|express(?:ed|ion)|subunits?|interacts?|ligands?"
    r"|(?:kin|lig|prote|phosphat|transfer|polymer|synth|helic|nucle|gtp)ases?|transport(?:s|ers?)|cleaves?"
    r"|signal+(?:s|ing)|regulat\w+|activat\w+|suppressor|oncogene|involved|functions?|repairs?)\b",
    re.IGNORECASE,
)
_SYMBOL = re.compile(r"[A-Za-z]+-?(?:\d+[A-Za-z]?\d*|[α-ω])|[A-Za-z]*[A-Z][a-z]*[A-Z][A-Za-z]*")
_PROTEIN_WORD = re.compile(
    r"[a-z]{3,}ase|\w*(?:globin|ulin|ctin|osin|ptin|xin|phin|rin|bumin|nin|lin|poietin|kin|agen|tin)",
    re.IGNORECASE,
)
_NO_PROTEINS = word_set("""
    dna rna mrna microrna atp hiv hiv-1 hpv aids covid-19 sars-cov-2 bmi mri adhd copd ptsd nsaids us usa uk
    who disease release increase decrease purchase kinase protease ligase aspirin warfarin heparin statin
    toxin melatonin serotonin creatinine omega-3 b12 d3
""")
_REFERENCES = re.compile(r"\s*\((?:PubMed:[^()]*|Ref\.[^()]*)\)")


class UniProt:
    name = "uniprot"
    kind: SourceKind = "database"

    def __init__(self, context: SourceContext) -> None:
        self._service = context.service("UniProt", "https://rest.uniprot.org/", per_second=5)

    def can_answer(self, query: Query) -> bool:
        return bool(_PROTEIN_TALK.search(query.text) and _protein_names(query))

    async def search(self, query: Query) -> Hits:
        # A name, never the claim. No species is asked for: another's entry is shown as what it is.
        names = _protein_names(query) or [concept[0] for concept in query.concepts[:1]]
        terms = [quoted(term) for name in names if (term := plain_term(name))]
        if not terms:
            return Hits([], "")
        text = f"({' OR '.join(f'gene:{term} OR protein_name:{term}' for term in terms)}) AND reviewed:true"
        params = {
            "query": text,
            "format": "json",
            "fields": _FIELDS,
            "size": str(min(query.limit, _MOST_ENTRIES)),
        }
        # A mirror's address may end at the host, or at the database.
        path = "search" if self._service.base_url.rstrip("/").endswith("/uniprotkb") else "uniprotkb/search"
        reply = await self._service.request(path, _read_search, params=params)
        return Hits(reply.value, text, cached=reply.cached)


def _protein_names(query: Query) -> list[str]:
    names = [concept[0] for concept in query.concepts if concept[0].lower() not in _NO_PROTEINS]
    symbols = [name for name in names if _SYMBOL.fullmatch(name)]
    return (symbols or [name for name in names if _PROTEIN_WORD.fullmatch(name)])[:_MOST_NAMES]


def _read_search(content: bytes) -> list[Document]:
    entries = [
        entry for entry in json.loads(content)["results"] if "unreviewed" not in entry.get("entryType", "")
    ]
    return [document for document in map(_read_entry, entries) if document.text]


def _read_entry(entry: dict[str, Any]) -> Document:
    accession, description = entry["primaryAccession"], entry.get("proteinDescription", {})
    named = description.get("recommendedName") or (description.get("submissionNames") or [{}])[0]
    protein = named.get("fullName", {}).get("value", accession)
    genes = [gene["geneName"]["value"] for gene in entry.get("genes", []) if "geneName" in gene]
    organism = entry.get("organism", {})
    species = organism.get("scientificName")
    of_species = ", ".join(filter(None, (organism.get("commonName"), species)))
    subject = f"{protein} ({'; '.join(filter(None, (', '.join(genes[:3]), of_species)))})".removesuffix(" ()")
    # UniProt's sentences have no subject, so each is given the protein and species, and can be quoted alone.
    lines = [
        f"{subject}: {sentence.text.rstrip('.')}."
        for comment in entry.get("comments", [])
        for statement in _statements(comment)
        for sentence in split_sentences(_REFERENCES.sub("", statement))
    ]
    return Document(
        id=f"uniprot:{accession}",
        text="\n".join(lines),
        title=subject,
        url=f"https://www.uniprot.org/uniprotkb/{accession}/entry",
        journal="UniProtKB/Swiss-Prot",
        design="database",
        species=species,
    )


def _statements(comment: dict[str, Any]) -> Iterator[str]:
    if disease := comment.get("disease"):
        yield f"Involved in {disease.get('diseaseId', 'a disease')}. {disease.get('description', '')}"
    if reaction := comment.get("reaction", {}).get("name"):
        yield f"Catalyzes the reaction {reaction}"
    if places := [place["location"]["value"] for place in comment.get("subcellularLocations", [])]:
        yield f"Located in: {'; '.join(places)}"
    note = comment.get("note")
    for text in comment.get("texts", []) + (note.get("texts", []) if isinstance(note, dict) else []):
        yield text["value"]
