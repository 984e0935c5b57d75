import pytest

from medverdict.domain.designs import classify_study
from medverdict.domain.documents import Document


@pytest.mark.parametrize(
    ("fields", "design"),
    [
        ({"publication_types": ["Review", "Meta-Analysis"]}, "systematic_review"),
        ({"publication_types": ["Clinical Trial Protocol", "Randomized Controlled Trial"]}, "protocol"),
        ({"publication_types": ["Practice Guideline"]}, "guideline"),
        ({"publication_types": ["review-article"]}, "narrative_review"),
        ({"publication_types": ["Randomized Controlled Trial"], "mesh": ["Animals", "Dogs"]}, "preclinical"),
        ({"mesh": ["Humans", "Cohort Studies"]}, "observational"),
        ({"text": "We randomly assigned 200 adults to tea or water."}, "randomized_trial"),
        ({"text": "Mice were randomized to tea or water."}, "preclinical"),
        ({"text": "Tea helps mice. We randomised 200 healthy adults."}, "randomized_trial"),
        ({"text": "In this cohort, tea helped. Randomised trials are needed."}, "observational"),
        ({"text": "We report a case of a rash after tea."}, "case_report"),
        ({"text": "Tea helped."}, "unknown"),
    ],
)
def test_design_comes_from_types_then_mesh_then_text(fields, design):
    assert classify_study(Document(**{"id": "1", "text": "", **fields})).design == design


def test_a_review_of_cohorts_is_observational():
    found = classify_study(Document(id="1", text="We pooled nine cohorts of 1.2 million children."))
    assert (found.design, found.observational, found.participants) == ("systematic_review", True, 1_200_000)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Two hundred and nineteen children were seen. 6 patients died.", 219),
        ("Thirty-six patients entered. It recurred in 3 patients in the flap group.", 36),
        ("One thousand two hundred women took part.", 1200),
        ("We enrolled 102\u2009513 adults.", 102_513),
        ("Of 900 screened, 410 were randomised.", 410),
        ("Over 12 months in children, tea helped.", None),
        ("Rates were 40 per 100,000 people.", None),
        ("Tea helped type 2 diabetic patients.", None),
        ("Patients got tea (n = 150) or water (n = 148). Only 4 patients refused.", 298),
    ],
)
def test_participants_are_the_studys_size_and_no_other_number(text, count):
    assert classify_study(Document(id="1", text=text)).participants == count
