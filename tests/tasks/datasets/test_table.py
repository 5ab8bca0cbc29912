import csv
import gzip
import io
import lzma
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annealbench.formulations import InputError
from annealbench.tasks.bnn import BNN
from annealbench.tasks.datasets.table import read_rows, read_table, split, two_classes
from annealbench.tasks.feature_selection import FeatureSelection
from annealbench.tasks.shared import files

CLEAN = "size,colour,is ill\n1.5,red,yes\n2,,no\n,blue,yes\n1200,red,no\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "grouped with points": GERMAN.replace("1200", "1.200"),
    "grouped with commas": CLEAN.replace("1200", '"1,200"'),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",red", ', "red"'),
    "titles": "Is ill, by ward\nis ill,,\n\n" + CLEAN,
    "title of two lines": '"Ward\nA",,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n  \n"),
    "trailing separators": CLEAN.replace("no\n", "no,\n"),
    "row numbers": "".join(f"{i or ''},{row}\n" for i, row in enumerate(CLEAN.splitlines())),
    "missing marks": CLEAN.replace(",,", ",?,").replace("\n,", "\nNA,"),
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "wide letters": CLEAN.replace("1200,red", "1200,ｒｅｄ"),
    "mixed case": CLEAN.replace("1200,red,no", "1200,RED,No"),
}


@pytest.mark.parametrize("label", [" Is_Ill", None])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_table(saved, spelling, label):
    features, labels = read_table(saved(SPELLINGS[spelling]), label)
    assert list(features) == ["size", "colour"]
    np.testing.assert_array_equal(features["size"], [1.5, 2, np.nan, 1200])
    assert features["colour"].cat.codes.tolist() == [1, -1, 0, 1]
    assert labels.tolist() == ["yes", "no", "yes", "no"]


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("xz", lzma.compress)])
def test_packed_files(saved, suffix, pack):
    packed = pack(CLEAN.encode())
    assert read_rows(saved(packed, f"a.csv.{suffix}")) == read_rows(saved(CLEAN))
    with pytest.raises(InputError, match="ended before"):
        read_rows(saved(packed[:-12], f"a.csv.{suffix}"))


NUMBERS = "a,y\n" + "".join(f"{i},{i % 2}\n" for i in range(20))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,y\n", "line 1: there are no rows"),
        ("y\n1\n", "needs a feature and a label"),
        ("a,b\n1,2\n", "no column is named 'y'; the columns are a, b"),
        ("a,a,y\n1,2,3\n", "2 columns are named 'a'"),
        ("a,y\n1,0\n\n2,\n", "line 4: the label 'y' is missing"),
        ("a,b,y\n1,2,0\n1,0\n", "line 3: 2 cells, but the table has 3 columns"),
        ("a,b,y\n1,2,0\n1,2,3,4,0\n1,2,0\n", "line 3: 5 cells"),
        ("a;y\n1,234;0\n2,500;1\n", "line 2: '1,234' in column 'a' may be thousands"),
        (NUMBERS + "12 kg,0\n", "line 22: '12 kg' in column 'a' is not a number"),
        (NUMBERS + "inf,0\n", "line 22: 'inf'"),
        ("a,y\ncafé,0\n".encode("cp1252"), "line 2: not UTF-8"),
        ('a,y\n1,"no\n2,yes\n3,no\n', "quotation mark"),
    ],
)
def test_faults_are_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content), "y")


def test_a_missing_header_is_not_mistaken_for_one(saved):
    with pytest.raises(InputError, match="row of column names"):
        read_table(saved(CLEAN.partition("\n")[2]))


def test_the_limit_holds_for_the_unpacked_size(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        read_rows(saved(gzip.compress(b"1,2\n" * 1000), "a.gz"))


def test_rows_need_no_pandas(saved):
    code = (
        "import sys; from annealbench.tasks.datasets.table import read_rows;"
        "print(read_rows(sys.argv[1]), 'pandas' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, saved("a; b\n\nc\n")], text=True)
    assert printed.strip() == "[(1, ['a', 'b']), (3, ['c'])] False"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False),
            st.text('xy,;|" \né', max_size=6).map("x{}x".format),
        ),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator):
    text, path = io.StringIO(), tmp_path_factory.mktemp("csv") / "table.csv"
    csv.writer(text, delimiter=separator).writerows([("number", "text"), *rows])
    path.write_bytes(text.getvalue().encode())
    features, labels = read_table(path, "text")
    assert list(zip(features["number"], labels, strict=True)) == rows


def test_two_classes():
    signs, classes = two_classes(["yes", "no", "yes"])
    assert (signs.tolist(), classes.tolist()) == ([1, -1, 1], ["no", "yes"])
    with pytest.raises(InputError, match="has 3: 1, 2, 3"):
        two_classes([1, 2, 3])


def test_splits_are_seeded_and_stratified():
    labels = np.repeat([0, 1, 2], [60, 30, 1])
    train, test = split(labels, 30, seed=1)
    assert sorted([*train, *test]) == list(range(91))
    assert np.bincount(labels[test]).tolist() == [20, 10]
    assert np.array_equal(test, split(labels, 1 / 3, seed=1)[1])
    assert set(test) != set(split(labels, 30, seed=2)[1])
    with pytest.raises(InputError, match="too few"):
        split(labels, 90, seed=0)


@pytest.mark.parametrize("top", ["", "\ufeff", "Ward 3\n\n"])
def test_a_file_with_no_header_is_read_when_told_so(saved, top):
    path = saved(top + CLEAN.partition("\n")[2])
    features, labels = read_table(path, header=False)
    assert list(features) == ["1", "2"]
    assert features["1"].tolist()[:2] == [1.5, 2]
    assert labels.tolist() == ["yes", "no", "yes", "no"]
    with pytest.raises(InputError, match=r"task\.header=false"):
        read_table(path)
    with pytest.raises(InputError, match="a column from 1 to 3"):
        read_table(path, "is ill", header=False)


@pytest.mark.parametrize("kind", [BNN, FeatureSelection])
def test_learning_tasks_take_a_file_with_no_header(saved, kind):
    rows = "".join(f"{k % 2},{k % 3},{k % 5},{k}\n" for k in range(12))
    bare = kind(path=saved(rows), header=False, label=1)
    named = kind(path=saved("1,2,3,4\n" + rows, "named.csv"), label=1)
    assert bare.model.is_equal(named.model)


def test_full_width_digits_are_numbers(saved):
    features, _ = read_table(saved(CLEAN.replace("1.5", "\uff11\uff0e\uff15")))
    assert features["size"].tolist()[:2] == [1.5, 2]
