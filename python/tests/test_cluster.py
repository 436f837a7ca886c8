"""A cluster of worker processes on loopback gives what one machine gives."""

import os
import signal
import warnings

import polars
import pytest
from conftest import lists
from distributed import Client, LocalCluster, WorkerPlugin

import suchas
from suchas._dask import Shard, crews, place

CLASSES = ["city"]
SHARD_WORDS = 3000
"""Makes more shards than two workers answer for in four tasks, so that workers merge answers too."""


class Killer(WorkerPlugin):
    """Kills the first worker that has done `task`, before it can report the result. It waits for a shard in `index`."""

    def __init__(self, task, index, mark):
        self.task, self.index, self.mark = task, index, mark

    def transition(self, key, start, finish, **details):
        is_done = key.lstrip("_").startswith(self.task) and (start, finish) == ("executing", "memory")
        if is_done and any(self.index.glob("*.shard")):
            try:
                self.mark.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **local) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def spread(client, crawl, tmp_path_factory):
    sizes = {"shard_words": SHARD_WORDS, "table_words": 30 * SHARD_WORDS}
    built = suchas.build(crawl, tmp_path_factory.mktemp("spread"), client=client, **sizes)
    assert 2 < built.info()["tables"] < 6
    return built


@pytest.fixture(scope="module")
def expected(index, tmp_path_factory):
    out = tmp_path_factory.mktemp("expected")
    assert index.extract(CLASSES, out)["instance"]
    return lists(out)


@pytest.fixture
def kill_after(client, tmp_path):
    mark = tmp_path / "killed"
    yield lambda task, index: client.register_plugin(Killer(task, index, mark), name="killer")
    client.wait_for_workers(2, timeout=120)
    client.unregister_worker_plugin("killer")
    assert mark.exists()


def answers(index):
    tables = [
        index.count(["such as", "w1 w2", "nothing of the kind"]),
        index.count("Paris", by="site", match="case"),
        index.grid(["such as <X>", "w1 <X>"], ["Paris", "w2"]),
        index.fill("such as <X>"),
        index.locate("cities such as"),
        index.search("cities"),
        index.phrases("* * *", limit=30),
        index.phrases("such as *", sort="pmi"),
        index.locate("cit* such as", wildcards=True),
        index.overlap(["in large cities\nsuch as Paris", "w1 w2 w3 w4 w5"], min_words=3),
        index.count(["in large cities\nsuch as Paris"], ngrams=3),
    ]
    return [polars.DataFrame(table).rows() for table in tables]


def test_workers_answer_as_one_machine_does(spread, index):
    assert answers(spread) == answers(index)


def test_workers_that_share_a_table_share_a_long_list(client, spread, index):
    words = [f"w{a} w{b} w{c}" for a in range(4) for b in range(50) for c in range(50)]
    for shared in [spread, suchas.Index(index.path, client=client)]:
        assert shared.count(words).tolist() == index.count(words).tolist()
        grids = [polars.DataFrame(each.grid(["w1 <X>", "<X> w2"], words)).rows() for each in [shared, index]]
        assert grids[0] == grids[1] != []


@pytest.mark.parametrize("method", ["baseline", None])
def test_extract_and_experiment_files_give_the_same_bytes(spread, index, tmp_path, method):
    assert index.extract(CLASSES, tmp_path / "local", method=method)["instance"]
    spread.extract(CLASSES, tmp_path / "extract", method=method)
    spread.run(tmp_path / "local/experiment.toml", tmp_path / "run")
    assert lists(tmp_path / "extract") == lists(tmp_path / "run") == lists(tmp_path / "local")


def test_relate_gives_the_same_bytes(spread, index, tmp_path):
    asked = {"of": "film", "min_probability": 0}
    assert "Steven Spielberg" in index.relate("director", tmp_path / "local", **asked)["object"]
    spread.relate("director", tmp_path / "spread", **asked)
    assert lists(tmp_path / "spread") == lists(tmp_path / "local")


def test_a_worker_killed_during_the_build_changes_nothing(client, crawl, expected, tmp_path, kill_after, monkeypatch):
    kill_after("carry_out", tmp_path / "index")
    # Workers have another working directory than this.
    monkeypatch.chdir(tmp_path)
    built = suchas.build(crawl, "index", shard_words=SHARD_WORDS, client=client)
    assert len(list(built.path.glob("*.shard"))) == built.info()["shards"]
    assert len(list(built.path.glob("*.table"))) == built.info()["tables"] == 1
    built.extract(CLASSES, "out")
    assert lists("out") == expected


@pytest.mark.parametrize("task", ["share", "answer", "merge"])
def test_a_worker_killed_during_a_request_changes_nothing(spread, index, kill_after, task):
    kill_after(task, spread.path)
    assert answers(spread) == answers(index)


def test_a_worker_killed_with_a_long_list_changes_nothing(spread, index, kill_after):
    kill_after("answer", spread.path)
    phrases = ["w1 w2 w3", "such as", "nothing of the kind"] * 20_000
    assert spread.count(phrases).tolist() == index.count(phrases).tolist()


def test_a_worker_killed_during_a_run_changes_nothing(spread, expected, tmp_path, kill_after):
    kill_after("answer", spread.path)
    spread.extract(CLASSES, tmp_path / "out")
    assert lists(tmp_path / "out") == expected


def test_a_missing_shard_is_an_error(client, crawl, tmp_path):
    index = suchas.build(crawl, tmp_path, shard_words=100_000, client=client)
    next(tmp_path.glob("*.shard")).unlink()
    with pytest.raises(OSError, match="it is missing"):
        index.count("w1")


def test_an_index_that_has_changed_since_it_was_opened_says_so(client, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"red fox {name}")
    earlier = suchas.build(tmp_path / "a.txt", tmp_path / "index", client=client)
    assert suchas.build(tmp_path / "b.txt", tmp_path / "index", client=client).count("red fox") == (2, 2)
    with pytest.raises(RuntimeError, match="Open it again"):
        earlier.count("red fox")


def test_workers_leave_out_duplicates_and_name_a_moved_file_as_it_is_now(client, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "red fox"}\n' * 2)
    suchas.build(tmp_path / "a.jsonl", tmp_path / "index", dedup=True, client=client)
    moved = (tmp_path / "a.jsonl").rename(tmp_path / "b.jsonl")
    index = suchas.build(moved, tmp_path / "index", client=client)
    assert (index.search("fox")["source"], index.info()["duplicates_left_out"]) == ([str(moved)], 1)


def test_a_worker_of_another_build_is_refused(client, spread, crawl, tmp_path, monkeypatch):
    monkeypatch.setattr(suchas._suchas, "BUILD", f"{suchas.__version__}+other")
    with pytest.raises(RuntimeError, match="Install one wheel"):
        spread.count("w1")
    with pytest.raises(RuntimeError, match="Install one wheel"):
        suchas.build(crawl, tmp_path, client=client)


def test_a_cluster_with_no_worker_is_warned_of(index, crawl, tmp_path, monkeypatch):
    monkeypatch.setattr(suchas._dask, "WATCH", 0.05)
    empty = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with empty, Client(empty, set_as_default=False) as client, warnings.catch_warnings():
        warnings.simplefilter("error", suchas.SuchasWarning)
        with pytest.raises(suchas.SuchasWarning, match="no worker"):
            suchas.build(crawl, tmp_path, client=client)
        with pytest.raises(suchas.SuchasWarning, match="no worker"):
            suchas.Index(index.path, client=client).count("w1")


def test_shards_are_shared_evenly_and_move_only_when_they_must():
    shards = [Shard(number // 4, number % 4, 100) for number in range(12)]
    three = place(shards, ["a", "b", "c"], {})
    two = place(shards, ["a", "c"], three)
    four = place(shards, ["a", "c", "d", "e"], two)
    for homes in [three, two, four]:
        assert sorted(shard for held in homes.values() for shard in held) == sorted(shards)
        assert {len(held) for held in homes.values()} == {12 // len(homes)}
    assert crews(three) == {0: ["a"], 1: ["b"], 2: ["c"]}
    assert crews(place(shards[:1], ["a", "b"], {})) == {0: ["a", "b"]}
    for worker in "ac":
        assert set(four[worker]) <= set(three[worker]) <= set(two[worker])
