"""Listing and writing on a local disk."""

import errno
import os
from pathlib import Path

import pytest

from mineru_spark import MineruSparkError
from mineru_spark.spark.files.local import LocalFiles
from tests.support.pdfs import folder_of


def names_below(folder):
    return sorted(path.removeprefix(f"file:{folder}/") for path, _, _ in LocalFiles().walk(str(folder)))


def refusing(code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    return refuse


def test_links_give_each_folder_once_and_under_its_own_path(tmp_path):
    folder, outside = folder_of(tmp_path / "in", {"a.pdf": b"a"}), folder_of(tmp_path / "outside", {"c.pdf": b"c"})
    real = folder_of(folder / "real", {"b.pdf": b"b"})
    links = {"real/loop": folder, "alias": real, "one": outside, "two": outside, "self": "self", "lost.pdf": "absent"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert names_below(folder) == ["a.pdf", "one/c.pdf", "real/b.pdf"]


def test_names_that_are_not_utf8_stay_apart_and_can_be_read(tmp_path):
    names = [b"caf\xe9.pdf", b"caf\xe8.pdf", "café.pdf".encode(), b"caf%E9.pdf", "caf\ufffd80.pdf".encode()]
    folder_of(tmp_path, {os.fsdecode(name): name for name in names})
    assert sorted(LocalFiles().read(path) for path, _, _ in LocalFiles().walk(str(tmp_path))) == sorted(names)
    assert "caf\ufffdE9.pdf" in names_below(tmp_path)


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "listdir", refusing(errno.EACCES))
    with pytest.raises(MineruSparkError, match=r"Cannot list .*: Permission denied"):
        names_below(tmp_path)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_is_one_line(tmp_path, monkeypatch, code):
    monkeypatch.setattr(Path, "replace", refusing(code))
    target = str(tmp_path / "a")
    for attempt in (lambda: LocalFiles().write(target, b"a"), lambda: LocalFiles().move(f"{target}.new", target)):
        with pytest.raises(MineruSparkError) as raised:
            attempt()
        assert str(raised.value) == f"Cannot write {target}: {os.strerror(code)}."
    assert not list(tmp_path.iterdir())
