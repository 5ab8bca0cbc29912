"""Instance files: one module per family of formats, and `read` to choose among them."""

from ..shared.files import plain_suffix
from .formats import FORMATS, Contents, FormatName, read
from .source import Instance

__all__ = ["FORMATS", "Contents", "FormatName", "Instance", "plain_suffix", "read"]
