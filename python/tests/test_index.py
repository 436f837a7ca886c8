import json
import logging
import multiprocessing
import os
import pickle
import shutil
import signal
import threading
import time
from importlib import metadata
from operator import methodcaller

import numpy
import pandas
import polars
import pytest
from conftest import ROOT, SAMPLE, command, lists

import suchas

PHRASES = ["cities such as", "Paris", "no such phrase at all", "w1 w2", "Zürich"]


def test_counts_are_those_of_a_plain_scan(crawl, index):
    texts = [json.loads(line)["text"] for path in crawl.glob("*.jsonl") for line in path.read_text().split("\n")]
    found = [f" {text} ".count(" w1 w2 ") + f" {text} ".count(" w1 w2 w1 w2 ") for text in texts]
    assert index.count("W1, w2") == suchas.Count(documents=numpy.count_nonzero(found), occurrences=sum(found))


def test_a_count_is_a_pair():
    count = suchas.Count(1, 2)
    assert (count.documents, count[-1], *count) == (1, 2, 1, 2)
    assert {count, (1, 2), pickle.loads(pickle.dumps(count))} == {(1, 2)}
    assert count != suchas.Count(1, 3)


@pytest.mark.parametrize("repeats", [0, 1, 1000])
@pytest.mark.parametrize("container", [list, iter, numpy.array, pandas.Series, polars.Series])
def test_many_phrases_give_an_array_of_what_each_gives(index, container, repeats):
    counts = index.count(container(PHRASES * repeats))
    assert counts.tolist() == [index.count(phrase) for phrase in PHRASES] * repeats
    assert counts.documents.dtype == counts["occurrences"].dtype == numpy.int64
    assert pandas.DataFrame(counts).shape == polars.DataFrame(counts).shape == (len(PHRASES) * repeats, 2)


@pytest.mark.parametrize(
    ("method", "argument", "keywords"),
    [
        ("count", "Paris", {"by": "site", "match": "case"}),
        ("count", "large cities such as Paris", {"ngrams": 2, "engine": "tantivy"}),
        ("fill", "such as <X>", {"limit": 5, "words": 2}),
        ("locate", "w1 w2", {"limit": 5, "random_seed": 3, "sort": "right", "context": 2, "site": "noise.example"}),
        ("locate", "such as", {"source": SAMPLE.name}),
        ("search", "cities", {"limit": 3}),
        ("phrases", "(such|known) as *", {"limit": 5, "sort": "occurrences", "match": "case"}),
    ],
)
@pytest.mark.filterwarnings("ignore:this is a random sample")
def test_keywords_do_what_flags_do(index, method, argument, keywords):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    header, *rows = command(method, argument, "--index", index.path, *flags)
    table = getattr(index, method)(argument, **keywords)
    assert list(table) == header
    assert rows
    for ours, printed in zip(table.values(), zip(*rows, strict=True), strict=True):
        assert list(ours) == [type(value)(text) for value, text in zip(ours, printed, strict=True)]
    assert pandas.DataFrame(table).shape == polars.DataFrame(table).shape == (len(rows), len(header))


def test_wildcards_and_copies_have_calls_of_their_own(index):
    assert index.phrases(words=2, limit=3)["phrase"] == index.phrases("* *", limit=3)["phrase"]
    assert {hit.lower() for hit in index.locate("citi*s such *", wildcards=True)["match"]} >= {"cities such as"}
    spans = index.overlap(["nothing of the kind", "xyz Cities\nsuch. As xyz"], min_words=3)
    assert (spans["id"].tolist(), spans["start"].tolist(), spans["span"]) == ([2], [2], ["Cities\nsuch. As"])
    with pytest.raises(ValueError, match="either a pattern or"):
        index.phrases()


def test_an_index_of_the_first_release_is_upgraded(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/index", tmp_path / "index")
    with pytest.raises(ValueError, match="suchas upgrade"):
        suchas.Index(folder)
    assert suchas.upgrade(folder).count("such as") == (3, 3)


def test_a_grid_has_the_cells_that_are_not_zero(index):
    grid = index.grid(["w1 <X>", "<X> nowhere"], ["w2", "nothing"])
    assert polars.DataFrame(grid).rows() == [("w1 <X>", "w2", *index.count("w1 w2"))]
    assert index.grid("<X> nowhere", "w2")["documents"].sum() == 0


def test_a_missing_number_is_nan(index):
    with pytest.warns(suchas.SuchasWarning, match="random sample"):
        table = index.locate(["cities such as", "w1"], limit=1000)
    assert numpy.isnan(table["sample_of"][0])
    assert table["sample_of"][-1] == index.count("w1").occurrences


@pytest.mark.filterwarnings("ignore:the corpus has no hits for 1 seed:suchas.SuchasWarning")
def test_extract_writes_what_the_command_writes_and_run_repeats_it(tmp_path):
    (tmp_path / "good.txt").write_text("Atlantis\n")
    (tmp_path / "bad.txt").write_text("Paris\n")
    flags = [f"--seeds=city={tmp_path}/good.txt", f"--reject=city={tmp_path}/bad.txt", "--set=paper.patterns=20"]
    flags += ["--method=paper", "--min-probability=0.1", "--random-seed=3"]
    command("extract", "city", "film/movie", "--sample", "--out", tmp_path / "theirs", *flags)

    names = {"seeds": {"city": ["Atlantis"]}, "reject": {"city": tmp_path / "bad.txt"}}
    settings = {"method": "paper", "min_probability": 0.1, "random_seed": 3, "set": {"paper.patterns": 20}}
    sample = suchas.Index.sample()
    table = polars.DataFrame(sample.extract(["city", "film/movie"], out=tmp_path / "ours", **names, **settings))
    assert lists(tmp_path / "ours") == lists(tmp_path / "theirs")
    assert (tmp_path / "ours/experiment.toml").read_text() == (tmp_path / "theirs/experiment.toml").read_text()
    films = polars.read_csv(tmp_path / "ours/film.tsv", separator="\t")
    assert table.filter(polars.col("class") == "film").drop("class").fill_null("").rows() == films.fill_null("").rows()

    assert "city" in sample.run(tmp_path / "ours/experiment.toml", out=tmp_path / "again")["class"]
    assert lists(tmp_path / "again") == lists(tmp_path / "ours")


def test_relate_writes_what_the_command_writes(tmp_path):
    (tmp_path / "good.tsv").write_text("Aliens\t1986\n")
    films = ["Aliens", "Star Wars", "Unforgiven", "The Empire Strikes Back", "Jaws", "Casablanca"]
    (tmp_path / "films.txt").write_text("\n".join(films))
    flags = ["--subjects", tmp_path / "films.txt", "--seeds", tmp_path / "good.tsv", "--pattern", "<X> is a <Y> film"]
    command("relate", "release year", "--sample", "--out", tmp_path / "theirs", *flags)

    sample = suchas.Index.sample()
    for seeds in [{"Aliens": 1986}, [("Aliens", "1986")], tmp_path / "good.tsv"]:
        table = sample.relate("release year", tmp_path / "ours", subjects=films, seeds=seeds, patterns=flags[-1])
        assert lists(tmp_path / "ours") == lists(tmp_path / "theirs")
    assert table["object"][table["subject"].index("Star Wars")] == "1977"
    with pytest.raises(TypeError, match="not a pair"):
        sample.relate("director", tmp_path / "none", seeds=["Jaws"])


def test_a_setting_may_be_a_dict_a_list_of_dicts_or_from_numpy(tmp_path):
    settings = {"paper": {"patterns": numpy.int64(21)}, "classes": [{"labels": "city"}]}
    table = suchas.Index.sample().extract("city", tmp_path, method="paper", set=settings)
    assert set(table["class"]) == {"city"}
    assert "\npatterns = 21\n" in (tmp_path / "experiment.toml").read_text()


def test_errors_are_ordinary_exceptions(index, tmp_path):
    with pytest.raises(FileNotFoundError, match="there is no index"):
        suchas.Index(tmp_path / "nothing")
    with pytest.raises(ValueError, match="exactly one <X>"):
        index.fill("no slot")
    with pytest.raises(ValueError, match="'words', 'case', 'exact'"):
        index.count("a", match="loose")
    with pytest.raises(ValueError, match="not among the classes"):
        index.extract("city", tmp_path, seeds={"film": ["Jaws"]})
    with pytest.raises(ValueError, match="unknown key"):
        index.extract("city", tmp_path, set={"colour": "red"})
    with pytest.raises(ValueError, match="paths is empty"):
        suchas.build([], tmp_path)
    with pytest.raises(ValueError, match="at least 64MB"):
        suchas.build(SAMPLE, tmp_path, memory="1MB")
    with pytest.raises(NotADirectoryError):
        suchas.build(SAMPLE, SAMPLE / "index")
    for not_text in [None, b"bytes", ["a", float("nan")]]:
        with pytest.raises(TypeError):
            index.count(not_text)
    suchas.build(SAMPLE, tmp_path)
    next(tmp_path.glob("*.shard")).unlink()
    with pytest.raises(OSError, match="it is missing"):
        suchas.Index(tmp_path)


def test_lines_are_documents_on_request(tmp_path):
    (tmp_path / "a.txt").write_text("red fox\nred hen\n")
    assert suchas.build(tmp_path / "a.txt", tmp_path / "index", lines=True).count("red").documents == 2


def test_lost_input_is_a_warning_and_other_news_is_logged(tmp_path, caplog):
    (tmp_path / "pages.jsonl").write_text('{"body": "one page"}\n{"body": "cut sh\n')
    with pytest.warns(suchas.SuchasWarning), caplog.at_level(logging.INFO, "suchas"):
        suchas.build(tmp_path / "pages.jsonl", tmp_path / "index", text_field="body")
    assert "added 1 document" in caplog.text
    with pytest.warns(suchas.SuchasWarning, match="incomplete") as caught:
        assert suchas.Index(tmp_path / "index").info()["losses"] == 1
    assert caught[0].filename == __file__


def test_another_thread_runs_during_a_build_and_its_ctrl_c_stops_it(crawl, index, tmp_path, request):
    # A process that is started in the background inherits SIGINT as ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def press_ctrl_c():
        while not any(tmp_path.glob("*.shard")):
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        suchas.build(crawl, tmp_path, shard_words=200)
    with pytest.warns(suchas.SuchasWarning, match="not finished"):
        assert suchas.Index(tmp_path).info()["documents"] < index.info()["documents"]
    assert suchas.build(crawl, tmp_path).info()["fingerprint"] == index.info()["fingerprint"]


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.parametrize("phrases", [PHRASES, PHRASES * 1000], ids=["few", "many"])
def test_an_index_goes_to_other_processes(index, start, phrases):
    expected = index.count(phrases).tolist()
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.apply_async(methodcaller("count", phrases), [index]).get(60).tolist() == expected


def test_the_command_is_the_same_release():
    assert command("--version") == [[f"suchas {suchas.__version__}"]]


def test_the_package_has_its_licence_texts():
    texts = {file.name: file.read_text("utf-8") for file in metadata.files("suchas") if "licenses" in file.parts}
    assert "Permission is hereby granted" in texts["LICENSE-MIT"]
    assert "TERMS AND CONDITIONS" in texts["LICENSE-APACHE"]
    assert "CC BY-SA 4.0" in texts["LICENSE-TAGGER.md"]
