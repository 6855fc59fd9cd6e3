from typer.testing import CliRunner

from mineru_spark.cli import app
from mineru_spark.core.options import Options
from mineru_spark.spark.api.doctor import examine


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
