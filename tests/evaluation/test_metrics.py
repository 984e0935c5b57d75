import random
from statistics import fmean

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from medverdict.evaluation.datasets import GoldDocument
from medverdict.evaluation.metrics import calibration, ranking, scifact
from medverdict.evaluation.metrics.bootstrap import estimate, paired_difference
from medverdict.evaluation.metrics.classification import accuracy, macro_scores
from medverdict.evaluation.metrics.scifact import Reading


@pytest.mark.parametrize("labels", ["sr", "srn"])
@pytest.mark.parametrize("guesses", ["srnf", "s"])
def test_macro_scores_match_scikit_learn(labels, guesses):
    draw = random.Random(1)
    gold, predicted = draw.choices(labels, k=80), draw.choices(guesses, k=80)
    pairs = list(zip(gold, predicted, strict=True))
    wanted = reference.precision_recall_fscore_support(
        gold, predicted, labels=list(labels), average="macro", zero_division=0
    )
    assert macro_scores(pairs, list(labels)) == approx(wanted[:3])
    assert accuracy(pairs) == approx(reference.accuracy_score(gold, predicted))


def test_reliability_matches_scikit_learn():
    draw = random.Random(2)
    answers = [(chance, draw.random() < chance) for chance in [0, 1, *(draw.random() for _ in range(200))]]
    accuracies, confidences = calibration_curve([a[1] for a in answers], [a[0] for a in answers], n_bins=10)
    bins = calibration.reliability(answers)
    assert [b.accuracy for b in bins] == approx(list(accuracies))
    assert [b.confidence for b in bins] == approx(list(confidences))


def test_calibration_error_weighs_bins_by_size():
    answers = [(0.95, True), (0.95, True), (0.95, False), (0.7, True)]
    assert calibration.calibration_error(answers) == approx(0.75 * (0.95 - 2 / 3) + 0.25 * 0.3)
    assert [b.size for b in calibration.reliability([(0.7, True), (0.65, True), (0.71, True)])] == [2, 1]


def test_the_confident_half_rounds_up():
    answers = [(0.2, True), (0.9, True), (0.8, False), (0.7, True), (0.1, False)]
    assert calibration.confident_half_accuracy(answers) == approx(2 / 3)
    assert calibration.confident_half_accuracy(answers[:4]) == 0.5


def test_equal_confidence_earns_nothing_from_the_order_of_ties():
    assert calibration.accuracy_by_coverage([(0.5, True), (0.5, False)] * 2) == [0.5] * 4


@pytest.mark.parametrize("relevant_count", [1, 4, 15])
def test_ndcg_matches_scikit_learn(relevant_count):
    ranked = [str(number) for number in range(20)]
    relevant = {"2", *random.Random(3).sample(ranked, relevant_count - 1)}
    wanted = reference.ndcg_score([[id_ in relevant for id_ in ranked]], [list(range(20, 0, -1))], k=10)
    assert ranking.ndcg(ranked, relevant, 10) == approx(wanted)


def test_recall_stops_at_its_depth():
    assert ranking.recall(["x", "a", "y", "b"], {"a", "b", "c"}, 3) == approx(1 / 3)
    assert ranking.recall([], {"a"}, 3) == ranking.ndcg([], {"a"}, 10) == 0


def test_the_interval_of_a_share_is_near_the_normal_one():
    found = estimate([1] * 280 + [0] * 120, fmean)
    margin = 1.96 * np.sqrt(0.7 * 0.3 / 400)
    assert found == approx((0.7, 0.7 - margin, 0.7 + margin), abs=0.008)
    assert found == estimate([1] * 280 + [0] * 120, fmean)


def test_pairing_finds_a_gain_that_separate_intervals_hide():
    before, after = [1] * 50 + [0] * 50, [1] * 58 + [0] * 42
    difference, p_value = paired_difference(before, after, fmean)
    assert estimate(before, fmean).high > estimate(after, fmean).low
    assert difference.value == approx(0.08)
    assert difference.low > 0
    assert p_value < 0.01
    assert paired_difference(before, before, fmean) == ((0, 0, 0), 1)


GOLD = [GoldDocument("1", "supported", [[0, 1], [11]]), GoldDocument("2", "supported", [[4]])]


@pytest.mark.parametrize(
    ("readings", "correct"),
    [
        ({"1": Reading("supported", [1, 11, 13]), "3": Reading("refuted", [18])}, (1, 1, 1, 1)),
        ({"1": Reading("supported", [1])}, (1, 0, 0, 0)),  # half a rationale
        ({"1": Reading("supported", [5, 6, 7, 11])}, (1, 0, 1, 1)),  # only the first three rationalize
        ({"1": Reading("refuted", [0, 1])}, (0, 0, 2, 0)),
        ({}, (0, 0, 0, 0)),
    ],
)
def test_scifact_counts(readings, correct):
    counts = scifact.claim_counts(GOLD, readings)
    assert tuple(found.correct for found in counts.values()) == correct
    assert counts["abstract_label_only"][1:] == (len(readings), 2)
    assert counts["sentence_label"][1:] == (sum(len(r.sentences) for r in readings.values()), 4)


def test_scifact_scores_pool_all_claims():
    assert scifact.pooled([scifact.Counts(1, 4, 4), scifact.Counts(1, 1, 0)]) == approx((0.4, 0.5, 4 / 9))
