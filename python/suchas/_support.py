"""What the extension module gives back, and where it sends its messages."""

import logging
import warnings
from typing import Any, TypeAlias

Table: TypeAlias = dict[str, Any]
"""Columns by name: text as lists and numbers as NumPy arrays. pandas and Polars take it as it is."""


class SuchasWarning(UserWarning):
    """Something that bears on a result, such as input that was lost."""


def note(message: str) -> None:
    logging.getLogger("suchas").info(message)


def warn(message: str) -> None:
    warnings.warn(message, SuchasWarning, stacklevel=2)
