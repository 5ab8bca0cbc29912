"""Rows about a model that has since been edited are not ranked with those about the new one."""

import json
import shutil
from pathlib import Path

import annealbench


def test_rows_left_from_before_an_edit_form_a_task_of_their_own(tmp_path):
    store = shutil.copytree(Path(__file__).parent / "stores/format-1", tmp_path / "store")
    assert set(annealbench.load_results(store)["task"]) == {"bnn"}

    (file,) = (store / "rows").iterdir()
    stored = [json.loads(line) for line in file.read_text().splitlines()]
    again = next(row for row in stored if row["solver"] == "highs")
    edited = {"key": "new", "instance_revision": "new", "model_digest": "new"}
    with file.open("a") as lines:
        print(json.dumps(again | edited | {"finished": again["finished"] + 1e6}), file=lines)

    rows = annealbench.load_results(store)
    assert len(rows) == len(stored)
    stale = (rows["instance_key"] == again["instance_key"]) & (rows["solver"] != "highs")
    assert set(rows.loc[stale, "family"]) == {"bnn (earlier version)"}
    assert set(rows.loc[~stale, "family"]) == {"bnn"}
