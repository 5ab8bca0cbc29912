"""Typed parameters, shared by tasks, solvers and formulations."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Fields are the parameters that users set. They are checked on creation and never change."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        use_attribute_docstrings=True,
    )

    def code(self) -> list[Any]:
        """The classes and functions whose source, when edited, makes stored results stale."""
        return [type(self)]
