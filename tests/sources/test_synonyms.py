from collections import Counter

import pytest

from medverdict.text.synonyms import _key, _rows, concepts


def surfaces(text):
    return [concept[0] for concept in concepts(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aspirin doesn't significantly reduce the risk of heart attacks.", ["Aspirin", "heart attacks"]),
        ("Taking 50 mg of zinc lowers high blood pressure by 12%.", ["zinc", "high blood pressure"]),
        ("Vitamin A boosts T cells in type 2 diabetes.", ["Vitamin A", "T cells", "type 2 diabetes"]),
        (
            "Statin-induced pain is linked to IL-6 and APC p.E1317Q.",
            ["Statin", "pain", "IL-6", "APC", "p.E1317Q"],
        ),
        ("Lead in paint leads to anemia.", ["Lead", "paint", "anemia"]),
        ("It affects the heart, attacks stop.", ["heart", "attacks"]),
        ("Stimulants stimulate relatives.", ["Stimulants", "relatives"]),
        ("5G and 5g of eye drops harm working memory.", ["5G", "eye drops", "working memory"]),
        ("Flu is influenza.", ["Flu"]),
        ("It does not help!", []),
    ],
)
def test_concepts_are_topics_without_direction(text, expected):
    assert surfaces(text) == expected


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("tooth decay", "dental caries"),
        ("covid", "SARS-CoV-2"),
        ("deaths", "mortality"),
        ("Tylenol", "paracetamol"),
        ("MS", "multiple sclerosis"),
        ("anaemia", "anemia"),
        ("tumors", "tumours"),
        ("haemorrhage", "bleeding"),
        ("Alzheimer’s", "Alzheimer's disease"),
        ("β-blockers", "beta-blockade"),
        ("colds", "common cold"),
        ("ptsd", "post-traumatic stress disorder"),
    ],
)
def test_equivalents(name, other):
    (concept,) = concepts(name)
    assert concept[0] == name and other in concept


@pytest.mark.parametrize("word", ["aids", "pet", "cold", "cavity", "ms", "pile"])
def test_an_ordinary_word_is_not_taken_for_a_medical_name(word):
    assert concepts(word) == [(word,)]


def test_no_name_is_in_two_groups():
    counts = Counter(key for names in _rows("synonyms.txt") for key in set(map(_key, names)))
    assert [key for key, count in counts.items() if count > 1] == []
