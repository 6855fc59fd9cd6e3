"""Runs every example in the README and docs/, with the scripted server in the model's place."""

import re
import runpy
import shlex
import shutil
import sys

import pytest
import yaml
from typer.main import get_command
from typer.testing import CliRunner

from mineru_spark import Options
from mineru_spark.cli import app
from mineru_spark.core.errors import Code
from tests.support.pdfs import EXAMPLES, ROOT, folder_of, text_pdf

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These start processes of their own, and are run by the file named.
RUN_ELSEWHERE = {
    "scripts/demo": "tests/processes/test_real_model.py",
    "scripts/test": ".ci/run",
    "pip install": "tests/processes/test_install.py",
    "mineru-spark serve": "tests/unit/test_serve.py",
    "mineru-spark prepare": "tests/unit/test_checkpoints.py",
    "spark-submit": "tests/processes/test_jobs.py",
}


def examples(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run_command(line, monkeypatch):
    words = shlex.split(line, comments=True)
    if places := [place for start, place in RUN_ELSEWHERE.items() if line.startswith(start)]:
        assert (ROOT / places[0]).exists()
    elif words[0] == "mineru-spark":
        result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    else:
        assert words[:2] == ["python", "-m"]
        monkeypatch.setattr(sys, "argv", words[2:])
        runpy.run_module(words[2], run_name="__main__")


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(spark, server, page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples/pdfs")
    folder_of(tmp_path / "corpus/dpbench", {"page.pdf": text_pdf(), "page.md": b"The harbour authority"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINERU_VL_SERVER", server.url)
    # A JVM cannot change its directory, so relative paths are resolved here.
    monkeypatch.setattr("mineru_spark.spark.storage.file_systems._jvm", lambda _: None)
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(text, names)
        elif language == "sql":
            for statement in filter(str.strip, text.split(";")):
                spark.sql(statement).collect()
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                run_command(line, monkeypatch)
        elif language == "yaml":
            (version,) = yaml.safe_load(text)["version_configs"].values()
            _, name, *flags = version["run_command"].replace("{{port}}", "1").split()
            assert get_command(app).commands[name].make_context(name, flags).params["port"] == 1
        else:
            assert language == "text"


def test_every_option_and_error_code_is_documented():
    assert [name for name in Options.model_fields if f"`{name}`" not in (ROOT / "docs/options.md").read_text()] == []
    assert [code for code in Code if f"`{code}`" not in (ROOT / "docs/errors.md").read_text()] == []
