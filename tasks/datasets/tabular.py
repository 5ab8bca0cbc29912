"""What the tasks that learn from a labelled table share."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from ..base import Task
from ..shared.files import UserPath, read_once
from .table import read_table

if TYPE_CHECKING:
    import pandas as pd


class TabularTask(Task):
    path: UserPath | None = None
    """Your own CSV file, in place of the bundled data."""
    label: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """The column of that file to predict. By default the last."""
    header: bool = True
    """Whether that file names its columns. If not, they are named 1, 2 and so on."""
    test: PositiveFloat = 1 / 3
    """Rows held out for testing: a share if below 1, and otherwise their number."""

    @model_validator(mode="after")
    def _label_of_a_file(self) -> Self:
        if self.label is not None and self.path is None:
            raise ValueError("label names a column of your own file: give its path too")
        if not self.header and self.path is None:
            raise ValueError("header describes your own file: give its path too")
        return self

    @abstractmethod
    def bundled(self) -> tuple[pd.DataFrame, pd.Series]:
        """The features and labels to use when no file is given."""

    @cached_property
    def table(self) -> tuple[pd.DataFrame, pd.Series]:
        if self.path is None:
            return self.bundled()
        return read_once(read_table, self.path, self.label, self.header)
