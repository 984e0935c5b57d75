import pytest

from medverdict.models.cross_encoders import NliJudge
from medverdict.models.runtime import ModelSpec
from medverdict.models.two_labels import from_both_sides
from medverdict.text.negation import negate

# The smallest of the family of deberta-v3-large-zeroshot-v1.1-all-33.
TWO_LABELS = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"


@pytest.mark.parametrize(
    ("statement", "opposite"),
    [
        ("Metformin lowers blood sugar.", "Metformin does not lower blood sugar."),
        ("Vaccines cause autism.", "Vaccines do not cause autism."),
        ("In mice, aspirin reduced pain.", "In mice, aspirin did not reduce pain."),
        ("Aspirin is safe.", "Aspirin is not safe."),
        ("Zinc can cure flu.", "Zinc cannot cure flu."),
        ("Zinc has side effects.", "Zinc does not have side effects."),
        ("Smoking has been linked to cancer.", "Smoking has not been linked to cancer."),
    ],
)
def test_negation_works_both_ways(statement, opposite):
    assert (negate(statement), negate(opposite)) == (opposite, statement)


@pytest.mark.parametrize("statement", ["Some drugs cure flu.", "Zinc may cure flu.", "No drug cures flu."])
def test_a_quantifier_is_negated_from_outside(statement):
    assert negate(statement).lower() == f"it is not true that {statement.lower()}"


def test_evidence_that_entails_both_sides_or_neither_is_neutral():
    assert from_both_sides(1, 1) == from_both_sides(0, 0) == (0, 1, 0)


@pytest.mark.models
async def test_a_real_two_label_model_can_refute():
    trials = "Metformin lowered blood sugar.", "Metformin had no effect on blood sugar.", "The sky was blue."
    pairs = [(trial, "Metformin lowers blood sugar.") for trial in trials]
    supporting, refuting, neutral = await NliJudge(ModelSpec(TWO_LABELS, "cpu")).judge(pairs)
    assert min(supporting.supports, refuting.refutes, neutral.neutral) > 0.5
