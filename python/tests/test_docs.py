import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, SAMPLE


@pytest.mark.parametrize("page", ["python.md", "cluster.md"])
def test_the_examples_run(page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    tested = [example for example in examples if not example.startswith("# Untested")]
    assert tested
    (tmp_path / "crawl").mkdir()
    shutil.copy(SAMPLE, tmp_path / "crawl")
    (tmp_path / "examples.py").write_text("\n".join(tested), encoding="utf-8")
    subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, check=True, timeout=600)
    assert list(tmp_path.glob("out/**/report.html"))
