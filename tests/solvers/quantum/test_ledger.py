from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from annealbench.formulations import InputError
from annealbench.solvers.quantum.cloud.ledger import Ledger, OverBudget

BUDGET = {"qpu": 20, "hybrid": 0}


def race(folder, keys_of):
    """Each writer has a ledger of its own, so they share only the folder, as shards do."""

    def write(writer):
        ledger, won = Ledger(folder), []
        with suppress(OverBudget):
            for key in keys_of(writer):
                won += [key] * bool(ledger.reserve(key, "qpu", 1, BUDGET))
        return won

    with ThreadPoolExecutor(6) as pool:
        return [key for won in pool.map(write, range(6)) for key in won]


def test_racing_writers_spend_the_budget_and_no_more(tmp_path):
    assert len(race(tmp_path, lambda writer: [f"{writer}-{n}" for n in range(20)])) == 20
    assert Ledger(tmp_path).spent("qpu") == 20


def test_racing_writers_reserve_each_problem_once(tmp_path):
    assert sorted(race(tmp_path, lambda writer: "abcdefgh")) == list("abcdefgh")


def test_a_charge_replaces_its_estimate(tmp_path):
    ledger = Ledger(tmp_path)
    entry = ledger.reserve("a", "qpu", 15, BUDGET)
    with pytest.raises(OverBudget, match=r"set budget\.qpu=21"):
        ledger.reserve("b", "qpu", 6, BUDGET)
    ledger.amend(entry, seconds=14)
    assert Ledger(tmp_path).reserve("b", "qpu", 6, BUDGET)
    assert (ledger.spent("qpu"), ledger.spent("hybrid")) == (20, 0)


@pytest.fixture
def books(tmp_path):
    for key in "abc":
        Ledger(tmp_path).reserve(key, "qpu", 5, BUDGET)
    return tmp_path


def test_the_files_that_macos_adds_are_no_entries(books):
    for name in "._00000001.json", "._00000003.json", ".DS_Store":
        (books / name).write_bytes(b"\0\5\26\7")
    assert Ledger(books).reserve("d", "qpu", 5, BUDGET) and Ledger(books).spent("qpu") == 20


@pytest.mark.parametrize("entry", ["00000001.json", "00000002.json"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: b"",
        lambda text: text[:30],
        lambda text: bytes(len(text)),
        lambda text: b"[]",
        lambda text: text.replace(b'"qpu"', b'"qpv"'),
        lambda text: text.replace(b'"seconds":', b'"seconds":-'),
        lambda text: text.replace(b'"label"', b'"lapel"'),
    ],
)
def test_a_damaged_entry_stops_all_spending(books, entry, damage):
    (books / entry).write_bytes(damage((books / entry).read_bytes()))
    with pytest.raises(InputError, match=f"{entry} is damaged"):
        Ledger(books).reserve("d", "qpu", 1, BUDGET)


@pytest.mark.parametrize("entry", ["00000000.json", "00000001.json"])
def test_a_missing_entry_stops_all_spending(books, entry):
    (books / entry).unlink()
    with pytest.raises(InputError, match=f"{entry} is missing"):
        Ledger(books).reserve("d", "qpu", 1, BUDGET)
