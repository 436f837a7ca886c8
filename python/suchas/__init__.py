"""Exact phrase counts, pattern learning and fact extraction over a local web crawl."""

from suchas._suchas import VERSION, Count, Index, build, upgrade
from suchas._support import SuchasWarning, Table

__all__ = ["Count", "Index", "SuchasWarning", "Table", "build", "upgrade"]
__version__ = VERSION
