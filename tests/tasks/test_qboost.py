from itertools import product

import dimod
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import annealbench
from annealbench.formulations import InputError, Samples
from annealbench.tasks.qboost import IteratedQBoost, QBoost
from annealbench.tasks.qboost.learners import Ensemble, Rows, adaboost, vote_of
from annealbench.tasks.qboost.selection import Selection
from annealbench.tasks.qboost.training import Recipe, Training

SA = {"name": "sa", "num_reads": 64}


def noisy_rows(count=200):
    random = np.random.default_rng(0)
    features = random.normal(size=(count, 4))
    return Rows(features, np.where(features.sum(axis=1) + random.normal(size=count) > 0, 1, -1))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 2), st.booleans(), st.floats(0, 4), st.booleans())
def test_each_choice_of_weights_has_its_objective_as_its_lowest_energy(
    seed, bits, l0, penalty, scaled
):
    random, scale, top = np.random.default_rng(seed), 1 / 3 if scaled else 1, 2**bits - 1
    votes, labels = random.choice([-1.0, 1.0], (7, 3)), random.choice([-1, 1], 7)
    selection = Selection(votes, labels, scale, penalty, bits, l0)
    every = dimod.ExactSolver().sample(selection.qubo())
    levels = selection.levels(Samples.of(every))
    for choice in map(np.array, product(range(top + 1), repeat=3)):
        size = np.count_nonzero(choice) if l0 else choice.sum() / top
        expected = ((scale * votes @ choice / top - labels) ** 2).sum() + penalty * size
        assert every.record.energy[(levels == choice).all(axis=1)].min() == pytest.approx(expected)
        assert selection.cost(choice[None])[0] == pytest.approx(expected)
    found = selection.descend()
    neighbours = levels[(levels != found).sum(axis=1) <= 1]
    assert selection.cost(found[None])[0] == pytest.approx(selection.cost(neighbours).min())


def test_the_exact_search_agrees_with_enumeration():
    descent_fell_short = 0
    for seed in range(160):
        random, count = np.random.default_rng(seed), 1 + seed % 12
        votes = random.choice([-1.0, 1.0], (5 + seed, count), p=[0.3, 0.7])
        selection = Selection(votes, np.ones(len(votes)), random.uniform(0.1, 1), seed % 4)
        lowest = dimod.ExactSolver().sample(selection.qubo()).first.energy
        exact, descent = selection.cost(np.array([selection.best(60), selection.descend()]))
        assert exact == pytest.approx(lowest)
        descent_fell_short += descent > lowest + 1e-9
    assert descent_fell_short > 5


@pytest.mark.parametrize(("scale", "kept"), [(1, 1), (1 / 3, 3)])
def test_the_unscaled_vote_drops_learners_that_would_correct_each_other(scale, kept):
    qubo = Selection(1 - 2 * np.eye(6, 3), np.ones(6), scale).qubo()
    assert sum(dimod.ExactSolver().sample(qubo).first.sample.values()) == kept


def test_adaboost_agrees_with_scikit_learns():
    rows = noisy_rows()
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=12).fit(
        rows.features, rows.labels
    )
    ours = adaboost(rows, 12, 1, seed=0)
    assert 2 * ours.weights == pytest.approx(theirs.estimator_weights_)
    assert np.array_equal(ours.predict(rows.features), theirs.predict(rows.features))


def test_an_empty_ensemble_votes_for_the_commoner_class():
    rows = Rows(np.zeros((3, 1)), np.array([-1, -1, 1]))
    assert vote_of([], np.zeros(0), rows, False).predict(rows.features).tolist() == [-1] * 3


def test_the_fitted_threshold_is_the_best_one():
    rows = noisy_rows()
    pool, ones = adaboost(rows, 8, 1, seed=0).learners, np.ones(8)
    best = max(Ensemble(pool, ones, cut).accuracy(rows) for cut in range(-9, 10))
    assert vote_of(pool, ones, rows, True).accuracy(rows) == best


def test_the_default_is_small_and_nearly_as_good_as_adaboost():
    rows = [annealbench.solve(QBoost(seed=seed), SA) for seed in range(3)]
    assert all(0 < row["learners_kept"] <= 17 for row in rows)
    assert all(row["objective"] == pytest.approx(row["energy"]) for row in rows)
    assert np.mean([row["adaboost_accuracy"] - row["test_accuracy"] for row in rows]) < 0.015


def test_the_slides_settings_keep_one_tree():
    row = annealbench.solve(QBoost(scaled=False, regularisation=1, unit_rows=True, test=190), SA)
    assert (row["train_rows"], row["test_rows"], row["learners_kept"]) == (379, 190, 1)


def test_later_rounds_replay_to_the_same_ensemble():
    rows, longest = noisy_rows(), 0
    for seed in range(6):
        training = Training(Recipe(learners=8, regularisation=10), rows, seed)
        best, history = training.iterated(Selection.descend, 5)
        replayed = training.held_out[0].replayed(history)
        assert np.array_equal(replayed.margin(rows.features), best.margin(rows.features))
        longest = max(longest, len(history))
    assert longest > 1


def test_iterating_calls_the_solver_again():
    row = annealbench.solve(IteratedQBoost(learners=10), SA)
    assert row["calls"] == row["rounds_used"] + 1
    assert row["test_accuracy"] > 0.88


def test_a_users_table_with_text_and_gaps(tmp_path):
    path = tmp_path / "pets.csv"
    lines = [
        f"{'cat' if i % 3 else 'dog'};{'purr' if i % 3 else 'bark'};{i or ''}" for i in range(60)
    ]
    path.write_text("\n".join(["Kind;sound;age", *lines]))
    assert annealbench.solve(QBoost(path=path, label="kind", learners=6), SA)["test_accuracy"] == 1
    with pytest.raises(InputError, match="line 2: the label 'age' is missing"):
        QBoost(path=path).expand()
