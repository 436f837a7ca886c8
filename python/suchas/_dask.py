"""Carries the engine's encoded orders, requests and answers over a `dask.distributed` client.

Each task is a function of its arguments alone, and the driver uses one result of it. So Dask may run it again,
or elsewhere, and it still counts once.
"""

import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError, wait
from concurrent.futures import Future as Reply
from contextlib import contextmanager, suppress
from itertools import cycle, groupby
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

import dask.config
from distributed import Client, Future, get_worker

from suchas import _suchas
from suchas._support import warn

FAN_IN = 4
"""So many answers are merged at once, by a worker or in the end by the driver."""
SHARDS_A_TASK = 16
"""A task answers for so many shards or tables at most, which bounds what is lost with a worker."""
LARGE = 1 << 17
"""A request of more bytes than this is sent straight to a worker."""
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


class Shard(NamedTuple):
    table: int
    number: int
    size: int
    """Its share of the size of its table and that table's shards."""


Work = list[tuple[bytes, list[int]]]
"""The shards that a task answers for: the listing of each table, and their numbers in it."""

Seat = int | None
"""Which worker of each table's crew answers a request to tables, or None for a request to shards."""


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

    def __init__(self, client: Client, folder: str, tables: Sequence[tuple[bytes, int, int]]) -> None:
        """Each of `tables` is its listing, its size and its number of shards."""
        self.client = _checked(client)
        self.folder = folder
        self.listings = [listing for listing, _, _ in tables]
        self.shards = [
            Shard(table, number, size // shards)
            for table, (_, size, shards) in enumerate(tables)
            for number in range(shards)
        ]
        self.homes: dict[str, list[Shard]] = {}
        self.homes_expire = float("-inf")
        self.waiting: SimpleQueue[tuple[Seat, Request, Reply[list[bytes]]]] = SimpleQueue()
        self.watch = Watch(self.client)
        self.boarding = threading.Lock()
        self.last_trip = threading.Event()
        self.last_trip.set()
        self._warn_of_memory_limits()

    def crew(self) -> int:
        """The most workers that answer for one table."""
        return max(map(len, crews(self._current_homes()).values()), default=1)

    def ask(self, name: str, requests: list[bytes], by_table: bool) -> list[list[bytes]]:
        """For each request the answers of all tables, or of all shards, merged down to a few."""
        replies: list[Reply[list[bytes]]] = [Reply() for _ in requests]
        for seat, (request, reply) in enumerate(zip(requests, replies, strict=True)):
            self.waiting.put((seat if by_table else None, Request(name, request), reply))
        threading.Thread(target=self._travel, daemon=True).start()
        while wait(replies, WATCH).not_done:
            self.watch.look()
        return [reply.result() for reply in replies]

    def _travel(self) -> None:
        """Carry all the requests that wait. A round trip costs Dask far more than a small request costs a worker."""
        with self.boarding:
            if self.waiting.empty():
                return
            self.last_trip.wait(LONG_TRIP)
            time.sleep(BOARDING)
            passengers = _drained(self.waiting)
            self.last_trip = trip = threading.Event()
        by_seat: dict[Seat, list[Request]] = {}
        for seat, request, _ in passengers:
            by_seat.setdefault(seat, []).append(request)
        try:
            gathered = self._round_trip(by_seat)
        except BaseException as error:  # noqa: BLE001 - it is raised in the threads that asked
            for _, _, reply in passengers:
                reply.set_exception(error)
        else:
            for seat, _, reply in passengers:
                reply.set_result([answers.pop(0) for answers in gathered[seat]])
        trip.set()

    def _round_trip(self, by_seat: dict[Seat, list[Request]]) -> dict[Seat, list[list[bytes]]]:
        # By way of the scheduler, large requests and answers take twice as long.
        direct = self.client.direct_to_workers is not False

        def attempt(scatters: bool) -> dict[Seat, list[list[bytes]]]:
            parts = {seat: self._ask_together(seat, requests, scatters) for seat, requests in by_seat.items()}
            gathered: dict[Seat, list[list[bytes]]] = self.client.gather(parts, direct=direct)
            return gathered

        if direct and any(len(request.encoded) > LARGE for requests in by_seat.values() for request in requests):
            # What is sent straight to a worker dies with it, and Dask then cancels the tasks that need it.
            with suppress(CancelledError, OSError):
                return attempt(scatters=True)
        return attempt(scatters=False)

    def _tasks(self, seat: Seat) -> list[tuple[str, Work]]:
        homes = self._current_homes()
        if seat is not None:
            # A request to a table is put to its first shard.
            seated: dict[str, list[Shard]] = {}
            for table, crew in crews(homes).items():
                seated.setdefault(crew[seat % len(crew)], []).append(Shard(table, 0, 0))
            homes = seated
        runs = ((worker, some) for worker, shards in homes.items() for some in _runs(sorted(shards), SHARDS_A_TASK))
        return [(worker, self._work(some)) for worker, some in runs]

    def _work(self, shards: list[Shard]) -> Work:
        by_table = groupby(shards, lambda shard: shard.table)
        return [(self.listings[table], [shard.number for shard in own]) for table, own in by_table]

    def _ask_together(self, seat: Seat, requests: list[Request], scatters: bool) -> "list[Future[list[bytes]]]":
        """A few parts, each with an answer to every request."""
        tasks = self._tasks(seat)
        if scatters and tasks and tasks[0][0] != NOWHERE:
            encoded = [request.encoded for request in requests]
            scattered = self.client.scatter(encoded, workers=[tasks[0][0]], direct=True, hash=False)
            requests = [Request(request.name, held) for request, held in zip(requests, scattered, strict=True)]
        with _large_arguments():
            # As the result of a task the requests leave the driver once, and Dask can make it again if it is lost.
            # That takes a round trip, which a few tasks do better without.
            shared = requests if len(tasks) <= FAN_IN else self._submit(tasks[0][0], _share, requests)
            parts = [self._submit(worker, _answer, shared, self.folder, work, _suchas.BUILD) for worker, work in tasks]
        while len(parts) > FAN_IN:
            parts = [
                self._submit(NOWHERE, _merge, shared, some, _suchas.BUILD) if len(some) > 1 else some[0]
                for some in _runs(parts, FAN_IN)
            ]
        return parts

    def _current_homes(self) -> dict[str, list[Shard]]:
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


def place(shards: Sequence[Shard], workers: Sequence[str], before: dict[str, list[Shard]]) -> dict[str, list[Shard]]:
    """Share shards out evenly, in runs, so that a worker has few tables.

    Each stays where it was `before`, unless that worker has too many.
    """
    workers = workers or [NOWHERE]
    if list(before) == list(workers):
        return before
    share = sum(shard.size for shard in shards) / len(workers)
    homes: dict[str, list[Shard]] = {worker: [] for worker in workers}
    loads = dict.fromkeys(workers, 0)

    def has_room(worker: str, shard: Shard) -> bool:
        return loads[worker] + shard.size / 2 <= share

    def house(worker: str, shard: Shard) -> None:
        homes[worker].append(shard)
        loads[worker] += shard.size

    for worker in workers:
        for shard in before.get(worker, []):
            if has_room(worker, shard):
                house(worker, shard)
    placed = {shard for kept in homes.values() for shard in kept}
    worker = workers[0]
    for shard in shards:
        if shard not in placed:
            if not has_room(worker, shard):
                worker = min(workers, key=loads.__getitem__)
            house(worker, shard)
    return homes


def crews(homes: dict[str, list[Shard]]) -> dict[int, list[str]]:
    """For each table, the workers that can answer for it: those with its shards, and a share of those with none."""
    by_table: dict[int, list[str]] = {}
    for worker, shards in homes.items():
        for table in {shard.table for shard in shards}:
            by_table.setdefault(table, []).append(worker)
    idle = (worker for worker, shards in homes.items() if not shards)
    for worker, crew in zip(idle, cycle(by_table.values())):
        crew.append(worker)
    return by_table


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

_tables: dict[tuple[str, bytes], _suchas.OpenTable] = {}


def _open(folder: str, listing: bytes) -> _suchas.OpenTable:
    """The table stays open until another is opened and this one has been deleted."""
    table = _tables.get((folder, listing))
    if table is None:
        for key, earlier in list(_tables.items()):
            if earlier.is_deleted():
                _tables.pop(key, None)
        table = _tables[folder, listing] = _suchas.OpenTable(folder, listing)
    return table


def _carry_out(order: bytes, build: str) -> bytes:
    _check(build)
    return _suchas.carry_out(order, _threads())


def _share(requests: list[Request]) -> list[Request]:
    return requests


def _answer(requests: list[Request], folder: str, work: Work, build: str) -> list[bytes]:
    _check(build)
    opened = [(_open(folder, listing), number) for listing, numbers in work for number in numbers]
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
