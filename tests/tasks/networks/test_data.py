import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annealbench import solve
from annealbench.formulations import InputError
from annealbench.tasks.bnn import BNN
from annealbench.tasks.datasets import adult, mnist, planar
from annealbench.tasks.networks.inputs import Quantiser, as_numbers
from annealbench.tasks.qnn import QNN


def test_bundled_adult_is_the_official_one(public_data):
    table = adult.table()
    options = {"names": list(table), "skipinitialspace": True, "na_values": "?", "comment": "|"}
    files = (public_data / "adult" / f"adult.{part}.gz" for part in ("data", "test"))
    official = pd.concat([pd.read_csv(file, **options) for file in files], ignore_index=True)
    official["income"] = official["income"].str.rstrip(".")
    pd.testing.assert_frame_equal(table.astype(object), official.astype(object))


def test_adult_has_its_published_counts():
    training, test = np.split(adult.labels(), [adult.TRAINING_ROWS])
    assert (len(training), training.sum(), len(test), test.sum()) == (32561, 7841, 16281, 3846)
    assert adult.table().isna().any(axis=1).sum() == 2399 + 1221


@pytest.mark.parametrize(("dataset", "rows"), [(1, 14), (2, 20), (3, 20), (4, 20)])
def test_planar_draws_are_balanced_and_distinct(dataset, rows):
    data = QNN(dataset=dataset, seed=5).data
    assert len(np.unique(data.inputs, axis=0)) == rows == 2 * data.labels.sum()


def test_dataset_4_has_five_points_a_quadrant():
    data = QNN().data
    assert np.unique(np.sign(data.inputs), axis=0, return_counts=True)[1].tolist() == [5] * 4
    assert (data.labels == (data.inputs.prod(axis=1) > 0)).all()
    assert len(data.test_labels) == 64 - 20


@pytest.mark.parametrize("dataset", [1, 2, 3, 4])
def test_planar_test_points_are_unseen_and_the_population_keeps_its_own_column(dataset):
    task = QNN(dataset=dataset, activation="sign", seed=dataset)
    drawn, unseen = (set(map(tuple, x)) for x in (task.data.inputs, task.data.test_inputs))
    points, labels, _ = planar.points(dataset)
    assert unseen == set(map(tuple, points)) - drawn
    answer = task.solve_classically(0)[0]
    right = dict(
        zip(map(tuple, points), task.network.predict(answer, points) == labels, strict=True)
    )
    columns = task.describe(answer)
    assert columns["test_accuracy"] == pytest.approx(np.mean([right[p] for p in unseen]))
    assert columns["population_accuracy"] == pytest.approx(np.mean(list(right.values())))


@pytest.mark.parametrize("kind", [BNN, QNN])
@pytest.mark.parametrize("samples", ["all", 200])
def test_with_every_point_drawn_there_is_no_test_accuracy(kind, samples):
    task = kind(dataset=4, samples=samples)
    answers = np.ones((1, task.network.parameters), dtype=int)
    assert set(task.describe(answers[0])) & {"test_accuracy", "population_accuracy"} == {
        "population_accuracy"
    }
    assert list(task.pictures(answers)) == ["Training points", "Decision boundaries"]


@given(st.integers(1, 9), st.integers(1, 7))
def test_pooling_takes_the_mean_of_each_block(rows, columns):
    image = np.random.default_rng(0).integers(256, size=(9, 7), dtype=np.uint8)
    pooled = mnist.pool(image[None], (rows, columns))[0]
    for r, c in np.ndindex(rows, columns):
        block = image[
            r * 9 // rows : (r + 1) * 9 // rows, c * 7 // columns : (c + 1) * 7 // columns
        ]
        assert pooled[r, c] == pytest.approx(block.mean())


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


@pytest.fixture
def idx_files(tmp_path):
    digits = np.arange(60, dtype=np.uint8) % 4
    images = np.zeros((60, 6, 6), np.uint8)
    images[np.arange(60), 3 * (digits // 2), 3 * (digits % 2)] = 255
    (tmp_path / "images.gz").write_bytes(gzip.compress(idx(images)))
    (tmp_path / "labels").write_bytes(idx(digits))
    return {"image_file": tmp_path / "images.gz", "label_file": tmp_path / "labels"}


def test_other_digits_come_from_idx_files(idx_files):
    task = QNN(dataset="mnist", digits=(0, 1, 3), samples=6, activation="sign", **idx_files)
    assert task.network.sizes == (4, 2, 3)
    assert solve(task, "baseline")["test_accuracy"] == 1


def test_bad_idx_files_name_the_cause(idx_files):
    images, labels = idx_files.values()
    with pytest.raises(InputError, match="only the digits 6 and 7"):
        mnist.load((1, 7))
    with pytest.raises(InputError, match="has no digit 7"):
        mnist.load((1, 7), images, labels)
    with pytest.raises(InputError, match="not an IDX file of images"):
        mnist.load((0, 1), labels, images)
    labels.write_bytes(labels.read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        mnist.load((0, 1), images, labels)


def test_published_idx_files(public_data):
    files = sorted((public_data / "mnist").glob("t10k-*"))
    images, labels = mnist.load((6, 7), *files)
    assert images.shape == (1986, 28, 28) and np.bincount(labels).tolist() == [958, 1028]


def test_quantising_rules():
    nan = np.nan
    training = np.array([[10, 0, -3, 5], [20, 7, 0, 5], [30, 7, 4, 5], [40, nan, 1, nan]])
    test = np.array([[1e6, 0, 9, 8], [nan, nan, -2, nan], [14, 7, 0.6, 5]])
    quantised = [[2, -1, 4, -1], [0, 1, -2, -1], [-1, 1, 1, -1]]
    assert Quantiser.fit(training, 2)(test).tolist() == quantised
    binary = [[1, -1, 1, -1], [-1, 1, -1, -1], [-1, 1, 1, -1]]
    assert Quantiser.fit(training, None)(test).tolist() == binary


def test_categories_are_those_of_the_training_rows():
    table = pd.DataFrame({"pet": ["cat", "dog", "dog", None, "newt"], "sex": list("ffmmf")})
    values, names = as_numbers(table.astype("category").assign(empty=np.nan), np.arange(4))
    assert names == ["pet=dog", "pet=cat", "sex=f"]
    assert values.tolist() == [[0, 1, 1], [1, 0, 1], [1, 0, 0], [0, 0, 0], [0, 0, 1]]


def patients(rows=40):
    random = np.random.default_rng(0)
    dose = random.normal(50, 10, rows).round(1)
    table = pd.DataFrame({"dose": dose, "ward": random.choice(list("abc"), rows)})
    table.loc[3, "dose"] = table.loc[4, "ward"] = None
    return table.assign(outcome=np.where(dose > 50, "well", "ill"), age=random.normal(60, 9, rows))


@pytest.mark.parametrize("kind", [BNN, QNN])
def test_test_rows_have_no_bearing_on_the_training_inputs(kind, tmp_path):
    from annealbench.tasks.datasets.table import split

    table = patients()
    table.to_csv(tmp_path / "a.csv", index=False)
    table.loc[split(table["outcome"], 0.5, 0)[1], ["dose", "ward"]] = 1e4, "z"
    table.to_csv(tmp_path / "b.csv", index=False)
    first, second = (kind(path=tmp_path / n, label="outcome").data for n in ("a.csv", "b.csv"))
    assert (first.inputs == second.inputs).all()
    assert (first.test_inputs != second.test_inputs).any()


@pytest.mark.parametrize("kind", [BNN, QNN])
def test_a_spreadsheet_export_gives_the_same_network(kind, tmp_path):
    clean, saved = tmp_path / "clean.csv", tmp_path / "saved.csv"
    patients().to_csv(clean, index=False)
    text = patients().rename(columns=str.title).to_csv(sep=";", decimal=",", index=False)
    saved.write_text(f"Trial 7\n\n{text}\n", "utf-8-sig", newline="\r\n")
    tasks = (kind(path=p, label="outcome", features=("dose", "ward")) for p in (clean, saved))
    first, second = (solve(task, "exact") for task in tasks)
    assert first["solution"] == second["solution"]
    assert first["test_accuracy"] == second["test_accuracy"] > first["majority_accuracy"]


@pytest.mark.parametrize(
    ("kind", "outcomes", "message"),
    [
        (QNN, ["ill"], "but has 1"),
        (QNN, range(40), "but has 40"),
        (BNN, "abcd", "two classes"),
        (QNN, ["ill", "well"] * 19 + ["well."], "'well.' has one row"),
    ],
)
def test_unusable_labels_are_refused(kind, outcomes, message, tmp_path):
    patients().assign(outcome=np.resize(list(outcomes), 40)).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=message):
        kind(path=tmp_path / "a.csv", label="outcome").expand()


@pytest.mark.parametrize(
    ("task", "captions"),
    [
        (BNN(), []),
        (QNN(), ["Training points", "Decision boundaries"]),
        (QNN(dataset="mnist", activation="sign"), ["Pooling steps"]),
    ],
)
def test_pictures_draw_and_count_the_test_rows(task, captions):
    figures = task.pictures(task.solve_classically(0)[:4])
    assert list(figures) == [*captions, "Confusion matrix"]
    for figure in figures.values():
        figure.savefig(io.BytesIO(), dpi=30)
    cells = figures["Confusion matrix"].axes[0].texts
    assert sum(int(c.get_text().replace(",", "")) for c in cells) == len(task.data.test_labels)
