"""The manual's code runs, a page at a time, in a folder with the examples."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import facevalue

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), ROOT / "docs/tour.ipynb"]
RUNNERS = {"sh": ["bash", "-euc"], "r": ["Rscript", "-e"]}


def blocks(page):
    if page.suffix == ".ipynb":
        cells = json.loads(page.read_text("utf-8"))["cells"]
        return [("python", "".join(c["source"])) for c in cells if c["cell_type"] == "code"]
    return re.findall(r"^```(sh|python|r)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(page, data, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = ["import subprocess as _subprocess"]
    for language, code in blocks(page):
        if language == "python":
            script.append(code)
        elif shutil.which(RUNNERS[language][0]) or os.environ.get("CI"):
            script.append(f"_subprocess.run({[*RUNNERS[language], code]!r}, check=True)")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "FACEVALUE_DATA": str(data.resolve())}
    result = subprocess.run(
        [sys.executable, "-c", "\n".join(script)],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
    )
    assert result.returncode == 0, result.stderr.decode()[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_function_is_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text("utf-8")))
    assert {name for name in facevalue.__all__ if name.islower()} <= listed
