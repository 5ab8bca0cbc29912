"""The version of the code behind a task or solver. When it changes, their cells run again.

Code in a module counts by its file and every file that this imports. Code in a script or notebook
counts by what a worker is sent: its bytecode and the values that it refers to.
"""

import ast
import dis
import hashlib
import inspect
import pickle
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any
from uuid import uuid4
from warnings import catch_warnings

from .identity import digest, file_digest

PACKAGE = "annealbench"

Import = tuple[str, tuple[str, ...]]
"""A module, and the names that are taken from it."""


@cache
def library_version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


@cache
def code_version(code: tuple[Any, ...], libraries: tuple[str, ...]) -> str:
    """Of classes, functions and modules' names. Code that cannot be identified is always new."""
    homes = {each if isinstance(each, str) else each.__module__ for each in code}
    values = _ValueHasher()
    try:
        values.dump([each for each in code if not isinstance(each, str)])
    except Exception:
        return uuid4().hex[:20]
    for name in sorted(homes):
        if _is_users(name):
            values.add_constants(vars(sys.modules[name]))
    sources = _Sources({name.partition(".")[0] for name in homes})
    for module, words in (dict.fromkeys(homes, ()) | values.modules).items():
        sources.add(module, words)
    versions = [library_version(name) for name in ("dimod", *libraries)]
    return digest(values.hash.hexdigest(), sorted(sources.digests), versions)


def forget_versions() -> None:
    """A notebook lives on while its globals and its modules' files change."""
    code_version.cache_clear()
    _file_of.cache_clear()


class _ValueHasher(pickle.Pickler):
    """Hashes objects the same way in every process, and notes the modules that they come from."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.modules: dict[str, set[str]] = {}
        self._seen: dict[int, int] = {}
        self._words: set[str] = set()
        super().__init__(SimpleNamespace(write=self.hash.update))
        self.fast = True  # no memo, which would depend on the objects' addresses

    def add_constants(self, namespace: dict[str, Any]) -> None:
        """A module may have read them from anywhere as it was imported."""
        for name, value in list(namespace.items()):
            if not name.startswith("__"):
                with suppress(Exception):  # such as a lock; the module's file says how it was made
                    self.dump((name, value))

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return "set", sorted(value, key=repr)
        if inspect.ismodule(value):
            self.modules[value.__name__] = self._words
            return "module", value.__name__
        if isinstance(value, CodeType):
            self._words.update(value.co_names)
            for step in dis.get_instructions(value):
                if step.opname == "IMPORT_NAME":
                    self.modules[step.argval] = self._words
            return "code", value.co_code, value.co_names, value.co_consts
        if isinstance(value, property):
            return "property", value.fget
        if isinstance(value, cached_property):
            return "property", value.func
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        # Caches, class methods and Numba's dispatchers stand for the function inside.
        if inner := inspect.getattr_static(value, "__wrapped__", None):
            return "wrapper", value.__wrapped__ if inspect.isdatadescriptor(inner) else inner
        return None

    def _definition(self, code: Any) -> Any:
        if _file_of(code.__module__ or "") or code.__module__ in sys.stdlib_module_names:
            self.modules.setdefault(code.__module__, set())
            if "<locals>" not in code.__qualname__ or not _is_users(code.__module__):
                return "name", code.__qualname__
        if id(code) in self._seen:
            return "again", self._seen[id(code)]
        self._seen[id(code)] = len(self._seen)
        if isinstance(code, type):
            members = {
                name: member
                for name, member in vars(code).items()
                if inspect.isfunction(member) or not re.fullmatch(r"__\w+__|_abc_impl", name)
            }
            return "class", code.__bases__, members, vars(code).get("__private_attributes__")
        used = {n: code.__globals__[n] for n in _globals_of(code.__code__) if n in code.__globals__}
        closure = [cell.cell_contents for cell in code.__closure__ or ()]
        return "function", code.__code__, code.__defaults__, code.__kwdefaults__, used, closure


def _globals_of(body: CodeType) -> Iterator[str]:
    steps = dis.get_instructions(body)
    yield from (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in body.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_of(constant)


class _Sources:
    """The digests of modules and of all that they import. Other libraries count by version."""

    def __init__(self, own_packages: set[str]) -> None:
        self.digests: set[str] = set()
        self._own = own_packages | {PACKAGE}
        self._seen: set[str] = set()

    def add(self, module: str, words: Iterable[str]) -> None:
        """`words` holds the names that the importer may use from it."""
        top, parent = module.partition(".")[0], module.rpartition(".")[0]
        if top in sys.stdlib_module_names and not _is_users(top):
            return
        if (path := _file_of(module)) is None:
            return
        if top not in self._own and _is_installed(path):
            self.digests.add(f"{file_digest(path)} {library_version(top)}")
            return
        stub = path.with_suffix(".pyi")
        if top == PACKAGE and stub.exists():  # a package whose names load on first use
            for source, names in _parsed(stub, module)[0]:
                if set(names) & set(words):
                    self.add(source if source != module else f"{module}.{names[0]}", words)
        if module in self._seen:
            return
        self._seen.add(module)
        self.digests.add(file_digest(path))
        if parent:
            self.add(parent, ())
        if path.suffix == ".py":
            imports, own_words = _parsed(path, module if path.stem == "__init__" else parent)
            if module.startswith(f"{PACKAGE}.tasks."):
                self.digests.update(map(file_digest, _data_files(path.parent, own_words)))
            for source, names in imports:
                self.add(source, names or own_words)
                for name in names:
                    self.add(f"{source}.{name}", own_words)


def _parsed(path: Path, package: str) -> tuple[list[Import], frozenset[str]]:
    return _imports_and_words(path, package, file_digest(path))


@cache
def _imports_and_words(path: Path, package: str, _: str) -> tuple[list[Import], frozenset[str]]:
    source = path.read_bytes()
    imports: list[Import] = []
    statements: list[Any] = []
    with suppress(SyntaxError), catch_warnings(action="ignore"):  # its import will say so
        statements += ast.parse(source).body
    for node in statements:
        if isinstance(node, ast.Import):
            imports += [(alias.name, ()) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = resolve_name("." * node.level + (node.module or ""), package)
                imports.append((module, tuple(alias.name for alias in node.names)))
        for part in ("body", "orelse", "handlers", "finalbody", "cases"):
            statements += getattr(node, part, ())
    # A module that is imported by a call, as in import_module("mine"), shows only as text.
    text = source.decode(errors="replace")
    imports += [(name, ()) for name in re.findall(r"""import_*\w*\(\s*["'](\w[\w.]*)""", text)]
    return imports, frozenset(re.findall(r"\w+", text))


def _data_files(folder: Path, words: frozenset[str]) -> Iterator[Path]:
    """The data sets and tables beside a module, if it mentions them."""
    for path in folder.iterdir():
        if path.stem in words and path.suffix != ".py" and not (path / "__init__.py").exists():
            yield from path.glob("[!.]*.*") if path.is_dir() else [path]


@cache
def _file_of(module: str) -> Path | None:
    """Where a module's code is, found without importing it. None for a script or a notebook."""
    top, *inner = module.split(".")
    try:
        spec = find_spec(top) if top != "__main__" else None
    except (ImportError, ValueError):
        return None
    if spec is None or not inner:
        return Path(spec.origin) if spec and spec.origin and spec.has_location else None
    for folder in spec.submodule_search_locations or ():
        stem = Path(folder, *inner)
        files = stem / "__init__.py", *map(stem.with_suffix, [".py", *EXTENSION_SUFFIXES])
        if found := next((path for path in files if path.is_file()), None):
            return found
    return None


def _is_installed(path: Path) -> bool:
    in_packages = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(in_packages) or path.is_relative_to(Path(inspect.__file__).parent)


def _is_users(module: str) -> bool:
    path = _file_of(module)
    return bool(path and module.partition(".")[0] != PACKAGE and not _is_installed(path))
