"""What the extension module gives back, and where it sends its messages."""

import json
import logging
import os
import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

Table: TypeAlias = dict[str, Any]
"""Columns by name: text as lists and numbers as NumPy arrays. pandas and Polars take it as it is."""


class SuchasWarning(UserWarning):
    """Something that bears on a result, such as input that was lost."""


def to_toml(value: object) -> str:
    """A setting's value on one line. JSON writes text, numbers and truth values as TOML does."""
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_toml(key)} = {to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(to_toml(item) for item in value) + "]"
    return json.dumps(value, ensure_ascii=False, default=os.fspath)


def note(message: str) -> None:
    logging.getLogger("suchas").info(message)


def warn(message: str) -> None:
    warnings.warn(message, SuchasWarning, stacklevel=2)
