#!/usr/bin/env python3
"""Time suchas beside tokengrams, infini-gram, tantivy and a plain suffix array, on the same words and phrases.

    benches/rivals.py INDEX [--work DIR] [--build-from WET_FOLDER] [--tokengrams-only]

INDEX has up to two billion words. The rivals, from PyPI, and our Python package are installed in a virtual environment
under the work folder, where the rivals' indexes are kept too (about 25 bytes a word). Times are printed only if all
counts agree.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any

from commands import evict, write

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ["tokengrams==0.3.3", "infini-gram==2.6.0", "numpy", "warcio"]
# The slower engines get the start of each list, which is in random order.
TOKENGRAMS_PHRASES = 100_000
INFINI_GRAM_PHRASES = 5_000
INFINI_GRAM_BUILD_BYTES = 65_000_000
ROUNDS = 3
RARE_PHRASES = 21
LISTS = ["present", "discriminators", "rare names", "cells"]
ONE = "one present phrase"
WORKS = {
    "present phrases": "present",
    "discriminator phrases": "discriminators",
    "grid cells": "cells",
    "one phrase at a time": ONE,
}
"""What the rows of `suchas bench` are called here."""
UNCOMMON = 1e-6
"""A word is uncommon if it is less than this share of the text."""

Counter = Callable[[list[int]], int]


def run(*command: object) -> str:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*command: object, repeats: int = 5) -> float:
    """The best time of a whole process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def rows(json_lines: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in json_lines.split("\n") if line]


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def numbers(path: Path) -> Sequence[int]:
    return memoryview(path.read_bytes()).cast("I")


def enter_environment(work: Path) -> None:
    """Start this script again with the rivals installed, unless they are."""
    folder = work / "venv"
    if Path(sys.prefix) != folder:
        if not (folder / "installed").exists():
            venv.create(folder, with_pip=True)
            run(folder / "bin/pip", "install", "--quiet", *PACKAGES)
            (folder / "installed").touch()
        os.execv(folder / "bin/python", [str(folder / "bin/python"), *sys.argv])


def words_folder(suchas: Path, index: Path, work: Path) -> Path:
    """Where the rivals' files for `index` are kept. Word ids belong to one build of an index, so those of others go."""
    info = json.loads(run(suchas, "info", "--index", index, "--format", "json"))
    words = work / f"words-{info['fingerprint']}-{info['index_bytes']}"
    for stale in set(work.glob("words-*")) - {words}:
        shutil.rmtree(stale)
    words.mkdir(exist_ok=True)
    return words


def open_rivals(folder: Path, tokengrams_only: bool) -> dict[str, tuple[Counter, int]]:
    """Each rival's counter over the exported words, and how many phrases it is given.

    Both keep a plain suffix array. Their own indexers would take hours or run out of memory, so their files are written
    from ours.
    """
    import numpy
    from infini_gram.engine import InfiniGramEngine
    from tokengrams import MemmapIndex

    words, suffixes = (numpy.memmap(folder / name, "<u4", "r") for name in ["words.u32", "suffixes.u32"])
    vocabulary = int(words.max()) + 2

    def convert(numbers: Any, name: str, change: Callable[[Any], Any]) -> None:
        if not (folder / name).exists():
            with (folder / "unfinished").open("wb") as file:
                for start in range(0, len(numbers), 1 << 24):
                    change(numbers[start : start + (1 << 24)]).tofile(file)
            (folder / "unfinished").rename(folder / name)
        # Reading a file leaves it in the page cache, as suchas's index is.
        run("cp", folder / name, os.devnull)

    convert(suffixes, "tokengrams.index", lambda some: some.astype("<u8"))
    tokengrams = MemmapIndex(str(folder / "words.u32"), str(folder / "tokengrams.index"), vocab=vocabulary)
    rivals: dict[str, tuple[Counter, int]] = {"tokengrams": (tokengrams.count, TOKENGRAMS_PHRASES)}
    if not tokengrams_only:
        # infini-gram compares bytes, which for big-endian ids is the order of the plain suffix array.
        width = ((words.nbytes - 1).bit_length() + 7) // 8
        convert(words, "tokenized.0", lambda some: some.astype(">u4"))
        convert(suffixes, "table.0", lambda some: (some.astype("<u8") * 4).view("u1").reshape(-1, 8)[:, :width].copy())
        numpy.zeros(1, "<u8").tofile(folder / "offset.0")
        engine = InfiniGramEngine(str(folder), eos_token_id=0, vocab_size=vocabulary, token_dtype="u32")
        rivals["infini-gram"] = (lambda ids: engine.count(ids)["count"], INFINI_GRAM_PHRASES)
    return rivals


def rare_names(present: list[str], occurrences: Callable[[list[str]], list[int]], total: int) -> list[str]:
    """One of 500 runs of 2 or 3 words, then one of 20,000 names of 1 or 2 words that start with an uncommon word."""
    chooser = random.Random(0)
    runs = [phrase.split() for phrase in present if all(map(str.isalpha, phrase.split()))]
    starts = occurrences([words[0] for words in runs])
    uncommon = (words for words, count in zip(runs, starts, strict=True) if count <= max(1, UNCOMMON * total))
    names = [" ".join(words[: chooser.randint(1, 2)]) for words in islice(uncommon, 20_000)]
    contexts = [" ".join(words[: chooser.randint(2, 3)]) for words in runs[:500]]
    return [f"{chooser.choice(contexts)} {chooser.choice(names)}" for _ in present]


def time_rival(name: str, rivals: dict[str, tuple[Counter, int]], phrases: Path, expected: list[int]) -> float:
    """Nanoseconds a phrase, on ready ids. A first pass maps the rival's pages in, and checks its counts."""
    count, most = rivals[name]
    ids, lengths = array("I", numbers(phrases.with_suffix(".ids"))), numbers(phrases.with_suffix(".lengths"))
    if name == "infini-gram":
        # It takes ids as they lie in its file.
        ids.byteswap()
    queries = [list(ids[start:end]) for start, end in islice(pairwise(accumulate(lengths, initial=0)), most)]
    agree(name, phrases, list(map(count, queries)), expected)
    start = time.perf_counter()
    list(map(count, queries))
    return (time.perf_counter() - start) * 1e9 / len(queries)


def time_python(index: Path, phrases: Path, expected: list[int]) -> dict[str, float]:
    """Nanoseconds a phrase through the Python package, from text, after a first pass as the rivals have."""
    from suchas import Index

    count, texts = Index(index, threads=1).count, lines(phrases)
    ways = {"a list": lambda: count(texts), "one at a time": lambda: list(map(count, texts[:TOKENGRAMS_PHRASES]))}
    times = {}
    for way, work in ways.items():
        agree("the Python package", phrases, [occurrences for _, occurrences in work()], expected)
        start = time.perf_counter()
        counts = work()
        times[way] = (time.perf_counter() - start) * 1e9 / len(counts)
    return times


def agree(engine: str, phrases: Path, theirs: Sequence[int], ours: Sequence[int]) -> None:
    for number, (their, our) in enumerate(zip(theirs, ours[: len(theirs)], strict=True)):
        if their != our:
            sys.exit(f"{engine} counts {their} and suchas {our} for {lines(phrases)[number]!r}")


def compare_counting(suchas: Path, plain: Path, index: Path, words: Path, lists: Path, tokengrams_only: bool) -> None:
    common = ("--index", index, "--threads", 1, "--quiet")

    def bench(*options: object) -> dict[str, float]:
        measured = rows(run(suchas, "bench", "--index", index, "--format", "json", *options))
        return {WORKS[row["work"]]: row["ns_a_count"] for row in measured}

    def counts(*options: object) -> list[dict[str, Any]]:
        return rows(run(suchas, "count", *common, "--format", "json", *options))

    def occurrences(phrases: list[str]) -> list[int]:
        return [row["occurrences"] for row in counts("--phrases", write(lists / "asked.txt", phrases))]

    bench("--save", lists, "--seconds", 0)
    files = {name: lists / f"{name}.txt" for name in [*LISTS, "patterns", "instances", "few"]}
    present, patterns, instances = (lines(files[name]) for name in ["present", "patterns", "instances"])
    grid = ("--patterns", files["patterns"], "--instances", files["instances"])
    filled = {(row["pattern"], row["instance"]): row["occurrences"] for row in counts(*grid)}
    chooser = random.Random(0)
    cells = [(chooser.choice(patterns), chooser.choice(instances)) for _ in range(1_000_000)]
    total = json.loads(run(suchas, "info", "--index", index, "--format", "json"))["words"]
    write(files["cells"], [pattern.replace("<X>", instance) for pattern, instance in cells])
    write(files["rare names"], rare_names(present, occurrences, total))
    write(files["few"], present[: 100 if tokengrams_only else 2000])

    ours = {name: occurrences(lines(files[name])) for name in LISTS[:-1]}
    ours["cells"] = [filled.get(cell, 0) for cell in cells]
    by_engine = [counts("--phrases", files["few"], "--engine", engine) for engine in ["tantivy", "table"]]
    agree("tantivy", files["few"], *([row["documents"] for row in found] for found in by_engine))
    plain_times = run(plain, index, words, *(files[name] for name in LISTS)).split()
    others = {"Plain suffix array": dict(zip(LISTS, map(float, plain_times), strict=True))}
    for name in LISTS:
        agree("the plain suffix array", files[name], numbers(files[name].with_suffix(".counts")), ours[name])
    rivals = open_rivals(words, tokengrams_only)
    if not tokengrams_only:
        others["infini-gram"] = {name: time_rival("infini-gram", rivals, files[name], ours[name]) for name in LISTS}
        others["tantivy"] = bench("--threads", 1, "--engine", "tantivy", "--phrases", 20_000)
    whole = {name: (("--phrases", files[name]), len(ours[name])) for name in LISTS[:-1]}
    whole["cells"] = (grid, len(patterns) * len(instances))

    def one_round() -> dict[str, dict[str, float]]:
        python = [] if tokengrams_only else LISTS[:-1]
        from_python = {name: time_python(index, files[name], ours[name]) for name in python}
        return {
            "tokengrams": {name: time_rival("tokengrams", rivals, files[name], ours[name]) for name in LISTS},
            "Library": bench("--threads", 1),
            "Whole process": {
                name: seconds(suchas, "count", *common, *given, repeats=2) * 1e9 / size
                for name, (given, size) in whole.items()
            },
            "Python": {name: ways["a list"] for name, ways in from_python.items()}
            | ({ONE: from_python["present"]["one at a time"]} if from_python else {}),
            "Two threads": bench("--threads", 2),
        }

    # A shared machine's speed drifts, so the close contests take turns, and each figure is its best round's.
    evict(index)
    rounds = [one_round() for _ in range(ROUNDS)]
    best = {way: {name: min(each[way][name] for each in rounds) for name in rounds[0][way]} for way in rounds[0]}
    others = {"tokengrams": best.pop("tokengrams"), **others}
    print("All counts agree. Nanoseconds a count on one thread, and in brackets the speed against tokengrams:\n")
    print(f"| Work | {' | '.join([*best, *others])} |")
    print("|---" * (len(best) + len(others) + 1) + "|")
    for work in [*LISTS, ONE]:
        theirs = [times.get(work, times["present"] if work == ONE else None) for times in others.values()]
        base = others["tokengrams"]["present" if work == ONE else work]
        shown = [f"{times[work]:,.1f} ({base / times[work]:.1f}×)" if work in times else "" for times in best.values()]
        print(f"| {work} | {' | '.join(shown + [f'{ns:,.0f}' if ns else '' for ns in theirs])} |")
    one = seconds(suchas, "count", "--index", index, "--quiet", lines(files["few"])[0], repeats=300)
    version = seconds(suchas, "--version", repeats=300)
    print(f"\n`suchas count PHRASE` takes {one * 1e3:.2f} ms, {one / version:.2f} times `suchas --version`.")


def pages(wet: Path) -> Iterator[bytes]:
    from warcio.archiveiterator import ArchiveIterator

    records = (record for path in sorted(wet.glob("*.gz")) for record in ArchiveIterator(path.open("rb")))
    return (record.content_stream().read() for record in records if record.rec_type == "conversion")


def compare_building(suchas: Path, wet: Path, scratch: Path) -> None:
    """suchas indexes all of the folder. infini-gram gets the start of it, as the JSON Lines that it reads."""
    (scratch / "data").mkdir()
    taken = 0
    with gzip.open(scratch / "data/pages.jsonl.gz", "wt", compresslevel=1, encoding="utf-8") as file:
        for text in pages(wet):
            print(json.dumps({"text": text.decode(errors="replace")}), file=file)
            taken += len(text)
            if taken >= INFINI_GRAM_BUILD_BYTES:
                break
    indexer = (sys.executable, "-m", "infini_gram.indexing", "--token_dtype", "u8", "--cpus", 2, "--mem", 8)
    places = ("--data_dir", scratch / "data", "--save_dir", scratch / "theirs", "--ulimit", 1024)
    theirs = taken / seconds(*indexer, *places, repeats=1) / 1e6
    elapsed = seconds(suchas, "index", wet, "--index", scratch / "ours", "--threads", 2, "--quiet", repeats=1)
    info = json.loads(run(suchas, "info", "--index", scratch / "ours", "--format", "json"))
    ours, size = info["text_bytes"] / elapsed / 1e6, info["index_bytes"] / info["text_bytes"]
    print(f"\nOn two cores suchas indexes {ours:.1f} MB of text a second ({elapsed:.1f} s in all),", end=" ")
    print(f"and infini-gram {theirs:.1f}: {ours / theirs:.1f}×. The index is {size:.2f} times the text.")


def compare_locating(suchas: Path, index: Path, wet: Path, scratch: Path) -> None:
    """Whole processes, taking turns, on phrases with up to ten hits. ripgrep reads the same pages as plain text."""
    (scratch / "text").write_bytes(b"\n".join(pages(wet)))
    counted = rows(run(suchas, "count", "--index", index, "--format", "json", "--phrases", scratch / "few.txt"))
    rare = [row["phrase"] for row in counted if row["occurrences"] <= 10][:RARE_PHRASES]
    ways = [(suchas, "locate", "--index", index), ("rg", "-i", "-F"), ("rg", "-F")]
    times = [[seconds(*way, "--", phrase, *[scratch / "text"] * (way[0] == "rg")) for way in ways] for phrase in rare]
    ours = statistics.median(each[0] for each in times)
    any_case, one_case = (sorted(each[way] / each[0] for each in times) for way in [1, 2])
    print(
        f"\n`suchas locate` takes {ours * 1e3:.1f} ms on a rare phrase. That is {statistics.median(any_case):.1f}",
        end=" ",
    )
    print(f"times as fast as `rg -i -F` ({any_case[0]:.0f} to {any_case[-1]:.0f}),", end=" ")
    print(f"and {statistics.median(one_case):.1f} times `rg -F`, which misses other letter cases.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("--work", type=Path, default=ROOT / "target/rivals")
    parser.add_argument(
        "--build-from", type=Path, help="the same pages as gzipped WET, to time locate (needs rg) and building"
    )
    parser.add_argument("--tokengrams-only", action="store_true", help="leave out the slow rivals, and Python")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    enter_environment(work)

    run("cargo", "build", "--manifest-path", ROOT / "Cargo.toml", "--release", "--bins", "--example", "plain")
    if not arguments.tokengrams_only:
        run(sys.executable, "-m", "pip", "install", "--quiet", ROOT / "python")
    suchas, plain = ROOT / "target/release/suchas", ROOT / "target/release/examples/plain"
    words = words_folder(suchas, arguments.index, work)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        compare_counting(suchas, plain, arguments.index, words, Path(scratch), arguments.tokengrams_only)
        if arguments.build_from:
            compare_locating(suchas, arguments.index, arguments.build_from, Path(scratch))
            compare_building(suchas, arguments.build_from, Path(scratch))


if __name__ == "__main__":
    main()
