"""Numba, for the tasks and solvers that have a compiled loop."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core import event


class _FirstCompilation(event.Listener):
    """Explains the pause, once in a process."""

    told = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("annealbench.") and not self.told:
            self.told = True
            logging.getLogger("annealbench").warning("Compiling a kernel; later runs reuse it.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached if any folder is writable. With `cache=True`, none would be an error."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        return dispatcher

    return decorate
