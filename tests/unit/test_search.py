"""Globs and searches mean the same on a disk and in a store."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mineru_spark.spark.files import listing
from mineru_spark.spark.files.local import LocalFiles
from mineru_spark.spark.files.mounted import MountedFiles
from mineru_spark.spark.files.paths import literal
from mineru_spark.spark.sources.globs import Glob
from mineru_spark.spark.sources.search import Findings, Search

NAMES = [".h.pdf", "[a].pdf", "a.pdf", "b.pdf", "B.png", "d/a.pdf", "d/e/f.pdf", "x y/1..3.pdf"]


@pytest.fixture(params=["disk", "store"])
def place(request, tmp_path):
    """A file system, and a folder in it that holds NAMES."""
    for name in NAMES:
        LocalFiles().write(f"file:{tmp_path}/{name}", b"x")
    if request.param == "disk":
        return LocalFiles(), f"file:{tmp_path}"
    return MountedFiles("s3a://lake/", f"file:{tmp_path.parent}/"), f"s3a://lake/{tmp_path.name}"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.pdf", NAMES[:4]),
        ("**.png", ["B.png"]),
        ("[^a].pdf", ["b.pdf"]),
        ("[!a].p{df,ng}", ["b.pdf", "B.png"]),
        ("[a-b].*", ["a.pdf", "b.pdf"]),
        (r"\[a\].*", ["[a].pdf"]),
        ("?", ["d/a.pdf", "d/e/f.pdf"]),
        ("**/a.pdf", ["d/a.pdf"]),
        ("{d/{e,z},a.pdf}", ["a.pdf", "d/e/f.pdf"]),
        (r"x\ y/{1..3}.pdf", ["x y/1..3.pdf"]),
    ],
)
def test_hadoops_syntax(place, pattern, expected):
    (files, root), paths = place, [f"{place[1]}/{name}" for name in expected]
    glob = Glob(f"{root}/{pattern}")
    assert sorted(found[0] for found in glob.walk(files)) == sorted(paths)
    assert [f"{root}/{name}" for name in NAMES if glob.covers(f"{root}/{name}")] == paths


@given(st.text("ab *?[]\\!^-(|)@~\n", min_size=1))
def test_an_escaped_name_matches_only_itself(name):
    glob = Glob(f"s3a://lake/{literal(name)}/*")
    assert glob.covers(f"s3a://lake/{name}/a.pdf") and not glob.covers(f"s3a://lake/{name}a/a.pdf")


def test_every_file_is_taken_or_passed_over(place, monkeypatch):
    monkeypatch.setattr(listing, "FILES_PER_PACK", 3)
    files, root = place
    findings = Findings.of(Search(f"{root}/*", True, ["png"]), files)
    assert [found[0] for found in listing.unpacked(findings.documents)] == [f"{root}/B.png"]
    assert (len(list(listing.unpacked(findings.others))), len(findings.others)) == (7, 3)
    assert findings.other_types == {"pdf": 7}
