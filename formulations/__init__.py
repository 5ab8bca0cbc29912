"""The forms of a problem, and the exact steps between them. Each step can decode samples back."""

import lazy_loader

from ..common.errors import InputError as InputError
from ..common.errors import NotEmbeddable as NotEmbeddable
from ..common.errors import Unsupported as Unsupported

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
