"""What the extension module gives back, and where it sends its messages."""

import json
import logging
import os
import warnings
from typing import Any, TypeAlias

Table: TypeAlias = dict[str, Any]
"""Columns by name: text as lists and numbers as NumPy arrays. pandas and Polars take it as it is."""


class SuchasWarning(UserWarning):
    """Something that bears on a result, such as input that was lost."""


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=os.fspath)


def note(message: str) -> None:
    logging.getLogger("suchas").info(message)


def warn(message: str) -> None:
    warnings.warn(message, SuchasWarning, stacklevel=2)
