"""Work done on a solver's behalf is counted. The clock moves only when that work is done."""

from types import SimpleNamespace

import numpy as np
import pytest

from annealbench.formulations import Samples
from annealbench.tasks import base, bnn
from annealbench.tasks.colouring import Colouring
from annealbench.tasks.colouring.reduction import Reduction
from annealbench.tasks.qnn import QNN, dictionary


@pytest.fixture(autouse=True)
def _clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(base, "time", SimpleNamespace(perf_counter=lambda: now[0]))

    def takes(seconds, owner, name):
        work = getattr(owner, name)

        def slow(*arguments):
            now[0] += seconds
            return work(*arguments)

        monkeypatch.setattr(owner, name, slow)

    takes(1, Reduction, "__init__")
    takes(10, Reduction, "complete")
    takes(100, dictionary, "addends")
    takes(1000, bnn.Compact, "__init__")


@pytest.mark.parametrize(
    ("kind", "given", "seconds"),
    [
        (Colouring, {"peel": True}, 11),
        (Colouring, {"break_symmetry": True}, 11),
        (Colouring, {}, 0),
        (QNN, {"encoding": "dictionary", "scale": 1}, 100),
        (QNN, {"encoding": "constraints", "scale": 1, "samples": 4}, 0),
        (bnn.BNN, {"samples": 4}, 1000),
        (bnn.BNN, {"samples": 4, "encoding": "textbook"}, 0),
    ],
)
def test_every_solver_of_an_instance_is_charged_its_presolve_once(kind, given, seconds):
    task = kind(**given)
    variables = list(task.model.variables)
    for _ in range(2):
        task.decode(Samples(np.zeros((1, len(variables)), dtype=np.int8), variables))
        assert task.presolve_seconds() == seconds
