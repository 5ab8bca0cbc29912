"""The sentences and pictures that the learning tasks give the report."""

import io

import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from annealbench.tasks.feature_selection import FeatureSelection
from annealbench.tasks.qboost import QBoost
from annealbench.tasks.rbm import BoltzmannMachine
from annealbench.tasks.shared.comparison import Difference


def test_the_interval_is_students_and_widens_for_overlapping_splits():
    values = pd.Series([1.0, 2, 2, 4])
    expected = ttest_1samp(values, 0).confidence_interval()
    assert Difference.of(values)[1:3] == pytest.approx(tuple(expected))
    assert Difference.of(values).verdict("a", "b") == "a is better"
    assert Difference.of(-values).verdict("a", "b") == "b is better"
    assert "cannot tell" in Difference.of(values, overlap=0.5).verdict("a", "b")
    assert "cannot tell" in Difference.of(values[:1]).verdict("a", "b")


def rows(**columns):
    shared = {"family": "f", "instance": list("abc"), "setting": "s", "timing": "measured"}
    sizes = {"task.seed": [0, 1, 2], "distance": 0.0, "train_rows": 2, "test_rows": 1}
    return pd.DataFrame(shared | sizes | {"formulation": "qubo", "feasible": True} | columns)


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ([0.95, 0.951, 0.949], "QBoost is better"),
        ([0.85, 0.851, 0.849], "AdaBoost is better"),
        ([0.95, 0.85, 0.91], "the data cannot tell"),
    ],
)
def test_the_qboost_verdict_follows_the_rows(ours, verdict):
    rivals = {"adaboost_accuracy": 0.9, "short_adaboost_accuracy": 0.9, "task.learners": 9}
    table = rows(test_accuracy=ours, learners_kept=3, timing="modelled", **rivals)
    assert f"s (emulated), {verdict}" in QBoost.findings(table)[0]


def test_rbm_runs_are_paired_by_seed():
    shared = {"task.steps": 5, "task.beta": 1, "task.cd_sweeps": 1, "task.cd_chains": 9}
    shared |= {"task.cd_persistent": False}
    contrastive = rows(formulation="native", setting="cd", likelihood_gap=[1, 5, 9], **shared)
    emulated = rows(timing="modelled", likelihood_gap=[2, 6.1, 9.9], **shared)
    answer = BoltzmannMachine.findings(pd.concat([contrastive, emulated], ignore_index=True))[-1]
    assert "s (emulated)" in answer
    assert "contrastive divergence is better: -1.00 nats (95% interval -1.25 to -0.75)" in answer
    assert "cannot tell" in BoltzmannMachine.findings(emulated)[-1]


def test_selection_counts_the_instances_where_greedy_falls_short():
    table = rows(
        selected="x, y",
        objective=[2, 1, 1],
        greedy_information=1,
        status="feasible",
        fresh_rows=True,
    ).assign(test_accuracy=[0.9, 0.8, 0.8], greedy_accuracy=0.8)
    (sentence,) = FeatureSelection.findings(table)
    assert "than greedy selection in 1." in sentence
    assert "+3.33 points of test accuracy" in sentence
    assert "cannot tell" in sentence


@pytest.mark.parametrize(
    "task", [QBoost(learners=4), FeatureSelection(), BoltzmannMachine(side=2, steps=5)]
)
def test_pictures_draw(task):
    figures = task.pictures(task.solve_classically(0))
    assert len(figures) >= 2
    for figure in figures.values():
        figure.savefig(io.BytesIO(), format="svg")
        assert all(axes.has_data() for axes in figure.axes)
