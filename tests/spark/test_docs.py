"""Runs the examples in the README and docs/, with the scripted server in the model's place."""

import os
import re
import runpy
import shlex
import shutil
import sys

import nbformat
import pytest
import yaml
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from typer.main import get_command
from typer.testing import CliRunner

from mineru_spark import Options
from mineru_spark.cli import app
from mineru_spark.core.errors import Code
from mineru_spark.spark.files import access
from tests.support.pdfs import EXAMPLES, ROOT, folder_of, text_pdf

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LONG = ("files.md", "jobs.md", "reruns.md")
SLOW = ("chunks.md", "extract.md", "inbox.md", "ocr.md", "routes.md", "storage.md", "streams.md", "upkeep.md")
# These install, serve, download or submit, so they are not run here.
NOT_RUN = (
    "scripts/",
    "pip install",
    "mineru-spark serve",
    "mineru-spark prepare",
    "mineru-spark review",
    "spark-submit",
)


class HadoopFilesHere(access.HadoopFiles):
    """A JVM cannot change its directory, so relative paths are resolved here."""

    def __init__(self, spark, root):
        super().__init__(spark, root if ":" in root else os.path.abspath(root))


def examples(page):
    """The language and text of each example that is run."""
    found = []
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        if language == "sh":
            lines = text.replace("\\\n", " ").splitlines()
            found += [(language, line) for line in lines if not line.startswith(NOT_RUN)]
        elif language != "text":
            found.append((language, text))
    return found


def run_command(line, monkeypatch):
    words = shlex.split(line, comments=True)
    if words[0] == "mineru-spark":
        result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    else:
        assert words[:2] == ["python", "-m"]
        monkeypatch.setattr(sys, "argv", words[2:])
        runpy.run_module(words[2], run_name="__main__")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(
            page,
            id=page.name,
            marks=[pytest.mark.long] * (page.name in LONG) + [pytest.mark.slow] * (page.name in SLOW),
        )
        for page in PAGES
        if examples(page)
    ],
)
def test_examples_run(spark, server, page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES.parent, tmp_path / "examples")
    folder_of(tmp_path / "corpus/dpbench", {"page.pdf": text_pdf(), "page.md": b"The harbour authority"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINERU_VL_SERVER", server.url)
    monkeypatch.setattr(access, "HadoopFiles", HadoopFilesHere)
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(text, names)
        elif language == "sql":
            for statement in filter(str.strip, text.split(";")):
                spark.sql(statement).collect()
        elif language == "sh":
            run_command(text, monkeypatch)
        elif language == "yaml":
            (version,) = yaml.safe_load(text)["version_configs"].values()
            _, name, *flags = version["run_command"].replace("{{port}}", "1").split()
            assert get_command(app).commands[name].make_context(name, flags).params["port"] == 1
        else:
            pytest.fail(f"No way to run {language!r}.")


SHOWN = {
    "sql-tour": ["P-102"],
    "invoices": ["4 records", "PO-1207"],
    "chunks": ["Best answer: ### 3.1 Next steps", "mineru-preview"],
}


@pytest.mark.long
@pytest.mark.parametrize("name", sorted({each.stem for each in ROOT.glob("notebooks/*.ipynb")} - {"quick-start"}))
def test_notebook_runs(spark, server, name, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.setenv("MINERU_VL_SERVER", server.url)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setattr(access, "HadoopFiles", HadoopFilesHere)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell, shown = InteractiveShell.instance(), []
    shell.display_formatter.active_types = ["text/plain", "text/html"]
    try:
        with capture_output() as captured:
            for cell in nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4).cells:
                if cell.cell_type == "code":
                    (ran := shell.run_cell(cell.source)).raise_error()
                    shown.append(shell.display_formatter.format(ran.result, include=["text/html"])[0])
    finally:
        InteractiveShell.clear_instance()
    outputs = captured.stdout + str([each.data for each in captured.outputs] + shown)
    assert [text for text in SHOWN[name] if text not in outputs] == []


def test_every_option_and_error_code_is_documented():
    assert [name for name in Options.model_fields if f"`{name}`" not in (ROOT / "docs/options.md").read_text()] == []
    assert [code for code in Code if f"`{code}`" not in (ROOT / "docs/errors.md").read_text()] == []
