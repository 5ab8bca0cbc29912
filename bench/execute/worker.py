"""A reusable worker process, held to its limits from outside."""

import logging
import math
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import cache
from multiprocessing import Pipe, set_start_method
from multiprocessing.connection import Connection
from threading import Event
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from ..plan.options import RunLimits
from ..store.columns import Row

POLL_S = 0.05
THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "RAYON")

_driver: Connection


def _start(driver: Connection) -> None:
    """In the worker: leave the terminal's process group, and die with the driver.

    The shell waits for the driver's end of the line to close, which even kill -9 brings about, and
    then kills the whole group. A Python thread could not, while a solver holds the interpreter.
    """
    global _driver
    _driver = driver
    os.setsid()
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # or loky would swap in an unwatched worker
    set_start_method(None, force=True)  # under loky's, libraries' locks would leak when killed
    subprocess.Popen(["/bin/sh", "-c", "read _; kill -9 0"], stdin=driver.fileno())
    logging.getLogger("annealbench").addHandler(_ToDriver())


class _ToDriver(logging.Handler):
    """The driver prints a worker's messages, so that they do not break into its progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        _driver.send(record.getMessage())


@cache
def _tell_once(message: str) -> None:
    logging.getLogger("annealbench").warning(message)


def announce(stage: str, seconds: float, row: Row) -> None:
    """In the worker: tell the driver what begins now, and how long it may take."""
    _driver.send((stage, time.monotonic(), seconds, row))


class Stopped(Exception):
    """The worker was killed, or died. `row` says how far it had come."""

    def __init__(self, row: Row, from_outside: bool = False) -> None:
        self.row = row
        self.from_outside = from_outside


class Cancelled(Exception):
    pass


class Worker:
    """Starts on first use, and again after it has been killed."""

    def __init__(self, cancel: Event) -> None:
        self._cancel = cancel
        self._pool: ProcessPoolExecutor | None = None
        self._threads = 0

    def call(self, limits: RunLimits, allowance: float, function: Callable, *arguments: Any) -> Any:
        """The function's result. It has `allowance` seconds until it first calls `announce`."""
        stage, began = "start", time.monotonic()
        row: Row = {}

        def stopped(status: str, message: str, from_outside: bool = False) -> Stopped:
            seconds = row.get("wall_s", 0.0) + time.monotonic() - began
            spent = {"wall_s": seconds} if stage == "solve" else {}
            self.close()
            outcome = {"status": status, "stage": stage, "message": message}
            return Stopped(row | spent | outcome | {"timed_out": status == "timeout"}, from_outside)

        try:
            future = self._running(limits.threads).submit(function, *arguments)
            watch = _Watch(self._process, limits.threads)
            while True:
                done = wait([future], POLL_S).done
                with suppress(EOFError, OSError):
                    while self._line.poll():
                        if isinstance(news := self._line.recv(), str):
                            _tell_once(news)
                        else:
                            stage, began, allowance, row = news
                if self._cancel.is_set():
                    raise Cancelled
                if done:
                    result = future.result()
                    if watch.confined or watch.memory > limits.memory_limit / 2:
                        self.close()  # so that the next cell starts clean
                    return result
                watch.look()
                if watch.memory > limits.memory_limit:
                    raise stopped("out_of_memory", f"used over {limits.memory_limit / 1e6:,.0f} MB")
                if time.monotonic() > began + allowance:
                    raise stopped("timeout", f"killed after {allowance:.3g} s in stage {stage}")
        except BrokenProcessPool as error:
            codes = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
            cause = codes[1] if codes else str(error.__cause__ or error).strip()[-500:]
            outside = "SIGKILL" in cause or "SIGTERM" in cause
            raise stopped("crashed", f"the worker died: {cause}", outside) from None

    def _running(self, threads: int) -> ProcessPoolExecutor:
        if self._pool is None or threads != self._threads:
            self.close()
            self._line, far_end = Pipe()
            environment = {f"{name}_NUM_THREADS": str(threads) for name in THREAD_VARIABLES}
            self._threads = threads
            self._process = psutil.Process()
            self._pool = ProcessPoolExecutor(
                1, initializer=_start, initargs=(far_end,), env=environment
            )
            self._process = psutil.Process(self._pool.submit(os.getpid).result())
        return self._pool

    def close(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            pool.shutdown(kill_workers=True)
            if self._process.pid != os.getpid():
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._line.close()


class _Watch:
    """The memory and CPU use of a worker and its descendants during one call."""

    def __init__(self, process: psutil.Process, threads: int) -> None:
        self._family, self._threads, self._looks = [process], threads, 0
        self.memory, self.confined, self._over = 0, False, False

    def look(self) -> None:
        if self._looks % 4 == 0:  # listing descendants is the dear part
            with suppress(psutil.Error):
                self._family[1:] = self._family[0].children(recursive=True)
                self._check_threads()
        with suppress(psutil.Error):
            self.memory = sum(process.memory_info().rss for process in self._family)
        self._looks += 1

    def _check_threads(self) -> None:
        """A solver seen twice running more threads than it was given gets only that many cores."""
        if self.confined or not hasattr(os, "sched_setaffinity"):
            return
        threads = [thread.id for process in self._family for thread in process.threads()]
        running = sum(psutil.Process(id).status() == psutil.STATUS_RUNNING for id in threads)
        was_over, self._over = self._over, running > self._threads
        if was_over and self._over:
            current = self._family[0].cpu_num()
            cores = sorted(os.sched_getaffinity(0), key=lambda core: core != current)
            for thread in threads:
                with suppress(OSError):
                    os.sched_setaffinity(thread, cores[: self._threads])
            self.confined = True
