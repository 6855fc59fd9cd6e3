"""Nothing that a release's user docs showed may go or change. tests/spark has the columns, which take a JVM."""

import json

import pytest
from typer.testing import CliRunner

import mineru_spark as ms
from mineru_spark.cli import app
from tests.support.surface import RELEASES, WITHOUT_SPARK, lost, signature


@pytest.mark.parametrize("part", WITHOUT_SPARK)
@pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.stem)
def test_what_was_released_is_still_there(release, part):
    assert lost(json.loads(release.read_text())[part], WITHOUT_SPARK[part]()) == []


@pytest.mark.parametrize(
    ("now", "breaks"),
    [
        (lambda a, b=1, c=2: None, False),
        (lambda a=0, b=1: None, False),
        (lambda a, b=2: None, True),
        (lambda a, c=2, b=1: None, True),
        (lambda a, b=1, *, c: None, True),
        (lambda a: None, True),
    ],
)
def test_the_guard_tells_a_break_from_an_addition(now, breaks):
    assert RELEASES and bool(lost(signature(lambda a, b=1: None), signature(now))) == breaks


@pytest.mark.parametrize(
    ("error", "code"), [(ms.EngineError, 1), (ms.OutputBusyError, 1), (ms.LedgerError, 1), (ms.UsageError, 2)]
)
def test_exit_codes_of_errors(monkeypatch, error, code):
    def fail(*_, **__):
        raise error("The cause.")

    monkeypatch.setattr(ms, "prepare_pipeline", fail)
    result = CliRunner().invoke(app, ["prepare", "folder"])
    assert (result.exit_code, result.stderr) == (code, "Error: The cause.\n")
