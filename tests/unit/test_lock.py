"""One writer at a time, whichever way each reaches the output."""

import json
import os
import time
from dataclasses import dataclass

import pytest

import mineru_spark as ms
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.files.mounted import MountedFiles
from mineru_spark.spark.storage.locking import lock

DISK, THROUGH_TASKS = LocalFiles(), MountedFiles("file:/", "file:/")


@pytest.mark.parametrize("first", [DISK, THROUGH_TASKS])
@pytest.mark.parametrize("second", [DISK, THROUGH_TASKS])
def test_runs_on_a_disk_exclude_each_other(tmp_path, first, second):
    root = f"file:{tmp_path}"
    with lock.writing(first, root), pytest.raises(ms.OutputBusyError), lock.writing(second, root):
        pass
    with lock.writing(second, root):
        assert (tmp_path / "_lease").exists()


def test_a_run_that_is_slow_to_sign_keeps_the_next_out(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "_ATTEMPTS", 2)
    root, refused = f"file:{tmp_path}", []

    @dataclass
    class Slow(MountedFiles):
        def write(self, path, data):
            if path.endswith("_lease"):
                with pytest.raises(ms.OutputBusyError), lock.writing(THROUGH_TASKS, root):
                    pass
                refused.append(True)
            super().write(path, data)

    with lock.writing(Slow("file:/", "file:/"), root):
        assert refused


def test_what_a_killed_run_left_keeps_no_one_out(tmp_path):
    (tmp_path / "_lease").write_text(
        json.dumps({"id": "x", "host": "gone", "pid": 1, "flock": True, "time": time.time()})
    )
    (claims := tmp_path / "_lease_claims").mkdir()
    for name in ("flock-just-now", "long-ago"):
        (claims / name).touch()
    os.utime(claims / "long-ago", (0, 0))
    with lock.writing(DISK, f"file:{tmp_path}"):
        assert not list(claims.iterdir())


def test_a_lease_that_another_run_has_taken_is_left_to_it(tmp_path):
    files, root = MountedFiles("store:/", f"file:{tmp_path}/"), "store:/taken"
    with pytest.raises(ms.OutputBusyError, match="lost"), lock.writing(files, root):
        files.write(f"{root}/_lock", b'{"id": "theirs"}')
    assert files.read(f"{root}/_lock") == b'{"id": "theirs"}'
