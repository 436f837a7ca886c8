import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import suchas

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "corpus/sample.warc.wet"


def command(*arguments):
    """The rows that the installed command prints."""
    program = Path(sys.executable).with_name("suchas")
    done = subprocess.run([program, *map(str, arguments)], check=True, stdout=subprocess.PIPE, encoding="utf-8")
    return list(csv.reader(io.StringIO(done.stdout), delimiter="\t"))


def lists(folder):
    """The bytes of each table in a folder of results."""
    tables = {path.name: path.read_bytes() for path in Path(folder).glob("*.tsv")}
    assert tables
    return tables


@pytest.fixture(scope="session")
def crawl(tmp_path_factory):
    """The sample, and a dozen files of random words that give a build something to do."""
    folder = tmp_path_factory.mktemp("crawl")
    (folder / SAMPLE.name).write_bytes(SAMPLE.read_bytes())
    chooser = random.Random(0)
    for number in range(12):
        texts = (" ".join(f"w{chooser.randrange(50)}" for _ in range(200)) for _ in range(100))
        pages = (
            json.dumps({"url": f"http://noise.example/{number}/{n}", "text": text}) for n, text in enumerate(texts)
        )
        (folder / f"noise-{number}.jsonl").write_text("\n".join(pages))
    return folder


@pytest.fixture(scope="session")
def index(crawl, tmp_path_factory):
    return suchas.build(crawl, tmp_path_factory.mktemp("index"))
