"""A job as cron starts it, with no LANG."""

import json
import os
import subprocess

import pytest

from tests.support.pdfs import folder_of

JOB = """
import json, mineru_spark as ms
rows = ms.read_pdfs(ms.get_spark(), "Büro").collect()
print(json.dumps({row.path: row.content.decode() for row in rows}))
"""


@pytest.mark.slow
def test_no_name_is_lost_and_ids_are_as_under_utf8(tmp_path):
    job = folder_of(tmp_path, {"job.py": JOB.encode()}) / "job.py"
    folder = folder_of(tmp_path / "Büro", {"Übersicht.pdf": b"1", "报告.pdf": b"2", os.fsdecode(b"caf\xe9.pdf"): b"3"})
    bare = {name: value for name, value in os.environ.items() if not name.startswith(("LANG", "LC_"))}
    submit = ["spark-submit", "--conf=spark.ui.enabled=false", job]
    said = subprocess.run(submit, env=bare, cwd=tmp_path, stdout=subprocess.PIPE, check=True, timeout=300).stdout
    names = {"Übersicht.pdf": "1", "报告.pdf": "2", "caf\ufffdE9.pdf": "3"}
    printed = next(line for line in said.splitlines() if line.startswith(b"{"))
    assert json.loads(printed) == {f"file:{folder}/{name}": content for name, content in names.items()}
