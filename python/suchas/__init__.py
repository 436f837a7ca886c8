"""Exact phrase counts, pattern learning and fact extraction over a local web crawl."""

from suchas._suchas import VERSION, Count, Index, build, fetch_data, upgrade
from suchas._support import SuchasWarning, Table

__all__ = ["Count", "Index", "SuchasWarning", "Table", "build", "fetch_data", "upgrade"]
__version__ = VERSION
