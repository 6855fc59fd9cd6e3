"""--conf, and the command `maintain`."""

import pytest
from typer.testing import CliRunner

import mineru_spark as ms
from mineru_spark.cli import app


@pytest.mark.parametrize("words", ["parse in out", "estimate in", "export out to", "doctor", "maintain out"])
@pytest.mark.parametrize("conf", ["s3cret", "=s3cret", "a key=s3cret"])
def test_a_malformed_setting_is_refused_and_not_repeated(words, conf):
    result = CliRunner().invoke(app, [*words.split(), "--conf", "a.b=c", "--conf", conf])
    assert result.exit_code == 2 and "number 2 is not KEY=VALUE" in result.stderr and "s3cret" not in result.stderr


def test_a_running_session_takes_what_it_can(spark, tmp_path, monkeypatch):
    monkeypatch.setitem(vars(ms), "maintain", lambda spark, _, files_path: (spark.conf.get("our.note"), files_path))
    words = ["maintain", str(tmp_path), "--files-path=files"]
    result = CliRunner().invoke(app, [*words, "--conf=our.note=a=b", "--conf=spark.driver.memory=77g"])
    assert (result.exit_code, result.stdout) == (0, "('a=b', 'files')\n")
    assert "spark.driver.memory is ignored" in result.stderr
    result = CliRunner().invoke(app, [*words, "--conf=spark.sql.shuffle.partitions=many"])
    assert result.exit_code == 2 and "--conf spark.sql.shuffle.partitions:" in result.stderr
