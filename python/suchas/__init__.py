"""Exact phrase counts, pattern learning and fact extraction over a local web crawl."""

from suchas._suchas import VERSION, Count, EventModel, Index, build, fetch_data, learn_events, upgrade
from suchas._support import SuchasWarning, Table

__all__ = ["Count", "EventModel", "Index", "SuchasWarning", "Table", "build", "fetch_data", "learn_events", "upgrade"]
__version__ = VERSION
