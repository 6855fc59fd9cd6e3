"""Released columns keep their types, and released jobs their exit codes."""

import json

import pytest

from mineru_spark.cli import app
from tests.support.pdfs import folder_of, text_pdf
from tests.support.surface import RELEASES, column_surface, lost


@pytest.mark.parametrize("format", ["parquet", "delta"])
def test_every_released_column_is_still_there(spark, tmp_path, format):
    now = column_surface(spark, tmp_path, format)
    assert [each for release in RELEASES for each in lost(json.loads(release.read_text())["columns"], now)] == []


@pytest.mark.parametrize(("content", "code"), [(text_pdf(), 0), (b"no", 3)], ids=["good", "bad"])
def test_a_users_copy_of_the_batch_job_gets_its_exit_code(spark, tmp_path, content, code):
    folder = folder_of(tmp_path / "in", {"a.pdf": content})
    with pytest.raises(SystemExit) as ended:
        app(["parse", str(folder), str(tmp_path / "out"), "--mode=text"], prog_name="batch.py")
    assert ended.value.code == code
