"""A run that has lost its output changes nothing, at whichever call to the file system it was paused."""

import itertools
import logging
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

import mineru_spark as ms
from mineru_spark.spark.files.mounted import MountedFiles
from mineru_spark.spark.storage import staging
from mineru_spark.spark.storage.locking import lock
from mineru_spark.spark.storage.table import Location
from tests.support.running import wait_until

STORE = MountedFiles("file:/", "file:/")


@dataclass
class Pausing(MountedFiles):
    """Calls `meanwhile` before the call with the number `at`."""

    CALLS_AT_ONCE = 1
    at: int = 0
    meanwhile: object = None
    calls: object = field(default_factory=itertools.count)

    def _on_disk(self, path):
        if next(self.calls) == self.at:
            self.meanwhile()
        return super()._on_disk(path)


def rewrite(files, root, text):
    """What a run does to a table of two files and to the manifest, once it has finished what others left."""
    with lock.writing(files, root) as fence:
        place = Location(None, files, root, fence)
        staging.finish_swaps(place, fence.left_by_earlier_runs())
        fence.clear_earlier_runs()
        folder, old = fence.new_folder(), [path for path, _, _ in files.walk(f"{root}/table")]
        moves = {f"{folder}/{part}": f"{root}/table/{part}-{text}" for part in "ab"}
        for staged in moves:
            files.write(staged, text.encode())
        staging.swap(place, folder, moves, old)
        fence.write(f"{root}/manifest", text.encode())


def stored(folder):
    return {file.name: file.read_text() for file in [folder / "manifest", *(folder / "table").iterdir()]}


def test_a_paused_run_changes_nothing_after_a_later_run(tmp_path, monkeypatch):
    paused_runs_that_failed = 0
    for at in itertools.count():
        folder, overtaken = tmp_path / str(at), []
        root = f"file:{folder}"
        rewrite(STORE, root, "first")

        def later_run(root=root, overtaken=overtaken):
            with monkeypatch.context() as patch:
                patch.setattr(lock._Lease, "_is_held", lambda _: False)  # two minutes have passed
                patch.setattr(lock._Lease, "_has_rival", lambda *_: False)
                rewrite(STORE, root, "later")
            overtaken.append(True)

        signed = []
        with monkeypatch.context() as patch, suppress(ms.OutputBusyError):
            sign = lock._Lease._sign
            patch.setattr(
                lock._Lease, "_sign", lambda lease, s=sign, n=signed, o=overtaken: (s(lease), n.append(bool(o)))
            )
            paused_runs_that_failed += 1
            rewrite(Pausing("file:/", "file:/", at, later_run), root, "paused")
            paused_runs_that_failed -= 1
        if not overtaken:
            break
        # Paused before it had the lease, it is simply the next run.
        text = "paused" if signed[-1] else "later"
        assert stored(folder) == {"manifest": text, f"a-{text}": text, f"b-{text}": text}, at
        rewrite(STORE, root, "last")
        assert set(stored(folder).values()) == {"last"} and not list(STORE.walk(f"{root}/_staging"))
    assert paused_runs_that_failed > 15


def test_a_swap_that_a_lost_run_wrote_down_too_late_is_not_carried_out(tmp_path):
    root = f"file:{tmp_path}"
    rewrite(STORE, root, "first")
    plan = b'{"moves": [], "outdated": ["table/a-first"]}'
    STORE.write(f"{root}/_staging/lost-run/change/swap.json", plan)
    with lock.writing(STORE, root) as fence:
        assert fence.left_by_earlier_runs() == []


def test_a_failed_renewal_is_logged_and_stops_the_run(tmp_path, monkeypatch, caplog):
    def refuse(_):
        raise OSError("The store says no.")

    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    with (
        pytest.raises(ms.OutputBusyError, match="could not be renewed"),
        lock.writing(STORE, f"file:{tmp_path}") as fence,
    ):
        monkeypatch.setattr(lock._Lease, "_sign", refuse)
        assert wait_until(lambda: any(each.levelno == logging.ERROR for each in caplog.records))
        fence.write(f"file:{tmp_path}/manifest", b"")
    assert "The store says no." in caplog.text and not (tmp_path / "manifest").exists()
