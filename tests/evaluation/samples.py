"""Small data sets in the publishers' formats. The drugs are invented."""

import json

CORPUS = [
    (1, "Velotrin and blood pressure", "Velotrin lowered blood pressure compared with placebo."),
    (2, "Dexorin and migraine", "Dexorin did not reduce migraine attacks compared with placebo."),
    (3, "Owls of the north", "Snowy owls nest on the open tundra."),
]
OPENING = "We randomly assigned 900 adults to two groups."


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def scifact_claim(id_, claim, cited, label=None):
    evidence = {str(cited[0]): [{"sentences": [1], "label": label}]} if label else {}
    return {"id": id_, "claim": claim, "evidence": evidence, "cited_doc_ids": cited}


def write_scifact(folder):
    folder.mkdir()
    abstracts = [{"doc_id": id_, "title": title, "abstract": [OPENING, text]} for id_, title, text in CORPUS]
    write_lines(folder / "corpus.jsonl", abstracts)
    write_lines(folder / "claims_train.jsonl", [scifact_claim(9, "Velotrin is cheap.", [1])])
    dev = [
        scifact_claim(1, "Velotrin lowers blood pressure.", [1], "SUPPORT"),
        scifact_claim(2, "Dexorin reduces migraine attacks.", [2], "CONTRADICT"),
        scifact_claim(3, "Quenzamab cures asthma.", [3]),
    ]
    write_lines(folder / "claims_dev.jsonl", dev)
    return folder
