import json

import pytest
from typer.testing import CliRunner

from mineru_spark.cli import app
from mineru_spark.spark.api.session import COLD_SESSIONS
from mineru_spark.spark.api.warm_up import warming_up
from tests.support.pdfs import folder_of, marked_pdf, text_pdf


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_json_progress_and_the_exit_code_for_failed_documents(spark, tmp_path):
    folder = folder_of(tmp_path / "in", {"good.pdf": text_pdf(), "bad.pdf": b"no"})
    result = command("parse", folder, tmp_path / "out", "--mode", "text", "--json")
    assert (result.exit_code, json.loads(result.stdout)["documents_by_error"]) == (3, {"not_pdf": 1})
    assert "1/1 pages" in result.stderr
    result = command("parse", folder, tmp_path / "out", "--mode", "text", "--max-failed", "0.5")
    assert result.exit_code == 0 and "2 unchanged" in result.stdout and "begins:" not in result.stdout
    folder_of(tmp_path / "in", {"new.pdf": text_pdf()})
    assert "The harbour authority" in command("parse", tmp_path / "in", tmp_path / "out", "--mode", "text").stdout


@pytest.mark.parametrize("words", [["--mode", "fast"], ["--dpi", "many"], []])
def test_wrong_usage_exits_with_2(spark, tmp_path, words):
    result = command("parse", tmp_path / "absent", tmp_path / "out", *words)
    assert result.exit_code == 2 and result.stderr.startswith("Error: ")


def test_the_warm_up_whose_faults_are_silent_does_run(spark):
    tracker, events = spark.sparkContext.statusTracker(), spark.sparkContext._jsc.sc().listenerBus()
    events.waitUntilEmpty()
    before = set(tracker.getJobIdsForGroup())
    COLD_SESSIONS.add(spark)
    with warming_up(spark):
        pass
    events.waitUntilEmpty()
    assert {tracker.getJobInfo(job).status for job in set(tracker.getJobIdsForGroup()) - before} == {"SUCCEEDED"}


def test_a_failed_run_exits_with_1(spark, server, tmp_path):
    server.key = "s3cret"
    result = command(
        "parse", folder_of(tmp_path / "in", {"a.pdf": marked_pdf(1, 1)}), tmp_path / "out", "--server-url", server.url
    )
    assert result.exit_code == 1 and "refused the API key" in result.stderr
