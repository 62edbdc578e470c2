"""Runs the examples of the walkthrough and the Python page as they stand."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.commands import BIN, environment

DOCS = Path(__file__).parents[2] / "docs"


def run_page(page, language, program, folder):
    """Also checks that every line which the page shows as output was printed, whatever the probabilities."""

    def blocks(kind):
        return "".join(re.findall(rf"^```{kind}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S))

    def lines(text):
        return {" ".join(re.sub(r"\d\.\d+( +\d+ +\d+ *$)?", "P", line).split()) for line in text.splitlines()}

    (folder / "examples").write_text(blocks(language))
    settings = environment(PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}")
    done = subprocess.run(
        [*program, "examples"], cwd=folder, env=settings, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert blocks("text") and not lines(blocks("text")) - lines(done.stdout) - {""}, done.stdout


def test_the_walkthrough_ends_in_a_corrected_export(tmp_path):
    run_page("walkthrough.md", "sh", ["sh", "-e"], tmp_path)
    rows = list(csv.DictReader((tmp_path / "people.csv").read_text().splitlines()))
    corrected = {(row["name"], row["verb"]) for row in rows if row["labelled_by"] == "correction"}
    assert corrected == {("Joseph R. Biden", "listen"), ("Barack Obama", "smile")}


def test_the_python_page_runs_as_a_script_with_no_main_guard(demo, tmp_path):
    shutil.copytree(demo[0] / "crawl", tmp_path / "wdw-demo" / "crawl")
    run_page("python.md", "python", [sys.executable, "-W", "error"], tmp_path)
