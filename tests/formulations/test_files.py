import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from annealbench.common.files import publish


@pytest.fixture
def no_links(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)


@pytest.mark.parametrize("links", [True, False])
def test_one_of_racing_callers_wins_and_all_read_its_whole_file(tmp_path, request, links):
    if not links:
        request.getfixturevalue("no_links")
    paths = [tmp_path / str(number) for number in range(40)]

    def call(caller):
        content = bytes([caller]) * 10_000
        return [(publish(path, content), content, path.read_bytes()) for path in paths]

    with ThreadPoolExecutor(6) as pool:
        for outcomes in zip(*pool.map(call, range(6)), strict=True):
            (winning,) = [content for won, content, _ in outcomes if won]
            assert {read for _, _, read in outcomes} == {winning}
    assert set(tmp_path.iterdir()) == set(paths)


@pytest.mark.parametrize("step", range(1, 22))
def test_a_rival_that_comes_between_any_two_lines(tmp_path, no_links, step):
    """It never waits for the first caller, which might as well have been killed."""
    path, lines, seen = tmp_path / "file", [], []

    def trace(frame, event, _):
        if frame.f_code.co_name != "_move_once":
            return None
        lines.extend([frame.f_lineno] * (event == "line"))
        if len(lines) == step and not seen:
            seen.append((publish(path, b"rival"), path.read_bytes()))
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        first = publish(path, b"first")
    finally:
        sys.settrace(earlier)
    assert path.read_bytes() == (b"first" if first else b"rival")
    assert seen in ([], [(not first, path.read_bytes())])
    assert list(tmp_path.iterdir()) == [path]
