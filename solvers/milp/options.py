"""Users' options for a MILP library: which it may be given, and under which it still proves."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple

Value = bool | int | float | str


class OptionRules(NamedTuple):
    reserved: Mapping[str, str]
    """The options that the harness sets, each with the key of a run that controls it."""
    steering: str
    """Patterns of the options that change only the course of the search, and not its outcome.

    Any other might be a gap, a cutoff or a tolerance, under which a library's "optimal" and
    "infeasible" need not be true.
    """

    def keep_proofs(self, names: Collection[str]) -> bool:
        patterns = self.steering.split()
        return all(any(fnmatchcase(name, pattern) for pattern in patterns) for name in names)


def unknown_option(name: str, known: Collection[str]) -> ValueError:
    advice = "".join(f". Did you mean {near!r}?" for near in get_close_matches(name, known, 1))
    return ValueError(f"there is no option {name!r}{advice}")


def refused_value(name: str, value: Value) -> ValueError:
    return ValueError(f"the option {name} cannot be {value!r}")
