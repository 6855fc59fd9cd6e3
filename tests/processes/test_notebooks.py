"""The first notebook in a real kernel, which starts its own Spark. tests/spark runs the others in a shared session."""

import nbformat
from nbclient import NotebookClient

from tests.support.pdfs import ROOT


def test_the_quick_start_runs(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MINERU_VL_SERVER", server.url)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "notebooks").mkdir()
    notebook = nbformat.read(ROOT / "notebooks/quick-start.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    assert [text for text in ["3/3 pages", "2 ok", "mineru-preview"] if text not in outputs] == []
