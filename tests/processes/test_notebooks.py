import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.pdfs import ROOT

SHOWN = {
    "quick-start": ["3/3 pages", "2 ok", "mineru-preview"],
    "sql-tour": ["P-102"],
    "chunks": ["Best answer: ### 3.1 Next steps", "mineru-preview"],
}


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=[pytest.mark.slow] * (path.stem != "quick-start"))
        for path in sorted((ROOT / "notebooks").glob("*.ipynb"))
    ],
)
def test_notebook_runs(path, server, tmp_path, monkeypatch):
    monkeypatch.setenv("MINERU_VL_SERVER", server.url)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "notebooks").mkdir()
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    assert [text for text in SHOWN[path.stem] if text not in outputs] == []
