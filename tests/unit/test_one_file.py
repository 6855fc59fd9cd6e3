"""`show` and `parse_file`."""

import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import mineru_spark as ms
from mineru_spark.cli import app
from tests.support.office import word_file
from tests.support.pdfs import EXAMPLES, marked_markdown, marked_pdf, text_pdf
from tests.support.running import parse_file

REPORT = EXAMPLES / "pump-report.pdf"


def show(*words):
    return CliRunner().invoke(app, ["show", *map(str, words)])


def test_show_prints_only_the_markdown_and_needs_neither_spark_nor_java(tmp_path):
    (tmp_path / "pyspark.py").write_text("raise SystemExit('Spark was imported')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PATH": "", "JAVA_HOME": "", "LC_ALL": "C"}
    command = [sys.executable, "-m", "mineru_spark", "show", REPORT, "--mode", "text", "--html", tmp_path / "a.html"]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    parsed = parse_file(REPORT.read_bytes(), mode="text")
    assert done.stdout.decode() == f"{parsed.markdown}\n" and b"needs_model" in done.stderr
    assert (tmp_path / "a.html").read_text().count("data:image/jpeg") == parsed.page_count


def test_parse_file_takes_a_path_or_bytes_and_the_options_of_parse(tmp_path, model):
    (tmp_path / "a").write_bytes(marked_pdf(1, 3, encrypt="secret"))
    parsed = ms.parse_file(tmp_path / "a", **model, password="secret", page_range="1-2", revision="r1")
    assert (parsed.markdown, parsed.model_revision) == (marked_markdown(1, 2), "r1")
    assert ms.parse_file(word_file("Text.")).markdown == "Text."
    with pytest.raises(ms.UsageError, match="Cannot read"):
        ms.parse_file(tmp_path)


def test_exit_codes_of_show(tmp_path):
    (tmp_path / "bad.pdf").write_bytes(b"no")
    (tmp_path / "good.pdf").write_bytes(text_pdf())
    bad = show(tmp_path / "bad.pdf", "--html", tmp_path / "a.html")
    assert (bad.exit_code, bad.stdout, "not_pdf" in bad.stderr) == (3, "", True)
    assert show(tmp_path / "missing.pdf").exit_code == 2
    assert show(tmp_path / "good.pdf", "--html", tmp_path / "good.pdf").exit_code == 2
    assert (tmp_path / "good.pdf").read_bytes() == text_pdf()
