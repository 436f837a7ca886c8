"""Carries the engine's encoded orders, requests and answers over a `dask.distributed` client.

Each task is a function of its arguments alone, and the driver uses one result of it. So Dask may run it again,
or elsewhere, and it still counts once.
"""

import heapq
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future as Reply
from concurrent.futures import wait
from contextlib import contextmanager
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

import dask.config
from distributed import Client, Future, get_worker

from suchas import _suchas
from suchas._support import warn

FAN_IN = 4
"""So many answers are merged at once, by a worker or in the end by the driver."""
SHARDS_A_TASK = 16
"""A task answers for so many shards at most, which bounds what is lost with a worker."""
ROLL_CALL = 1.0
"""The list of workers is kept for so many seconds."""
BOARDING = 0.003
"""A round trip waits so many seconds for the requests of other threads."""
LONG_TRIP = 0.1
"""It also waits for the trip before it, but no longer than this."""
PATIENCE = 0.1
"""A build looks for Ctrl-C after so many seconds."""
WATCH = 5.0
"""While the driver waits, it asks after so many seconds whether any worker is left."""

T = TypeVar("T")


class ShardFile(NamedTuple):
    path: str
    entry: bytes
    size: int


class Request(NamedTuple):
    name: str
    encoded: bytes


class Watch:
    """Warns when a cluster has no worker, since Dask would wait for one in silence."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.looked = time.monotonic()
        self.had_workers = True

    def look(self) -> None:
        if time.monotonic() >= self.looked + WATCH:
            self.looked = time.monotonic()
            had_workers, self.had_workers = self.had_workers, bool(self.client.nthreads())
            if had_workers and not self.had_workers:
                warn("the cluster has no worker, so suchas is waiting for one. On Slurm, check the jobs' walltime")


class Builders:
    """The driver's side of a build."""

    def __init__(self, client: Client) -> None:
        self.client = _checked(client)

    def machines(self) -> int:
        return len(self.client.nthreads())

    def run(self, orders: list[bytes]) -> Generator[list[bytes], None, None]:
        """Yield the results that have come, or none if it takes a while. Closing cancels the rest."""
        with _large_arguments():
            futures = self.client.map(_carry_out, orders, build=_suchas.BUILD, pure=False)
        finished: SimpleQueue[Future[bytes]] = SimpleQueue()
        for future in futures:
            future.add_done_callback(finished.put)
        try:
            waiting, watch = len(futures), Watch(self.client)
            while waiting:
                try:
                    batch = [finished.get(timeout=PATIENCE)]
                except Empty:
                    batch = []
                    watch.look()
                batch += _drained(finished)
                waiting -= len(batch)
                # What has been built is kept even if another task has failed.
                yield self.client.gather([future for future in batch if future.status != "error"])
                self.client.gather([future for future in batch if future.status == "error"])
        finally:
            self.client.cancel(futures)


class Cluster:
    """The driver's side of requests to one index."""

    def __init__(self, client: Client, shards: Iterable[tuple[str, bytes, int]]) -> None:
        self.client = _checked(client)
        self.shards = sorted((ShardFile(*shard) for shard in shards), key=lambda shard: (-shard.size, shard))
        self.homes: dict[str, list[ShardFile]] = {}
        self.homes_expire = float("-inf")
        self.waiting: SimpleQueue[tuple[Request, Reply[list[bytes]]]] = SimpleQueue()
        self.watch = Watch(self.client)
        self.boarding = threading.Lock()
        self.last_trip = threading.Event()
        self.last_trip.set()
        self._warn_of_memory_limits()

    def ask(self, name: str, request: bytes) -> list[bytes]:
        """The answers of all shards, merged down to a few."""
        reply: Reply[list[bytes]] = Reply()
        self.waiting.put((Request(name, request), reply))
        threading.Thread(target=self._travel, daemon=True).start()
        while not wait([reply], WATCH).done:
            self.watch.look()
        return reply.result()

    def _travel(self) -> None:
        """Carry all the requests that wait. A round trip costs Dask far more than a small request costs a worker."""
        with self.boarding:
            if self.waiting.empty():
                return
            self.last_trip.wait(LONG_TRIP)
            time.sleep(BOARDING)
            requests, replies = zip(*_drained(self.waiting), strict=True)
            self.last_trip = trip = threading.Event()
        try:
            parts = self._ask_together(list(requests))
        except BaseException as error:  # noqa: BLE001 - it is raised in the threads that asked
            for reply in replies:
                reply.set_exception(error)
        else:
            for reply, *answers in zip(replies, *parts, strict=True):
                reply.set_result(answers)
        trip.set()

    def _ask_together(self, requests: list[Request]) -> list[list[bytes]]:
        """A few parts, each with an answer to every request."""
        homes = self._current_homes()
        tasks = [(worker, some) for worker, shards in homes.items() for some in _runs(shards, SHARDS_A_TASK)]
        with _large_arguments():
            # As the result of a task the requests leave the driver once, and Dask can make it again if it is lost.
            # That takes a round trip, which a few tasks do better without.
            shared = requests if len(tasks) <= FAN_IN else self._submit(tasks[0][0], _share, requests)
            parts = [self._submit(worker, _answer, shared, some, _suchas.BUILD) for worker, some in tasks]
        while len(parts) > FAN_IN:
            parts = [
                self._submit(NOWHERE, _merge, shared, some, _suchas.BUILD) if len(some) > 1 else some[0]
                for some in _runs(parts, FAN_IN)
            ]
        # By way of the scheduler, large answers take twice as long.
        gathered: list[list[bytes]] = self.client.gather(parts, direct=self.client.direct_to_workers is not False)
        return gathered

    def _current_homes(self) -> dict[str, list[ShardFile]]:
        if time.monotonic() > self.homes_expire:
            self.homes = place(self.shards, sorted(self.client.nthreads()), self.homes)
            self.homes_expire = time.monotonic() + ROLL_CALL
        return self.homes

    def _submit(self, worker: str, *call: Any) -> "Future[Any]":
        home: dict[str, Any] = {} if worker == NOWHERE else {"workers": [worker], "allow_other_workers": True}
        future: Future[Any] = self.client.submit(*call, pure=False, **home)
        return future

    def _warn_of_memory_limits(self) -> None:
        limits = [worker["memory_limit"] for worker in self.client.scheduler_info(n_workers=-1)["workers"].values()]
        if limits and all(limits) and sum(limits) < sum(shard.size for shard in self.shards):
            warn(
                "the index is larger than the workers' memory limits together. Dask counts mapped files against "
                "them, and may pause or restart workers. Start them with memory_limit=0"
            )


NOWHERE = ""
"""Stands for a worker where any will do, or while the cluster has none."""


def place(
    shards: Sequence[ShardFile], workers: Sequence[str], before: dict[str, list[ShardFile]]
) -> dict[str, list[ShardFile]]:
    """Share shards out evenly, in order. Each stays where it was `before`, unless that worker has too many."""
    workers = workers or [NOWHERE]
    if list(before) == list(workers):
        return before
    share = sum(shard.size for shard in shards) / len(workers)
    homes: dict[str, list[ShardFile]] = {worker: [] for worker in workers}
    loads: list[tuple[int, str]] = []
    for worker, kept in homes.items():
        load = 0
        for shard in before.get(worker, []):
            if load + shard.size / 2 <= share:
                kept.append(shard)
                load += shard.size
        heapq.heappush(loads, (load, worker))
    placed = {shard for kept in homes.values() for shard in kept}
    for shard in shards:
        if shard not in placed:
            load, worker = loads[0]
            homes[worker].append(shard)
            heapq.heapreplace(loads, (load + shard.size, worker))
    return homes


def _runs(items: list[T], length: int) -> list[list[T]]:
    return [items[start : start + length] for start in range(0, len(items), length)]


def _drained(queue: SimpleQueue[T]) -> list[T]:
    """What is in a queue that no other thread takes from."""
    return [queue.get() for _ in range(queue.qsize())]


def _checked(client: object) -> Client:
    if not isinstance(client, Client):
        raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
    return client


_configuring = threading.Lock()


@contextmanager
def _large_arguments() -> Iterator[None]:
    """Keep Dask from advising to scatter large arguments: scattered data dies with the worker that holds it."""
    with _configuring, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        yield


# The rest runs on workers.

_open = lru_cache(maxsize=4096)(_suchas.Shard)


def _carry_out(order: bytes, build: str) -> bytes:
    _check(build)
    return _suchas.carry_out(order, _threads())


def _share(requests: list[Request]) -> list[Request]:
    return requests


def _answer(requests: list[Request], shards: list[ShardFile], build: str) -> list[bytes]:
    _check(build)
    opened = [_open(shard.path, shard.entry) for shard in shards]
    return [_suchas.answer(name, encoded, opened, _threads()) for name, encoded in requests]


def _merge(requests: list[Request], parts: list[list[bytes]], build: str) -> list[bytes]:
    _check(build)
    return [
        _suchas.merge(name, encoded, answers, _threads())
        for (name, encoded), *answers in zip(requests, *parts, strict=True)
    ]


def _check(build: str) -> None:
    """Answers travel as raw memory, whose layout may differ between two builds of one version."""
    if build != _suchas.BUILD:
        raise RuntimeError(f"a worker has suchas {_suchas.BUILD} and the driver {build}. Install one wheel on both")


def _threads() -> int:
    return get_worker().state.nthreads
