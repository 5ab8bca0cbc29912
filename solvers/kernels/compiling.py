"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from ...common.jit import compiled

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:8]

# Kernels never allocate, so they can do without Numba's reference counting.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """A cached function that Python calls, and that runs without the GIL."""
    # Numba notices edits to a function's own file only. The name of its cache covers the others.
    function.__qualname__ += f"_{_DIGEST}"
    return compiled(nogil=True, **_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Any:
    """A piece of a kernel."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def subroutine(function: Callable[..., Any]) -> Any:
    """A piece of a kernel that is too large to copy into each caller."""
    return numba.njit(forceinline=False, no_cpython_wrapper=True, **_OPTIONS)(function)


@intrinsic
def never_inline(_: Any) -> Any:
    """Called by a subroutine, to keep LLVM from copying it all the same."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.function.attributes.add("noinline")

    return numba.void(), emit


@intrinsic
def never_unroll(_: Any) -> Any:
    """Called in a loop whose copies would cost more to compile and to enter than they save."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        empty = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(empty, [], attrs=("convergent", "nounwind"))

    return numba.void(), emit
