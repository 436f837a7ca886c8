"""Event roles, on one machine and on a cluster of worker processes on loopback."""

import json
import pickle
from pathlib import Path
from typing import Any

import polars
import pytest
from conftest import ROOT, command
from distributed import Client, LocalCluster

import suchas

DOMAIN = {
    "wordnet": ROOT / "tests/fixtures/wordnet",
    "roles": [
        {"name": "buyer", "classes": ["name"], "seeds": ["<X> acquired"]},
        {"name": "bought", "classes": ["name"], "seeds": ["acquired <X>"]},
    ],
}
TEXTS = [
    f"Acme{n} acquired Zed{n} in 1990. Acme{n} never acquired Yon. Zed{n} was acquired by Bolt{n}."
    f" In 1999 Bolt{n} acquired Zed{n}."
    for n in range(40)
]


def rows(table: suchas.Table, *columns: str) -> list[tuple[Any, ...]]:
    return polars.DataFrame(table).select(*columns or table).rows()


@pytest.fixture
def news(tmp_path: Path) -> Path:
    pages = (json.dumps({"url": f"https://news.example/{n:02}", "text": text}) for n, text in enumerate(TEXTS))
    (tmp_path / "news.jsonl").write_text("\n".join(pages))
    return tmp_path / "news.jsonl"


def test_a_model_extracts_as_the_command_does(news: Path, tmp_path: Path) -> None:
    model = suchas.learn_events(DOMAIN, method="baseline")
    assert rows(model.extract(["Nothing happened.", TEXTS[0]]), "id", "event", "role", "filler") == [
        (2, 1, "buyer", "Acme0"),
        (2, 1, "bought", "Zed0"),
        (2, 2, "buyer", "Bolt0"),
        (2, 2, "bought", "Zed0"),
    ]
    model.save(tmp_path / "model")
    printed = command("events", "extract", tmp_path / "model", news)[1:]
    for same in [model, suchas.EventModel(tmp_path / "model"), pickle.loads(pickle.dumps(model))]:
        assert rows(same.extract_files(news), "url", "filler") == [(row[0], row[2]) for row in printed]
    assert suchas.EventModel(tmp_path / "model", min_probability=0.95).extract(TEXTS)["filler"] == []


def test_labelled_dicts_teach_classifiers() -> None:
    verbs = ["acquired", "visited"]
    labelled = [
        {"text": f"Acme{n} {verbs[n % 2]} Zed{n} today.", "roles": {} if n % 2 else {"bought": [f"Zed{n}"]}}
        for n in range(120)
    ]
    model = suchas.learn_events({**DOMAIN, "roles": [{"name": "bought"}]}, labelled=labelled)
    assert model.extract("Bolt acquired Yon today.")["filler"] == ["Yon"]


def test_bad_arguments_are_explained(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="from an index"):
        suchas.learn_events(DOMAIN)
    with pytest.raises(ValueError, match="unknown key `rolls`"):
        suchas.learn_events({"rolls": []})
    with pytest.raises(ValueError, match='line 1: there is no role "seller"'):
        suchas.learn_events(DOMAIN, labelled=[{"text": "", "roles": {"seller": []}}])
    with pytest.raises(ValueError, match="there is no"):
        suchas.EventModel(tmp_path)


def test_workers_learn_and_extract_as_one_machine_does(news: Path, tmp_path: Path) -> None:
    alone = suchas.build(news, tmp_path / "index", shard_words=200)
    assert alone.info()["shards"] > 2
    model = suchas.learn_events(DOMAIN, alone)
    assert "was acquired by <X>" in model.patterns()["pattern"]
    expected = rows(model.extract_matching(alone, "acquired"))
    assert len(expected) == 4 * len(TEXTS)

    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **local) as cluster, Client(cluster) as client:
        spread = suchas.Index(alone.path, client=client)
        assert rows(suchas.learn_events(DOMAIN, spread).patterns()) == rows(model.patterns())
        assert rows(model.extract_matching(spread, "acquired")) == expected
        batches = [TEXTS[:20], TEXTS[20:]]
        tables = client.gather(client.map(model.extract, batches))
        assert [rows(table) for table in tables] == [rows(model.extract(batch)) for batch in batches]
