import pytest

from annealbench.tasks.bnn import BNN
from annealbench.tasks.colouring import Colouring
from annealbench.tasks.qboost import QBoost
from annealbench.tasks.shared.files import read_once


@pytest.mark.parametrize("kind", [BNN, Colouring, QBoost])
def test_a_tilde_is_the_home_folder(kind, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert kind(path="~/a.csv").files() == {"path": tmp_path / "a.csv"}


def test_a_file_is_read_again_only_once_it_changes(tmp_path):
    def read(path):
        return [path.read_text()]

    (path := tmp_path / "a").write_text("one")
    assert read_once(read, path) is read_once(read, path)
    path.write_text("three")
    assert read_once(read, path) == ["three"]
