from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, final, overload

import numpy
from distributed import Client

from suchas._support import Table

__all__ = [
    "BUILD",
    "VERSION",
    "Count",
    "EventModel",
    "Index",
    "OpenTable",
    "answer",
    "build",
    "carry_out",
    "command",
    "fetch_data",
    "learn_events",
    "merge",
    "upgrade",
]

_Path: TypeAlias = str | PathLike[str]
_Paths: TypeAlias = _Path | Iterable[_Path]
_Texts: TypeAlias = str | Iterable[str]
_Match: TypeAlias = Literal["words", "case", "exact"]
_Engine: TypeAlias = Literal["table", "tantivy"]
_Names: TypeAlias = dict[str, Any]
_Pairs: TypeAlias = _Path | Mapping[str, str | int] | Iterable[Sequence[str | int]]
_Group: TypeAlias = Literal["site", "source"]

BUILD: str
VERSION: str

def build(
    paths: _Paths,
    index: _Path,
    *,
    lang: _Texts | None = None,
    text_field: str | None = None,
    url_field: str | None = None,
    lines: bool = False,
    dedup: bool = False,
    shard_words: int | None = None,
    table_words: int | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
    client: Client | None = None,
) -> Index: ...

@final
class Count:
    def __new__(cls, documents: int, occurrences: int) -> Count: ...
    @property
    def documents(self) -> int: ...
    @property
    def occurrences(self) -> int: ...
    def __len__(self) -> int: ...
    def __getitem__(self, key: int, /) -> int: ...
    def __iter__(self) -> Iterator[int]: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __getnewargs__(self) -> tuple[int, int]: ...

@final
class Index:
    def __new__(cls, path: _Path, *, threads: int | None = None, client: Client | None = None) -> Index: ...
    @staticmethod
    def sample() -> Index: ...
    @property
    def path(self) -> Path: ...
    def info(self) -> dict[str, Any]: ...
    @overload
    def count(  # type: ignore[overload-overlap]
        self,
        phrases: str,
        *,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
        by: None = None,
        ngrams: None = None,
        engine: _Engine = "table",
    ) -> Count: ...
    @overload
    def count(
        self,
        phrases: Iterable[str],
        *,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
        by: None = None,
        ngrams: None = None,
        engine: _Engine = "table",
    ) -> numpy.recarray[Any, Any]: ...
    @overload
    def count(
        self,
        phrases: _Texts,
        *,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
        by: _Group,
        engine: _Engine = "table",
    ) -> Table: ...
    @overload
    def count(
        self,
        phrases: _Texts,
        *,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
        ngrams: int,
        engine: _Engine = "table",
    ) -> Table: ...
    def grid(
        self,
        patterns: _Texts,
        instances: _Texts,
        *,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
        engine: _Engine = "table",
    ) -> Table: ...
    def fill(
        self,
        pattern: str,
        *,
        words: int | None = None,
        limit: int | None = None,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
    ) -> Table: ...
    def phrases(
        self,
        pattern: str | None = None,
        *,
        words: int | None = None,
        limit: int | None = None,
        sort: Literal["documents", "occurrences", "pmi"] = "documents",
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
    ) -> Table: ...
    def overlap(self, passages: _Texts, *, min_words: int = 8) -> Table: ...
    def locate(
        self,
        phrases: _Texts,
        *,
        wildcards: bool = False,
        context: int = 8,
        sort: Literal["source", "left", "right"] = "source",
        limit: int | None = None,
        random_seed: int = 0,
        match: _Match = "words",
        site: _Texts | None = None,
        source: _Paths | None = None,
    ) -> Table: ...
    def search(self, query: str, *, limit: int = 10) -> Table: ...
    def extract(
        self,
        classes: _Texts | None = None,
        out: _Path | None = None,
        *,
        method: Literal["baseline", "paper", "full"] | None = None,
        seeds: _Names | None = None,
        reject: _Names | None = None,
        min_probability: float = 0.5,
        budget: int | None = None,
        random_seed: int | None = None,
        set: dict[str, Any] | None = None,
        engine: _Engine = "table",
    ) -> Table: ...
    def relate(
        self,
        label: str,
        out: _Path | None = None,
        *,
        of: str | None = None,
        value: str | None = None,
        subjects: _Path | Iterable[str] | None = None,
        seeds: _Pairs | None = None,
        reject: _Pairs | None = None,
        patterns: _Texts | None = None,
        method: Literal["baseline", "full"] | None = None,
        min_probability: float = 0.5,
        random_seed: int | None = None,
        set: dict[str, Any] | None = None,
    ) -> Table: ...
    def run(
        self,
        experiment: _Path,
        out: _Path | None = None,
        *,
        data: _Path | None = None,
        random_seed: int | None = None,
        set: dict[str, Any] | None = None,
        engine: _Engine = "table",
    ) -> Table: ...
    def __getnewargs_ex__(self) -> tuple[tuple[Path], dict[str, Any]]: ...

def upgrade(index: _Path, *, memory: int | str | None = None, threads: int | None = None) -> Index: ...
def fetch_data(datasets: _Texts | None = None, *, out: _Path | None = None, source_url: str | None = None) -> Path: ...
def command(arguments: Sequence[str]) -> int: ...

# Event roles.

def learn_events(
    domain: _Path | dict[str, Any],
    index: Index | None = None,
    *,
    labelled: _Path | Iterable[dict[str, Any]] | None = None,
    patterns: _Path | None = None,
    method: Literal["baseline", "paper", "full"] = "full",
    set: dict[str, Any] | None = None,
    threads: int | None = None,
) -> EventModel: ...

@final
class EventModel:
    def __new__(
        cls,
        path: _Path,
        *,
        min_probability: float | None = None,
        wordnet: _Path | None = None,
        threads: int | None = None,
    ) -> EventModel: ...
    def save(self, path: _Path) -> None: ...
    def patterns(self) -> Table: ...
    def extract(self, texts: _Texts) -> Table: ...
    def extract_files(self, paths: _Paths, *, text_field: str | None = None, url_field: str | None = None) -> Table: ...
    def extract_matching(self, index: Index, query: str) -> Table: ...

# The workers' side of a cluster.

@final
class OpenTable:
    def __new__(cls, folder: _Path, listing: bytes) -> OpenTable: ...
    def is_deleted(self) -> bool: ...

def answer(name: str, request: bytes, shards: Sequence[tuple[OpenTable, int]], threads: int) -> bytes: ...
def merge(name: str, request: bytes, answers: Sequence[bytes], threads: int) -> bytes: ...
def carry_out(order: bytes, threads: int) -> bytes: ...
