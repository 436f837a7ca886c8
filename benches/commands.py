#!/usr/bin/env python3
"""Time every command, as a whole process, on each of some indexes.

    benches/commands.py [--only REGEX] INDEX...

Phrases are drawn from the first index. A time is the best of up to five runs, in seconds.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

SUCHAS = Path(__file__).resolve().parent.parent / "target/release/suchas"
COMMON_WORDS = ["the", "of", "and", "in", "to", "a", "is", "was", "for", "that", "on", "as"]
COLD = " (cold page cache)"


def output(*arguments: object) -> str:
    return subprocess.run([SUCHAS, "--quiet", *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def write(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def passages(index: Path, words: int, count: int) -> list[str]:
    """Runs of so many words from the index's text, repeated if it has too few."""
    hits = output("locate", "and", "--index", index, "--limit", 4 * count, "--context", words, "--format", "json")
    lines = ("".join(json.loads(hit)[part] for part in ["left", "match", "right"]) for hit in hits.split("\n") if hit)
    found = [" ".join(line.split()[:words]) for line in lines if len(re.findall(r"\S+", line)) >= words]
    return random.choices(found, k=count) if found else []


def workloads(index: Path, folder: Path) -> dict[str, list[object]]:
    random.seed(0)
    output("bench", "--index", index, "--seconds", 0, "--save", folder)
    present, patterns = folder / "present.txt", ["--patterns", folder / "patterns.txt", "--instances"]
    common = [" ".join(random.choices(COMMON_WORDS, k=random.randint(2, 6))) for _ in range(2_000_000)]
    names = present.read_text(encoding="utf-8").split("\n")
    million = write(folder / "million.txt", [name for name in names if name.replace(" ", "").isalpha()][:1_000_000])
    fifty = write(folder / "fifty.txt", passages(index, 50, 100_000))
    long = write(folder / "long.txt", passages(index, 200, 20_000))
    return {
        "count, one phrase": ["count", "cities such as"],
        f"count, one phrase{COLD}": ["count", "cities such as"],
        "count, 2M present phrases": ["count", "--phrases", present],
        f"count, 2M present phrases{COLD}": ["count", "--phrases", present],
        "count, 2M discriminators": ["count", "--phrases", folder / "discriminators.txt"],
        "count, 2M phrases of common words": ["count", "--phrases", write(folder / "common.txt", common)],
        "count, 100,000 passages of 50 words": ["count", "--phrases", fifty],
        "count, the same with --ngrams 13": ["count", "--phrases", fifty, "--ngrams", 13],
        "count, 20,000 passages of 200 words": ["count", "--phrases", long],
        "count, grid of 500 by 20,000": ["count", *patterns, folder / "instances.txt"],
        "count, grid of 500 by a million": ["count", *patterns, million],
        "count The --match case --by site": ["count", "The", "--match", "case", "--by", "site"],
        "fill, a rare pattern": ["fill", "headquartered in <X>"],
        "fill 'in <X>'": ["fill", "in <X>"],
        "overlap, 20,000 passages of 200 words": ["overlap", long],
        "phrases 'as * as possible'": ["phrases", "as * as possible"],
        "phrases 'un*able'": ["phrases", "un*able"],
        "phrases '* of the'": ["phrases", "* of the"],
        "phrases '* rain' --sort pmi": ["phrases", "* rain", "--sort", "pmi"],
        "phrases, the 100 commonest of 3 words": ["phrases", "--words", 3, "--limit", 100],
        "phrases, the 100 commonest of 10 words": ["phrases", "--words", 10, "--limit", 100],
        "locate, a rare phrase": ["locate", "cities such as"],
        "locate, 100,000 passages": ["locate", "--phrases", fifty],
        "locate 'of the'": ["locate", "of the"],
        "search, two words": ["search", "capital city"],
        "search, a phrase of common words": ["search", '"one of the"'],
        "info": ["info"],
        "verify": ["verify"],
    }


def evict(index: Path) -> None:
    for path in filter(Path.is_file, index.iterdir()):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seconds(index: Path, arguments: list[object], cold: bool) -> float:
    times: list[float] = []
    while len(times) < 2 or (len(times) < 5 and sum(times) < 2):
        if cold:
            evict(index)
        start = time.perf_counter()
        command = [SUCHAS, "--quiet", "--index", index, *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("indexes", metavar="INDEX", type=Path, nargs="+")
    parser.add_argument("--only", default="", help="only the commands whose names match this regular expression")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        commands = workloads(arguments.indexes[0], Path(folder))
        names = [name for name in commands if re.search(arguments.only, name)]
        # One index at a time, so that it need not share the page cache.
        columns = [[seconds(index, commands[name], COLD in name) for name in names] for index in arguments.indexes]
    print(f"| Command | {' | '.join(index.name for index in arguments.indexes)} |")
    print("|---" * (len(columns) + 1) + "|")
    for name, *times in zip(names, *columns, strict=True):
        print(f"| {name} | {' | '.join(f'{each:.3g}' for each in times)} |")


if __name__ == "__main__":
    main()
