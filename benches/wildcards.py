#!/usr/bin/env python3
"""Time `phrases` beside ripgrep and wimbd, and `overlap` beside infini-gram.

    benches/wildcards.py INDEX OTHER_INDEX [--work DIR]

The passages for `overlap` come from OTHER_INDEX, and a tenth of them get 50 words from INDEX. ripgrep must be installed.
wimbd and infini-gram are installed under the work folder.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from array import array
from itertools import accumulate, islice, pairwise
from pathlib import Path

from commands import passages, write
from rivals import ROOT, Counter, enter_environment, numbers, open_rivals, rows, run, seconds, words_folder

WIMBD = "0.3.0"
PATTERNS = [
    "as * as possible",
    "(take|takes|took) a * decision",
    "* rain",
    "heavy *",
    "the * of * is",
    "one of the most * in the",
    "* * University",
    "cities such as * and *",
    "a * cup of *",
    "not only * but also *",
    "an un*able *",
    "walk* (to|towards|toward) the *",
    "the *est * in the world",
    "from * to * in",
    "(he|she) was * in *",
    "too * to *",
    "* of the year",
    "it is * that",
    "in the * century",
    "(very|highly|) *ly * results",
]
PASSAGES, PASSAGE_WORDS, COPIED_WORDS, MIN_WORDS = 10_000, 200, 50, 8
INFINI_GRAM_PASSAGES = 100
"""infini-gram gets only so many, and its time is scaled up."""


def regular_expression(pattern: str) -> str:
    """The same words, with single spaces between them, which is less than suchas finds."""
    optional = re.sub(r"\(([^()]*)\|\) ", r"(?:(\1) )?", pattern)
    return r"\b" + re.sub(r"(?<!\w)\*(?!\w)", r"\\w+", optional).replace("*", r"\w*") + r"\b"


def compare_patterns(suchas: Path, index: Path, text: Path) -> None:
    print("| Pattern | Phrases | suchas, ms | ripgrep, ms | Ratio |\n|---|---|---|---|---|")
    ratios = []
    for pattern in PATTERNS:
        command = (suchas, "phrases", "--index", index, "--quiet", pattern)
        found, ours = len(rows(run(*command, "--format", "json"))), seconds(*command)
        # With no output to look at, ripgrep would stop at the first match.
        theirs = seconds("sh", "-c", 'rg -i -o "$0" "$1" | cat', regular_expression(pattern), text, repeats=2)
        ratios.append(theirs / ours)
        shown = pattern.replace("|", r"\|")
        print(f"| `{shown}` | {found:,} | {ours * 1e3:.1f} | {theirs * 1e3:.0f} | {ratios[-1]:.0f} |", flush=True)
    print(f"\nThe median is {statistics.median(ratios):.0f} times ripgrep ({min(ratios):.0f} to {max(ratios):.0f}).\n")


def compare_commonest(suchas: Path, index: Path, pages: list[Path], work: Path) -> None:
    if not (work / "bin/wimbd").exists():
        run("cargo", "install", "--quiet", "wimbd", "--version", WIMBD, "--root", work)
    for words in [1, 3, 10]:
        ours = seconds(suchas, "phrases", "--index", index, "--quiet", "--words", words, "--limit", 100)
        theirs = seconds(work / "bin/wimbd", "topk", *pages, "--ngram", words, "--topk", 100, "--quiet", repeats=1)
        print(f"The commonest of {words} words: {ours:.3f} s, and wimbd {theirs:.0f} s: {theirs / ours:.0f}×.")


def longest_matches(count: Counter, ids: list[int]) -> int:
    """How many stretches there are, with about one count a word. It does not try other breaks, as suchas does."""
    start = end = found = 0
    while (end := max(end + 1, start + MIN_WORDS)) <= len(ids):
        if count(ids[start:end]):
            while end < len(ids) and count(ids[start : end + 1]):
                end += 1
            found += 1
        else:
            end -= 1
        start += 1
    return found


def compare_overlap(suchas: Path, plain: Path, index: Path, other: Path, words: Path, scratch: Path) -> None:
    random.seed(0)
    texts, copies = passages(other, PASSAGE_WORDS, PASSAGES), passages(index, COPIED_WORDS, PASSAGES // 10)
    for number, copy in zip(range(0, PASSAGES, 10), copies, strict=True):
        own = texts[number].split()
        texts[number] = " ".join([*own[:100], copy, *own[100 + COPIED_WORDS :]])
    command = (suchas, "overlap", "--index", index, "--quiet", write(scratch / "passages.txt", texts))
    found, ours = len(rows(run(*command, "--format", "json"))), seconds(*command)

    few = write(scratch / "few.txt", texts[:INFINI_GRAM_PASSAGES])
    run(plain, index, words, few)
    count, _ = open_rivals(words, tokengrams_only=False)["infini-gram"]
    ids = array("I", numbers(few.with_suffix(".ids")))
    ids.byteswap()
    bounds = islice(pairwise(accumulate(numbers(few.with_suffix(".lengths")), initial=0)), INFINI_GRAM_PASSAGES)
    start = time.perf_counter()
    matches = sum(longest_matches(count, list(ids[first:last])) for first, last in bounds)
    theirs = (time.perf_counter() - start) * PASSAGES / INFINI_GRAM_PASSAGES
    print(f"`overlap` finds {found:,} spans in {ours:.2f} s. infini-gram finds {matches} in the first", end=" ")
    print(
        f"{INFINI_GRAM_PASSAGES} passages, and would take {theirs:.0f} s for all: {theirs / ours:.0f}×.\n", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("other", type=Path, metavar="other_index")
    parser.add_argument("--work", type=Path, default=ROOT / "target/rivals")
    arguments = parser.parse_args()
    work, index, built = arguments.work.resolve(), arguments.index, ROOT / "target/release"
    enter_environment(work)

    run("cargo", "build", "--manifest-path", ROOT / "Cargo.toml", "--release", "--bins", "--examples")
    suchas = built / "suchas"
    with tempfile.TemporaryDirectory(dir=work) as folder:
        scratch = Path(folder)
        run(built / "examples/export", index, scratch)
        compare_patterns(suchas, index, scratch / "text.txt")
        words = words_folder(suchas, index, work)
        compare_overlap(suchas, built / "examples/plain", index, arguments.other, words, scratch)
        compare_commonest(suchas, index, sorted(scratch.glob("*.jsonl.gz")), work)


if __name__ == "__main__":
    main()
