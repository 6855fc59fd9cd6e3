from typer.testing import CliRunner

from mineru_spark.cli import app
from mineru_spark.core.options import Options
from mineru_spark.spark.api.doctor import examine
from mineru_spark.worker import trial
from tests.support.server import doctags


def faults(places):
    return {each.subject: each for findings in places.values() for each in findings if each.remedy}


def test_a_sound_set_up_passes(spark, server):
    result = CliRunner().invoke(app, ["doctor", "--server-url", server.url, "--format", "delta"])
    assert result.exit_code == 0, result.output
    driver, executor = result.output.split("\nexecutor ")
    assert all(word in driver for word in ("Java", spark.version, "Delta", "memory"))
    assert "serves scripted" in executor and "mineru-spark" in executor


def test_a_broken_model_is_named_with_its_remedy(spark, vllm):
    places = examine(Options.of(vllm.options), None)
    found = {each.subject: each.found for each in list(places.values())[-1]}
    assert (found["back end"], found["devices"]) == ("vllm", "cpu") and not vllm.starts()
    (model,) = faults(places).values()
    assert "weights are missing" in model.found and "prepare" in model.remedy


def test_a_missing_java_is_found_before_spark_starts(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1 and "apt-get install" in result.output and "executor" not in result.output


def test_deep_has_each_executor_read_pages_once(spark, server):
    words = ["doctor", "--deep", "--pipeline=granite-docling", f"--server-url={server.url}", "--max-in-flight=2"]
    result = CliRunner().invoke(app, words)
    assert result.exit_code == 1 and "The test page was misread as 'Document" in result.output
    server.answer, server.requests = lambda _: doctags(" ".join(trial.LINES)), []
    result = CliRunner().invoke(app, words)
    assert (result.exit_code, result.output.count("pages a second"), len(server.requests)) == (0, 1, 4)
