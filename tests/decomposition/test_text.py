import pytest

from medverdict.domain.errors import BadInputError
from medverdict.text.language import require_english
from medverdict.text.questions import to_statement


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Does aspirin use increase the risk of bleeding?", "Aspirin use increases the risk of bleeding."),
        ("Does exercise help prevent falls?", "Exercise helps prevent falls."),
        ("Do blood pressure drugs cause falls?", "Blood pressure drugs cause falls."),
        ("Did velotrin cut strokes?", "Velotrin cut strokes."),
        ("Does zinc not shorten colds?", "Zinc does not shorten colds."),
        ("Is there any link between salt and stroke?", "There is a link between salt and stroke."),
        ("Is mTOR activated by leucine?", "mTOR is activated by leucine."),
        ("Is lunafen more effective than placebo?", "Lunafen is more effective than placebo."),
        (
            "Are patients with gout at increased risk of stroke?",
            "Patients with gout are at increased risk of stroke.",
        ),
        ("Velotrin: a new cause of cough?", "Velotrin is a new cause of cough."),
        ("In adults, does salt raise blood pressure?", "In adults, salt raises blood pressure."),
        ("Does Salt Intake Affect Stroke Risk?", "Salt intake affects stroke risk."),
        ("Could velotrin\ncause cough?", "Velotrin could cause cough."),
        ("Gout is common. Does diet matter?", "Gout is common. Diet matters."),
    ],
)
def test_a_question_is_restated(question, statement):
    assert to_statement(question) == statement


@pytest.mark.parametrize(
    "text",
    [
        "",
        "?",
        "Salt raises blood pressure",
        "What causes gout?",
        "Do not take aspirin.",
        "IS elements can move.",
    ],
)
def test_anything_else_is_unchanged(text):
    assert to_statement(text) == text


@pytest.mark.parametrize(
    "claim",
    [
        "Aspirin senkt das Risiko für Herzinfarkte.",
        "Rauchen verursacht Krebs",
        "Les vaccins causent l'autisme.",
        "La aspirina reduce el riesgo de infarto.",
        "LAS VACUNAS CAUSAN AUTISMO",
        "Vacinas causam autismo.",
        "Il fumo causa il cancro.",
        "Roken veroorzaakt kanker.",
        "Szczepionki powodują autyzm.",
        "Hút thuốc gây ung thư phổi.",
        "Вакцины вызывают аутизм.",
        "Το κάπνισμα προκαλεί καρκίνο.",
        "COVID-19疫苗导致自闭症",
        "التدخين يسبب السرطان",
    ],
)
def test_other_languages_are_refused(claim):
    with pytest.raises(BadInputError, match="English") as raised:
        require_english(claim)
    assert raised.value.code == "not_english"


@pytest.mark.parametrize(
    "claim",
    [
        "TNF-α ↑ NF-κB",
        "γδ T cells",
        "BRCA1 de novo mutations",
        "Erlotinib gefitinib osimertinib",
        "Sjögren and Ménière patients die young",
        "DES causes cancer",
        "Guillain-Barré, Behçet risk",
        "La protein binds Y RNA",
        "Statins per se do not harm",
        "Ginseng (人参) improves memory",
        "500 µg B12",
    ],
)
def test_terse_english_is_accepted(claim):
    assert require_english(claim) is None
